package shell

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// Source is input in the script language.
type Source struct {
	// Name is the file that errors mention, if there is one.
	Name string
	Text string
	// Typed input gets the pager, footers and $_.
	Typed bool
	// Mark is the state's mark from when typing began.
	Mark Mark
}

// ErrExit asks the shell to end, after the exit command or because the reader of the output has gone.
var ErrExit = errors.New("exit")

// Exit returns the error that ends the shell with a code.
func Exit(code int) error { return &Failure{Code: code, Err: ErrExit} }

// Run checks the whole source and then runs it, up to the first error.
// It has printed that error, which is only for [ExitCode] and [ErrExit].
func (s *Shell) Run(ctx context.Context, console *Console, source Source) error {
	program, err := syntax.Parse(source.Text)
	if err = syntaxFault(&source, err); err != nil {
		console.Report(err)
		return err
	}
	return s.interpret(ctx, console, func(in *interpreter) error {
		if in.typed = source.Typed; source.Typed {
			in.job.seen = source.Mark
		}
		top := frame{interpreter: in, source: &source, scope: &s.memory.globals, emit: in.show}
		for _, stmt := range program.Stmts {
			in.tally = tally{began: time.Now(), charge: in.job.meter.RU(), waited: in.job.waited}
			err := top.exec(stmt)
			if interrupted := errors.Is(err, context.Canceled); err == nil || interrupted && (in.tally.rows > 0 || in.job.meter.RU() > in.tally.charge) {
				in.tally.stopped = in.tally.stopped || interrupted
				in.footer()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Do runs one built-in command with arguments that are not parsed. It prints errors, but no result.
func (s *Shell) Do(ctx context.Context, console *Console, name string, positionals []string, options map[string]string) error {
	words := textWords(positionals)
	for option, text := range options {
		words = append(words, word{option: option, text: text, attached: true})
	}
	return s.interpret(ctx, console, func(in *interpreter) error {
		call, err := in.bind(s.Command(name), words)
		if err != nil {
			return err
		}
		output, err := call.run(in.ctx)
		if err == nil {
			_, err = output.Collect()
		}
		return err
	})
}

// interpret runs work as one job, and prints its error.
func (s *Shell) interpret(ctx context.Context, console *Console, work func(*interpreter) error) (err error) {
	speaker := console.voice()
	defer func() {
		speaker.hold(false)
		speaker.report(err)
	}()
	// A fault in one command must not take the prompt and the servers beside it down.
	defer panics.Recover(&err)
	ctx, j, err := s.begin(ctx, Caller{}, speaker)
	if err != nil {
		return err
	}
	defer j.end()
	j.console = console
	err = work(&interpreter{ctx: ctx, job: j, memory: &s.memory, voice: speaker})
	if j.held {
		s.memory.publish()
	}
	return err
}

// Variables lists the names, without their $, that a typed line can read. It never waits for a command.
func (s *Shell) Variables() []string {
	names := []string{chargeVariable, operationsVariable, thresholdVariable}
	if s.memory.last.Load() != nil {
		names = append(names, lastVariable)
	}
	if published := s.memory.names.Load(); published != nil {
		names = append(names, published.variables...)
	}
	slices.Sort(names)
	return names
}

// Functions lists the functions that have been defined. It never waits for a command.
func (s *Shell) Functions() []string {
	if published := s.memory.names.Load(); published != nil {
		return slices.Clone(published.functions)
	}
	return nil
}

func (m *memory) publish() {
	m.names.Store(&definedNames{slices.Collect(maps.Keys(m.globals.variables)), slices.Sorted(maps.Keys(m.functions))})
}
