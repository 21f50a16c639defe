package repl

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/assist"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/render/theme"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

const (
	// maxAssisted is the longest entry that is highlighted. Beyond it, each key would lag.
	maxAssisted  = 128 << 10
	continuation = "... "
)

// refresh redraws the entry from any goroutine, and reports whether it is still being typed.
func (e *entry) refresh() (open bool) {
	e.update(func() {
		if open = !e.finished; open {
			e.draw()
		}
	})
	return open
}

func (e *entry) draw() {
	e.shown = e.prompt.shell.State(shell.Caller{})
	width, height := e.prompt.screen.size()
	f := e.layOut(width)
	f.put(e.prompt.console.Theme().StyleCode(result.Muted), e.suggestion())
	below := e.below(f.cursorColumn, width-1, height/2)
	e.top = f.crop(e.top, height-len(below))
	for _, line := range below {
		f.addLine(line)
	}
	e.prompt.screen.show(f)
}

// finish leaves the whole entry on the screen, without menu or hints.
func (e *entry) finish(interrupted bool) {
	e.finished, e.cursor = true, len(e.text)
	width, _ := e.prompt.screen.size()
	f := e.layOut(width)
	if interrupted {
		f.put(e.prompt.console.Theme().StyleCode(result.Muted), "^C")
	}
	e.prompt.screen.leave(f)
}

func (e *entry) layOut(width int) *frame {
	colours, f := e.prompt.console.Theme(), newFrame(width)
	var marks []assist.Mark
	if e.question != "" {
		f.put(colours.StyleCode(result.Warning), e.question)
		f.put("", " [y/N] ")
	} else {
		putPrompt(f, colours, e.shown)
		if colours != nil && len(e.text) <= maxAssisted {
			marks = e.read().Marks()
		}
	}
	// Later lines start under the first, unless that wastes too much room.
	f.margin, f.marginCode = continuation, colours.StyleCode(result.Muted)
	if prompt := f.column(); prompt <= width/3 {
		f.margin = fmt.Sprintf("%*s", prompt, continuation)
	}
	done := 0
	putUntil := func(end int, code string) {
		if done <= e.cursor && e.cursor < end {
			f.put(code, e.text[done:e.cursor])
			f.placeCursor()
			done = e.cursor
		}
		f.put(code, e.text[done:end])
		done = end
	}
	for _, mark := range marks {
		putUntil(mark.Start, "")
		putUntil(mark.End, codeOf(colours, mark))
	}
	if putUntil(len(e.text), ""); e.cursor == len(e.text) {
		f.placeCursor()
	}
	return f
}

// below returns the lines under the entry: the search, the menu, or the signature of the function being called.
func (e *entry) below(column, width, height int) []string {
	colours := e.prompt.console.Theme()
	switch {
	case e.search != nil:
		return []string{muted(colours, e.search.status(), width)}
	case e.menu != nil:
		word := strings.TrimPrefix(e.text[min(e.menu.Start, e.cursor):e.cursor], ".")
		return e.menu.lines(colours, column-render.Width(word), width, height)
	case e.question != "" || len(e.text) > maxAssisted || height < 2:
		return nil
	}
	signature, found := e.read().Signature(e.cursor)
	if !found || signature.Kind != assist.Function {
		return nil
	}
	hint, code := render.Cut(signature.Label+"  "+signature.Text, width), colours.StyleCode(result.Muted)
	if i := signature.Active; 0 <= i && i < len(signature.Params) && strings.HasPrefix(hint, signature.Label) {
		active := signature.Params[i]
		return []string{theme.Wrap(code, hint[:active.Start]) + colours.Paint(result.Heading.Span(active.In(hint))) + theme.Wrap(code, hint[active.End:])}
	}
	return []string{theme.Wrap(code, hint)}
}

// putPrompt spells the location as cd takes it: account:/database/container.
func putPrompt(f *frame, colours *theme.Theme, state shell.State) {
	put := func(style result.Style, text string) { f.put(colours.StyleCode(style), render.Escape(text)) }
	if !state.Connected {
		put(result.Muted, "disconnected")
		put(result.Plain, "> ")
		return
	}
	f.put(colours.Code(theme.Prompt), render.Escape(accountName(state)))
	put(result.Plain, ":/")
	put(result.Database, state.Path.Database)
	if state.Path.Container != "" {
		put(result.Plain, "/")
		put(result.Container, state.Path.Container)
	}
	if state.ReadOnly {
		put(result.Good, " [read-only]")
	}
	if state.Batch >= 0 {
		put(result.Warning, fmt.Sprintf(" [batch:%d]", state.Batch))
	}
	put(result.Plain, "> ")
}

func accountName(state shell.State) string {
	if state.Connection != "" {
		return state.Connection
	}
	if endpoint, err := url.Parse(state.Endpoint); err == nil && !state.Local && endpoint.Host != "" {
		return strings.TrimSuffix(strings.TrimSuffix(endpoint.Host, ":443"), ".documents.azure.com")
	}
	return state.Endpoint
}

var (
	styles = map[assist.Kind]result.Style{
		assist.Command: result.Command, assist.Function: result.Function, assist.Option: result.Option, assist.Keyword: result.Keyword,
		assist.Variable: result.Variable, assist.Property: result.Property, assist.String: result.String, assist.Number: result.Number,
		assist.Literal: result.Literal, assist.Comment: result.Comment, assist.Database: result.Database, assist.Container: result.Container,
	}
	slots = map[assist.Kind]theme.Slot{
		assist.UnknownCommand: theme.UnknownCommand, assist.Operator: theme.Operator, assist.Redirect: theme.Redirection,
		assist.Punctuation: theme.Punctuation, assist.Connection: theme.Prompt, assist.Folder: "directory",
	}
)

// highlight colours a line that is free of control characters.
func (p *Prompt) highlight(line string) string {
	colours := p.console.Theme()
	if colours == nil {
		return line
	}
	var painted strings.Builder
	done := 0
	for _, mark := range p.engine.Read(line, assist.Script).Marks() {
		painted.WriteString(line[done:mark.Start] + theme.Wrap(codeOf(colours, mark), mark.In(line)))
		done = mark.End
	}
	return painted.String() + line[done:]
}

func codeOf(colours *theme.Theme, mark assist.Mark) string {
	if mark.Kind == assist.Bracket {
		return colours.BracketCode(mark.Depth)
	}
	if slot, found := slots[mark.Kind]; found {
		return colours.Code(slot)
	}
	return colours.StyleCode(styles[mark.Kind])
}
