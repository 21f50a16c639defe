package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/cosmosshell/cosmosshell/internal/worker"
)

// run is one run of a program, in the worker process.
type run struct {
	request
	*codec
	parent func(worker.Message) worker.Message

	code      *gojq.Code
	variables []any
	pullsRows bool // The program was rewritten by [streamRows].

	unread     worker.Message
	unsent     worker.Message
	unsentSize int
}

func serve(parent func(worker.Message) worker.Message) worker.Handler {
	return func(start worker.Message) (worker.Message, error) {
		r := &run{parent: parent}
		if err := json.Unmarshal(start[0], &r.request); err != nil {
			return nil, err
		}
		r.codec = newCodec(r.Program)
		if err := r.compile(); err != nil {
			return worker.Texts(invalid, err.Error()), nil
		}
		if err := r.onEachInput(); err != nil {
			if halt, halted := errors.AsType[*gojq.HaltError](err); !halted || halt.ExitCode() != 0 {
				return nil, fmt.Errorf("jq: %w", err)
			}
		}
		return r.withOutputs(wantsNothing), nil
	}
}

func (r *run) compile() error {
	query, err := gojq.Parse(r.Text)
	if err != nil {
		return err
	}
	var names []string
	for name, text := range r.Variables {
		names, r.variables = append(names, "$"+name), append(r.variables, r.keep(r.decode([]byte(text))))
	}
	options := []gojq.CompilerOption{gojq.WithVariables(names), gojq.WithEnvironLoader(os.Environ)}
	if r.pullsRows = r.Rows && !r.Slurp && streamRows(query); r.pullsRows {
		options = append(options,
			gojq.WithIterFunction(rowsFunction, 0, 0, func(any, []any) gojq.Iter { return r }),
			gojq.WithFunction(keepFunction, 0, 0, func(v any, _ []any) any { return r.keep(v) }))
	}
	// gojq leaves this out, as it visits an object's members in the order of keys.
	query.FuncDefs = slices.Insert(query.FuncDefs, 0, &gojq.FuncDef{Name: "keys_unsorted", Body: call("keys")})
	r.code, err = gojq.Compile(query, options...)
	return err
}

func (r *run) onEachInput() error {
	switch {
	case r.pullsRows:
		return r.on(nil)
	case r.Rows && r.Slurp:
		return r.on([]any{r.list()})
	case r.Rows:
		return r.on(r.list())
	case r.Slurp:
		return r.on(r.rest())
	}
	for input, more := r.Next(); more; input, more = r.Next() {
		if err := r.on(input); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) on(input any) error {
	outputs := r.code.Run(input, r.variables...)
	for output, more := outputs.Next(); more; output, more = outputs.Next() {
		if err, failed := output.(error); failed {
			return err
		}
		text, err := r.encode(nil, output, 0)
		if err != nil {
			return err
		}
		if r.unsent, r.unsentSize = append(r.unsent, text), r.unsentSize+len(text); r.unsentSize >= batchBytes {
			r.parent(r.withOutputs(wantsNothing))
		}
	}
	return nil
}

func (r *run) withOutputs(wants string) worker.Message {
	message := append(worker.Texts(wants), r.unsent...)
	r.unsent, r.unsentSize = nil, 0
	return message
}

// Next returns the next value, and lets go of the one before.
func (r *run) Next() (_ any, more bool) {
	r.forget()
	return r.read()
}

func (r *run) read() (_ any, more bool) {
	if len(r.unread) == 0 {
		if r.unread = r.parent(r.withOutputs(wantsValues)); len(r.unread) == 0 {
			return nil, false
		}
	}
	raw := r.unread[0]
	r.unread = r.unread[1:]
	return r.decode(raw), true
}

func (r *run) rest() []any {
	values := []any{}
	for value, more := r.read(); more; value, more = r.read() {
		values = append(values, value)
	}
	return values
}

// list returns all the rows in their wrapper.
func (r *run) list() any {
	r.inInput.add("type") // These come first in the text.
	r.inInput.add("values")
	rows := r.rest()
	list := maps.Clone(r.decode(r.parent(r.withOutputs(wantsWrapper))[0]).(map[string]any))
	list["values"] = rows
	return list
}
