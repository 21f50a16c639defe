package shell

import (
	"context"
	"sync"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
)

// job is one input line, script or tool call. It holds the execution lock from start to end.
type job struct {
	shell    *Shell
	caller   Caller
	listener Listener
	console  *Console // nil for MCP callers
	session  *session
	// seen is the last change by an MCP caller that the author of the input can have known of.
	seen  Mark
	meter account.Meter

	waiting sync.Mutex // one wait for a person at a time
	held    bool
	waited  time.Duration // in all, without the lock
}

// Listener hears what a command says besides its result. Its methods may be called from any goroutine.
type Listener interface {
	// Notice is a hint, which --quiet drops.
	Notice(message string)
	Warn(message string)
	Progress(Progress)
}

// Progress is how far a long command has come.
type Progress struct {
	Verb  string // such as "imported"
	Items int64
	// Fraction is the share of the work that is done, or 0 when that is not known.
	Fraction float64
	RU       float64
	// Done ends the display.
	Done bool
}

// begin waits for the lock. Call end when it succeeds.
func (s *Shell) begin(ctx context.Context, caller Caller, listener Listener) (context.Context, *job, error) {
	j := &job{shell: s, caller: caller, listener: listener}
	if err := j.lock(ctx); err != nil {
		return nil, nil, err
	}
	return j.start(ctx), j, nil
}

// start binds the job to its caller's session and budget.
func (j *job) start(ctx context.Context) context.Context {
	j.shell.mu.Lock()
	j.session = j.shell.sessionOf(j.caller)
	j.seen = j.session.byTools
	j.shell.mu.Unlock()
	return account.WithMeter(j.shell.options.Accounts.Budget(ctx, j.caller), &j.meter)
}

func (j *job) lock(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case j.shell.turn <- struct{}{}:
		j.held = true
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (j *job) end() {
	if j.held {
		j.held = false
		<-j.shell.turn
	}
}

// unlocked lets other callers run during a wait. If ctx ends first, the job
// is left without the lock, and can only unwind.
func (j *job) unlocked(ctx context.Context, wait func() error) error {
	j.waiting.Lock()
	defer j.waiting.Unlock()
	j.end()
	began := time.Now()
	err := wait()
	j.waited += time.Since(began)
	if lockErr := j.lock(ctx); lockErr != nil {
		return lockErr
	}
	return err
}

// with runs f on the job's session, under the lock that guards it.
func (j *job) with(f func(*session)) {
	j.shell.mu.Lock()
	defer j.shell.mu.Unlock()
	f(j.session)
}

// change is with for a change of connection or location.
func (j *job) change(f func(*session)) {
	var watchers []func()
	j.with(func(n *session) {
		f(n)
		watchers = j.shell.watchers
	})
	for _, changed := range watchers {
		changed()
	}
}

func (j *job) state() (state State) {
	j.with(func(n *session) { state = j.shell.stateOf(j.caller, n) })
	return state
}
