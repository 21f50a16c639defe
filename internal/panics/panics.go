// Package panics turns a panic into the error of the one piece of work that met it. On any other
// goroutine than its caller's, it would end the process: the prompt, and every other caller's work.
package panics

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// ErrInternal is wrapped by the error that stands for a panic.
var ErrInternal = errors.New("internal error")

// Catch returns the error of work, or an [ErrInternal] if it panics.
func Catch(work func() error) (err error) {
	defer Recover(&err)
	return work()
}

// Recover ends a panic, and sets err to an [ErrInternal]. Defer it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w (%v, in %s); please report it", ErrInternal, cause, origin())
	}
}

// origin returns the function and line that panicked, which are still on the stack below Recover.
func origin() string {
	stack := make([]uintptr, 16)
	frames := runtime.CallersFrames(stack[:runtime.Callers(3, stack)])
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", path.Base(frame.Function), frame.Line)
		}
	}
}

// Group is an [errgroup.Group] whose goroutines fail where they would panic. The zero value is ready to use.
type Group struct{ group *errgroup.Group }

// WithContext is [errgroup.WithContext].
func WithContext(ctx context.Context) (*Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	return &Group{group}, ctx
}

func (g *Group) inner() *errgroup.Group {
	if g.group == nil {
		g.group = new(errgroup.Group)
	}
	return g.group
}

// SetLimit caps how many goroutines run at once.
func (g *Group) SetLimit(n int) { g.inner().SetLimit(n) }

// Go runs work on a new goroutine.
func (g *Group) Go(work func() error) { g.inner().Go(func() error { return Catch(work) }) }

// Wait waits for every goroutine, and returns the first error.
func (g *Group) Wait() error { return g.inner().Wait() }
