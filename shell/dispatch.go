package shell

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

// maxCalls limits the functions and scripts that are running at once.
const maxCalls = 64

// execCommand runs a function, or else a built-in command, or else a script file.
func (f *frame) execCommand(stmt *syntax.Command) error {
	name, err := f.evalText(stmt.Name)
	if err != nil {
		return err
	}
	if defined, found := f.memory.functions[name]; found {
		return f.callFunction(defined, stmt)
	}
	if command := f.job.shell.Command(name); command != nil {
		return f.callBuiltin(command, stmt)
	}
	path := files.ExpandHome(name)
	if info, err := files.Anywhere.Stat(path); err == nil && files.IsRegular(info) {
		return f.callScript(path, stmt)
	}
	return f.at(stmt.Name, f.unknown(name))
}

func (f *frame) unknown(name string) error {
	known := slices.Sorted(maps.Keys(f.memory.functions))
	for _, command := range f.job.shell.Commands() {
		known = append(append(known, command.Name), command.Aliases...)
	}
	switch near := suggest.Nearest(name, append(known, syntax.Keywords()...)); {
	case strings.EqualFold(name, "select"):
		return Usagef(`a query needs a command here; write query "SELECT …"`)
	case strings.ContainsAny(name, `./\`):
		return Usagef("there is no script %q; check its path from the current folder", name)
	case near != "":
		return Usagef("there is no command %q; did you mean %s?", name, near)
	}
	return Usagef("there is no command %q; 'help' lists them", name)
}

func (f *frame) callBuiltin(command *Command, stmt *syntax.Command) error {
	words, err := f.words(command, stmt.Args)
	if err != nil {
		return err
	}
	call, err := f.bind(command, words)
	if err != nil {
		return err
	}
	if f.input != nil && !f.inFor {
		call.Input = f.input.Result
	}
	call.Paged = f.typed && f.job.console.Pager != nil && !f.captured && !f.inFile
	produced, err := call.run(f.ctx)
	failure, _ := errors.AsType[*Failure](err)
	if err != nil && !isFlow(err) && (failure == nil || !failure.Reported) {
		if _, placed := errors.AsType[*fault](err); placed {
			return err
		}
		produced.Rows = nil // They could not be read once the job has ended.
		return &fault{error: err, source: f.source, span: stmt.Span, whole: true, output: produced}
	}
	if !produced.IsZero() || produced.View != nil {
		if err := f.emit(output{f.placeRows(stmt, produced), render.Format(call.Format())}); err != nil {
			return err
		}
	}
	if err != nil && !isFlow(err) {
		return &fault{error: err, source: f.source, span: stmt.Span, whole: true, told: !f.captured}
	}
	return err
}

// placeRows blames a stream's error on its own command, and not on whichever reads it.
func (f *frame) placeRows(stmt *syntax.Command, r result.Result) result.Result {
	if r.Rows == nil {
		return r
	}
	rows, all := *r.Rows, r.Rows.All
	rows.All = func(yield func(json.RawMessage, error) bool) {
		all(func(row json.RawMessage, err error) bool { return yield(row, f.at(stmt, err)) })
	}
	r.Rows = &rows
	return r
}

func (in *interpreter) bind(command *Command, words []word) (*Call, error) {
	asksForHelp := slices.ContainsFunc(words, func(w word) bool { return strings.EqualFold(w.option, "help") })
	if help := in.job.shell.Command("help"); asksForHelp && help != nil {
		command, words = help, textWords([]string{command.Name})
	}
	bound, err := bindWords(command, words)
	return &Call{Command: command, args: bound, job: in.job}, err
}

func textWords(texts []string) []word {
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i].text = text
	}
	return words
}

// words evaluates the arguments of a built-in command, which receives text.
func (f *frame) words(command *Command, args []*syntax.Arg) (words []word, err error) {
	words = make([]word, len(args))
	size := 0 // A command may join its arguments.
	for i, arg := range args {
		w := word{option: arg.Option, attached: arg.Value != nil}
		switch {
		case command.Verbatim && isBarePath(arg.Value):
			w.text = arg.Value.Range().In(f.source.Text)
		case arg.Value != nil:
			if err = f.evalWord(&w, arg.Value, command.NormalNumbers); err != nil {
				return nil, err
			}
		}
		if size += len(w.text); size > result.MaxBytes {
			return nil, result.ErrTooLarge
		}
		if command.Verbatim && w.option != "help" {
			if _, declared := command.Param(w.option); !declared {
				w = word{text: arg.Prefix + w.text}
			}
		}
		words[i] = w
	}
	return words, nil
}

// evalWord fills in a word's text, and remembers a string such as an item's "90210", which as text would be a number.
func (f *frame) evalWord(w *word, x syntax.Expr, normalNumbers bool) (err error) {
	name, x := cutPair(x)
	v, err := f.eval(x)
	text := v.String()
	if literal, isLiteral := x.(*syntax.Literal); isLiteral && literal.Kind != syntax.Number {
		text, err = f.evalText(x)
	} else if normalNumbers && v.IsPadded() {
		text = string(v.JSON())
	}
	switch w.text = name + text; {
	case name == "" && v.IsString():
		w.asValue = string(v.JSON())
	case name != "" && (v.IsString() || v.IsQuoted() && strings.IndexAny(text, `"[{`) != 0):
		w.asPair = name + string(v.JSON())
	}
	return err
}

// cutPair splits an option's name=value after the =. Anything else has no name.
func cutPair(x syntax.Expr) (name string, _ syntax.Expr) {
	if pair, isTemplate := x.(*syntax.Template); isTemplate && len(pair.Parts) == 2 {
		if head, isLiteral := pair.Parts[0].(*syntax.Literal); isLiteral && head.Kind == syntax.Word && strings.HasSuffix(head.Text, "=") {
			return head.Text, pair.Parts[1]
		}
	}
	return "", x
}

func isBarePath(x syntax.Expr) bool {
	path, isPath := x.(*syntax.Path)
	if !isPath {
		return false
	}
	input, isInput := path.X.(*syntax.Input)
	return isInput && input.Bare
}

// arguments evaluates those of a function or script. They keep their type, and options are text.
func (f *frame) arguments(args []*syntax.Arg) (values []value.Value, err error) {
	values = make([]value.Value, len(args))
	for i, arg := range args {
		values[i] = value.OfText("")
		if arg.Value != nil {
			if values[i], err = f.eval(arg.Value); err != nil {
				return nil, err
			}
		}
		if arg.Option != "" {
			values[i] = value.OfText(arg.Prefix + values[i].String())
		}
	}
	return values, nil
}

func (f *frame) callFunction(defined function, stmt *syntax.Command) error {
	if len(stmt.Args) != len(defined.Params) {
		return Usagef("%s takes %s, and was given %d", defined.Name.Text, render.Count(int64(len(defined.Params)), "argument"), len(stmt.Args))
	}
	values, err := f.arguments(stmt.Args)
	if err != nil {
		return err
	}
	if block, isBlock := defined.Body.(*syntax.Block); isBlock && len(block.Stmts) == 0 && f.input != nil && !f.inFor {
		return f.emit(output{Result: f.input.Result})
	}
	own := &scope{}
	for i, param := range defined.Params {
		own.set(param.Name, values[i])
	}
	return f.call(defined.source, own, defined.Body)
}

func (f *frame) callScript(path string, stmt *syntax.Command) error {
	values, err := f.arguments(stmt.Args)
	if err != nil {
		return err
	}
	text, err := files.ReadText(files.Anywhere, path)
	if err != nil {
		return err
	}
	source := &Source{Name: path, Text: string(text)}
	program, err := syntax.ParseFile(source.Text)
	if err != nil {
		return syntaxFault(source, err)
	}
	own := &scope{script: true}
	own.set("0", value.OfText(path))
	for i, v := range values {
		own.set(strconv.Itoa(i+1), value.OfText(v.String()))
	}
	return f.call(source, own, program.Stmts...)
}

// call runs a body in a scope of its own.
func (f *frame) call(source *Source, own *scope, body ...syntax.Stmt) error {
	if own.caller, own.depth = f.scope, f.scope.depth+1; own.depth > maxCalls {
		return fmt.Errorf("calls are nested more than %d deep; check that the recursion ends, or use a loop", maxCalls)
	}
	callee := *f
	callee.source, callee.scope = source, own
	if err := callee.execAll(body); !errors.Is(err, errReturn) {
		return err
	}
	return nil
}
