// Package jq runs jq programs on raw JSON, in a worker process. Numbers keep their digits, and objects the order of their keys.
package jq

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

const (
	maxProgramBytes = 256 << 10
	// A program may use this much memory, and decodedFactor times the size of its input.
	spareMemory   = 512 << 20
	decodedFactor = 32
	// batchBytes is about how much input or output one message carries.
	batchBytes = 32 << 10
)

// ErrInvalid marks a program that does not compile.
var ErrInvalid = errors.New("the jq program is not valid")

// Program is a jq program, and what it sees besides its input and the environment. It never sees files.
type Program struct {
	Text      string
	Variables map[string]string // as JSON, by name without the $
	SortKeys  bool
	Slurp     bool // All inputs make one array.
}

// Input is what a program runs on.
type Input struct {
	Values iter.Seq2[json.RawMessage, error]
	// Wrap, if set, makes the values the rows of one input. After the last,
	// it returns that input around a given array, which it calls "values".
	Wrap func(values json.RawMessage) json.RawMessage
}

// Values returns the input of values that are at hand.
func Values(values ...json.RawMessage) Input {
	return Input{Values: func(yield func(json.RawMessage, error) bool) {
		for _, value := range values {
			if !yield(value, nil) {
				return
			}
		}
	}}
}

// request starts a run.
type request struct {
	Program
	Rows bool
}

// Each message from the worker begins with one of these. Outputs make up the rest.
const (
	wantsValues  = "values"  // The answer is some, or none at the end.
	wantsWrapper = "wrapper" // The answer is the input without its rows.
	wantsNothing = ""
	invalid      = "invalid" // The rest is the reason.
)

var job = worker.Define("jq", serve)

// Run gives emit each of the program's outputs. The errors of the input and of emit are returned as they are.
func (p Program) Run(ctx context.Context, input Input, emit func(json.RawMessage) error) error {
	if len(p.Text) > maxProgramBytes {
		return fmt.Errorf("%w: it is longer than %d KiB; pass data with --argjson or through a pipe", ErrInvalid, maxProgramBytes>>10)
	}
	start := rawjson.From(request{p, input.Wrap != nil})
	session, err := job.Begin(ctx, spareMemory+decodedFactor*len(start))
	if err != nil {
		return err
	}
	defer session.Close()
	next, stop := iter.Pull2(batches(input.Values))
	defer stop()

	answer := func(message worker.Message) (worker.Message, error) {
		if message.Text(0) == invalid {
			return nil, fmt.Errorf("%w: %s", ErrInvalid, message[1])
		}
		for _, output := range message[1:] {
			if err := emit(output); err != nil {
				return nil, err
			}
		}
		switch message.Text(0) {
		case wantsWrapper:
			return worker.Message{input.Wrap([]byte("[]"))}, nil
		case wantsValues:
			batch, err, _ := next()
			for _, value := range batch {
				session.Memory += decodedFactor * len(value)
			}
			return batch, err
		}
		return nil, nil
	}
	last, err := session.Ask(ctx, worker.Message{start}, answer)
	if err == nil {
		_, err = answer(last)
	}
	if errors.Is(err, worker.ErrMemory) {
		return fmt.Errorf("jq: the program needed more than %d MiB and was stopped; look for recursion that never ends, or a value that keeps growing", session.Memory>>20)
	}
	return err
}

func batches(values iter.Seq2[json.RawMessage, error]) iter.Seq2[worker.Message, error] {
	return func(yield func(worker.Message, error) bool) {
		var batch worker.Message
		size := 0
		for value, err := range values {
			if err != nil {
				yield(nil, err)
				return
			}
			if batch, size = append(batch, value), size+len(value); size >= batchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
		}
		yield(batch, nil)
	}
}
