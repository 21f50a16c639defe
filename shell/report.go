package shell

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// maxErrorBytes keeps an error that quotes a huge value from flooding the terminal.
const maxErrorBytes = 16 << 10

// fault is an error at a place in some source.
type fault struct {
	error
	source *Source
	span   syntax.Span
	// whole means that the span is a whole command, which is not worth pointing at in a single line.
	whole bool
	// output is what the command returned along with the error.
	output result.Result
	// told means that the user has seen it.
	told bool
}

func (f *fault) Unwrap() error { return f.error }

// faultAt gives err a place, unless it has one or only steers the flow.
func faultAt(source *Source, node syntax.Node, err error) error {
	if err == nil || isFlow(err) {
		return err
	}
	if _, placed := errors.AsType[*fault](err); placed {
		return err
	}
	_, whole := node.(*syntax.Command)
	return &fault{error: err, source: source, span: node.Range(), whole: whole}
}

// syntaxFault places the error of a parse.
func syntaxFault(source *Source, err error) error {
	wrong, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	if wrong.In(blotKeys(source.Text)) != wrong.In(source.Text) {
		err = errors.New("a key goes in a connection string, which holds ; and =, so put that in quotes")
	}
	return faultAt(source, wrong.Span, Usage(err))
}

func (f *fault) isWorthPointingAt() bool {
	return f.source != nil && (!f.whole || f.source.Name != "" || strings.Contains(strings.TrimSpace(f.source.Text), "\n"))
}

// place returns the "file:line:column: " that begins the message, if any.
func (f *fault) place() string {
	if !f.isWorthPointingAt() || f.source.Typed && !strings.Contains(f.source.Text, "\n") {
		return ""
	}
	at := syntax.Locate(f.source.Text, f.span.Start)
	return strings.TrimPrefix(fmt.Sprintf("%s:%d:%d: ", f.source.Name, at.Line, at.Column), ":")
}

// report prints an error once.
func (v *voice) report(err error) {
	f, placed := errors.AsType[*fault](err)
	if !placed {
		f = &fault{}
	}
	if err == nil || isFlow(err) || f.told {
		return
	}
	f.told = true
	message := f.place() + account.LoneKey().ReplaceAllString(maskKeys(render.Shorten(err.Error(), maxErrorBytes)), "***")
	if errors.Is(err, context.Canceled) {
		message = strings.Replace(message, context.Canceled.Error(), "interrupted", 1)
	}
	if v.console.Verbose {
		message += causes(err)
	}
	var query *account.QueryFault
	if failure, ok := errors.AsType[*account.Error](err); ok {
		query = failure.Query
	}
	if v.console.Machine {
		v.reportAsJSON(message, query, f.output)
		return
	}
	var options render.Options
	if v.terminal {
		options.Width = v.console.Options().Width
	}
	if text, _ := render.Text(f.output, options); text != "" {
		v.say(render.EscapeLines(text))
	}
	message = v.paint(result.Bad, "error: ") + render.EscapeLines(message)
	switch {
	case query != nil:
		message += v.excerpt(query.Text, syntax.Span{Start: query.Start, End: query.End})
	case f.isWorthPointingAt():
		message += v.excerpt(blotKeys(f.source.Text), f.span)
	}
	v.say(message)
}

func (v *voice) reportAsJSON(message string, query *account.QueryFault, output result.Result) {
	if query != nil {
		at := syntax.Locate(query.Text, query.Start)
		message += fmt.Sprintf(" (line %d, column %d of the query)", at.Line, at.Column)
	}
	line := statusLine("error", message)
	if output.JSON != nil {
		line.Set("result", output.JSON)
	}
	v.say(string(line.Bytes()))
}

// causes describes the innermost error, for --verbose.
func causes(err error) string {
	if failure, ok := errors.AsType[*account.Error](err); ok {
		return fmt.Sprintf(" [status %d, substatus %d, exit code %d]", failure.Status, failure.Substatus, ExitCode(err))
	}
	root := err
	for errors.Unwrap(root) != nil {
		root = errors.Unwrap(root)
	}
	return fmt.Sprintf(" [%T, exit code %d]", root, ExitCode(err))
}

// excerpt returns the line that holds a span, with carets under it, each after a line break.
func (v *voice) excerpt(text string, span syntax.Span) string {
	const lead, width = 40, 76
	shown := func(text string) string { return render.Escape(strings.ReplaceAll(text, "\t", " ")) }
	at := syntax.Locate(text, span.Start)
	before := []rune(strings.TrimLeft(shown(at.Before), " "))
	if len(before) > lead {
		before = append([]rune("…"), before[len(before)-lead:]...)
	}
	indent := render.Width(string(before))
	room := max(width-indent, lead/2)
	marked := render.Width(shown(at.After[:max(0, min(span.End-span.Start, len(at.After)))]))
	carets := strings.Repeat("^", max(1, min(marked, room)))
	return fmt.Sprintf("\n  %s%s\n  %*s%s", string(before), render.Cut(shown(at.After), room), indent, "", v.paint(result.Bad, carets))
}

// blotKeys hides account keys in source text, and moves nothing.
func blotKeys(text string) string {
	text = account.LoneKey().ReplaceAllStringFunc(text, func(key string) string { return strings.Repeat("*", len(key)) })
	return keyInSource().ReplaceAllStringFunc(text, func(field string) string {
		name, key, _ := strings.Cut(field, "=")
		return name + "=" + strings.Repeat("*", len(key))
	})
}

var keyInSource = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)AccountKey *= *[a-z0-9+/=]+`) })
