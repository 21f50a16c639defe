package script

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

// This file is the side that runs in the worker process.

const maxCallDepth = 2000

//go:embed api.js
var apiSource string

var api = sync.OnceValue(func() *goja.Program { return goja.MustCompile("api.js", apiSource+";start", true) })

// wrapFunction makes a function take and give JSON, with "" for a result that is undefined.
const wrapFunction = `((parse, stringify) => f => (...args) => stringify(f(...args.map(a => parse(a)))) ?? "")(JSON.parse, JSON.stringify)`

// serve answers [engine.ask]: with a script's result, or with what went wrong and its substatus.
func serve(parent func(worker.Message) worker.Message) worker.Handler {
	functions := loadedFunctions{}
	return func(request worker.Message) (worker.Message, error) {
		task, name, source := request.Text(0), request.Text(1), request.Text(2)
		var result string
		var err error
		switch task {
		case compileScript:
			if _, err := compile(name, source); err != nil {
				return worker.Texts("does not compile: "+err.Error(), "0"), nil //nolint:nilerr // The reply carries it.
			}
		case runScript:
			result, err = newMachine().execute(name, source, request.Text(3), parent)
		case callFunction:
			result, err = functions.call(name, source, request[3:])
		}
		if err != nil {
			text, substatus := thrown(name, err)
			return worker.Texts(text, strconv.FormatInt(substatus, 10)), nil
		}
		return worker.Texts(result), nil
	}
}

// machine is one JavaScript runtime.
type machine struct{ *goja.Runtime }

func newMachine() machine {
	m := machine{goja.New()}
	// A source map comment would make the parser read a file.
	m.SetParserOptions(parser.WithDisableSourceMaps)
	m.SetMaxCallStackSize(maxCallDepth)
	return m
}

// compile returns a program whose value is the script's function: its only one, or the first of several.
func compile(name, source string) (*goja.Program, error) {
	tree, asExpression := goja.Parse(name, "("+source+"\n)", parser.WithDisableSourceMaps)
	if asExpression == nil {
		return goja.CompileAST(tree, false)
	}
	tree, err := goja.Parse(name, source, parser.WithDisableSourceMaps)
	if err != nil {
		// The reading that got further is the one that was meant.
		first, _ := errors.AsType[*goja.CompilerSyntaxError](asExpression)
		if second, _ := errors.AsType[*goja.CompilerSyntaxError](err); first.Offset-len("(") > second.Offset {
			second.Message, second.Offset = first.Message, min(first.Offset-len("("), len(source))
		}
		return nil, err
	}
	for _, statement := range tree.Body {
		if declaration, ok := statement.(*ast.FunctionDeclaration); ok {
			tree.Body = append(tree.Body, &ast.ExpressionStatement{Expression: declaration.Function.Name})
			break
		}
	}
	return goja.CompileAST(tree, false)
}

// function evaluates a script to its function.
func (m machine) function(name, source string) (goja.Value, error) {
	program, err := compile(name, source)
	if err != nil {
		return nil, err
	}
	value, err := m.RunProgram(program)
	if _, callable := goja.AssertFunction(value); err == nil && !callable {
		return nil, errors.New("its body is not a function")
	}
	return value, err
}

// execute runs the script's function, then each callback that is due, and returns the outcome as JSON.
func (m machine) execute(name, source, invocation string, parent func(worker.Message) worker.Message) (string, error) {
	var rejected []*goja.Promise
	m.SetPromiseRejectionTracker(func(p *goja.Promise, operation goja.PromiseRejectionOperation) {
		if rejected = slices.DeleteFunc(rejected, func(q *goja.Promise) bool { return q == p }); operation == goja.PromiseRejectionReject {
			rejected = append(rejected, p)
		}
	})
	value, err := m.RunProgram(api())
	if err != nil {
		return "", err
	}
	start, _ := goja.AssertFunction(value)
	if value, err = start(goja.Undefined(), m.ToValue(bridge(parent)), m.ToValue(invocation)); err != nil {
		return "", err
	}
	step, _ := goja.AssertFunction(value)
	body, err := m.function(name, source)
	outcome := goja.Undefined()
	for err == nil && goja.IsUndefined(outcome) { // Promises settle between steps.
		outcome, err = step(goja.Undefined(), body)
	}
	switch {
	case err != nil:
		return "", err
	case len(rejected) > 0:
		return "", errors.New(rejected[0].Result().String())
	}
	return outcome.String(), nil
}

// bridge returns the Host of api.js, whose other end is [host.answer].
func bridge(parent func(worker.Message) worker.Message) map[string]any {
	return map[string]any{
		"call": func(verb, link, body, options string) string {
			return parent(worker.Texts(verb, link, body, options)).Text(0)
		},
		"log":   func(text string) { parent(worker.Texts(verbLog, text)) },
		"abort": func(message string) { parent(worker.Texts(verbAbort, message)) },
		"newId": catalog.NewUUID,
	}
}

// loadedFunctions are the user-defined functions of one query, by name. Each has a machine of its own.
type loadedFunctions map[string]loadedFunction

type loadedFunction struct {
	machine
	wrapped goja.Callable
}

func (l loadedFunctions) call(name, source string, args worker.Message) (string, error) {
	f, loaded := l[name]
	if !loaded {
		var err error
		f.machine = newMachine()
		if f.wrapped, err = f.wrap(name, source); err != nil {
			return "", err
		}
		l[name] = f
	}
	texts := make([]goja.Value, len(args))
	for i := range args {
		texts[i] = f.ToValue(args.Text(i))
	}
	result, err := f.wrapped(goja.Undefined(), texts...)
	if err != nil {
		return "", err
	}
	return result.String(), nil
}

func (m machine) wrap(name, source string) (goja.Callable, error) {
	wrapper, err := m.RunString(wrapFunction)
	if err != nil {
		return nil, err
	}
	body, err := m.function(name, source)
	if err != nil {
		return nil, err
	}
	wrap, _ := goja.AssertFunction(wrapper)
	value, err := wrap(goja.Undefined(), body)
	wrapped, _ := goja.AssertFunction(value)
	return wrapped, err
}

// thrown describes what ended a script, in words that follow its name.
func thrown(name string, err error) (text string, substatus int64) {
	if _, overflow := errors.AsType[*goja.StackOverflowError](err); overflow {
		return fmt.Sprintf("failed: it nested more than %d calls", maxCallDepth), 0
	}
	exception, ok := errors.AsType[*goja.Exception](err)
	if !ok {
		return "failed: " + err.Error(), 0
	}
	if object, ok := exception.Value().(*goja.Object); ok && object.Get("number") != nil {
		substatus = object.Get("number").ToInteger()
	}
	return fmt.Sprintf("failed%s: %v", place(exception, name), exception.Value()), substatus
}

// place names the line of the user's own script that an exception came from, if any.
func place(exception *goja.Exception, name string) string {
	for _, frame := range exception.Stack() {
		if frame.SrcName() == name {
			return fmt.Sprintf(" on line %d", frame.Position().Line)
		}
	}
	return ""
}
