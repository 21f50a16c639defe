// Package script runs stored procedures, triggers and user-defined functions, in a worker process.
//
// A script sees ECMAScript and Cosmos DB's server-side API, and nothing of the machine.
package script

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

const maxMemory = 256 << 20

var javaScript = worker.Define("JavaScript", serve)

// The tasks. A script's name and source follow each.
const (
	compileScript = "compile"
	runScript     = "run"  // and an invocation
	callFunction  = "call" // and the arguments
)

var errOutOfTime = errors.New("out of time")

// engine has scripts run. It takes a worker when it first needs one, and keeps it until it is closed.
type engine struct {
	timeLimit time.Duration // for one task
	session   *worker.Session
}

// ask returns the result of a task, or a refusal.
func (e *engine) ask(ctx context.Context, kind *catalog.Kind, name string, answer worker.Handler, task string, parts ...string) (_ []byte, err error) {
	if e.session == nil {
		e.session, err = javaScript.Begin(ctx, maxMemory)
		if errors.Is(err, worker.ErrNotServed) { // No retry would help.
			return nil, fault.BadRequest("%v", err)
		}
		if err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeLimit, errOutOfTime)
	defer cancel()
	reply, err := e.session.Ask(ctx, append(worker.Texts(task, name), worker.Texts(parts...)...), answer)
	switch {
	case errors.Is(err, errOutOfTime):
		return nil, fault.New(http.StatusRequestTimeout, "%s %q ran for more than %v and was stopped; do less in one call", kind.Noun, name, e.timeLimit)
	case errors.Is(err, worker.ErrMemory):
		return nil, fault.BadRequest("%s %q needed more than %d MB of memory and was stopped; hold less at a time", kind.Noun, name, maxMemory>>20)
	case err != nil:
		return nil, err
	case len(reply) > 1:
		substatus, _ := strconv.Atoi(reply.Text(1))
		return nil, fault.BadRequest("%s %q %s", kind.Noun, name, reply[0]).With(substatus)
	}
	return reply[0], nil
}

func (e *engine) close() {
	if e.session != nil {
		e.session.Close()
	}
}
