// Package worker runs interpreters for users' programs in child processes.
//
// Go cannot stop a goroutine, or survive a failed allocation or a stack overflow, and one built-in function
// of jq or JavaScript can cause either. A child can be killed, and its end takes nothing with it.
//
// The two sides take turns. The parent asks, and the child may ask back any number of times before it replies.
package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// ErrMemory says that a session needed more than its [Session.Memory], or than the system would give.
var ErrMemory = errors.New("out of memory")

// ErrNotServed says that this program has not called [Serve].
var ErrNotServed = errors.New("this program cannot run scripts; call cosmosshell.RunWorker at the start of its main function")

// Handler answers a message. Only the text of a child's error reaches the parent.
type Handler func(Message) (Message, error)

// Job names what a child can do.
type Job string

var jobs = map[Job]func(parent func(Message) Message) Handler{}

// Define adds a job, and belongs in a package-level declaration. A child calls begin once for each session.
func Define(job Job, begin func(parent func(Message) Message) Handler) Job {
	jobs[job] = begin
	return job
}

// Starting a process takes as long as hundreds of messages, so small ones wait for another session.
var idle = make(chan *process, 8)

const maxIdleBytes = 48 << 20

// Session is the use of one child, by one goroutine at a time.
type Session struct {
	// Memory is the most bytes that the child may hold, garbage included. It can be raised at any time.
	Memory int

	process *process
	used    int   // bytes that the child held when it last spoke
	ended   error // why the process is gone
}

// Begin returns a session, which must be closed.
func (job Job) Begin(ctx context.Context, memory int) (*Session, error) {
	for {
		s := &Session{Memory: memory}
		var err error
		reused := false
		select {
		case s.process = <-idle:
			reused = true
		default:
			if s.process, err = start(); err != nil {
				return nil, err
			}
		}
		if _, err = s.exchange(ctx, frame{kind: begin, Message: Texts(string(job))}, nil); err == nil {
			return s, nil
		}
		s.end(err)
		if !reused || ctx.Err() != nil { // Anything may have ended a child while it was idle.
			return nil, err
		}
	}
}

// Ask returns the child's reply to a request, and gives answer what the child asks meanwhile.
// An error from answer, or the end of ctx, kills the child and fails every later request.
func (s *Session) Ask(ctx context.Context, request Message, answer Handler) (Message, error) {
	return s.exchange(ctx, frame{kind: question, Message: request}, answer)
}

func (s *Session) exchange(ctx context.Context, out frame, answer Handler) (Message, error) {
	if s.ended != nil {
		return nil, s.ended
	}
	spare := context.AfterFunc(ctx, s.process.kill)
	last, err := s.converse(out, answer)
	if !spare() {
		err = context.Cause(ctx)
	}
	switch {
	case err != nil:
		s.end(err)
		return nil, err
	case last.kind == failure:
		return nil, errors.New(last.Text(0))
	}
	return last.Message, nil
}

// converse returns the child's first frame that is not a question.
func (s *Session) converse(out frame, answer Handler) (frame, error) {
	for {
		out.memory = s.Memory
		in, err := s.process.roundTrip(out)
		if err != nil {
			return frame{}, s.process.stop()
		}
		if s.used = in.memory; in.kind != question {
			return in, nil
		}
		out.kind = reply
		if out.Message, err = answer(in.Message); err != nil {
			return frame{}, err
		}
	}
}

// Close ends the session.
func (s *Session) Close() {
	if s.ended == nil && s.used <= maxIdleBytes {
		select {
		case idle <- s.process:
			s.ended = os.ErrClosed
		default:
		}
	}
	s.end(os.ErrClosed)
}

func (s *Session) end(cause error) {
	if s.ended == nil {
		s.ended = cause
		_ = s.process.stop() // The cause is known.
	}
}

// process is a child, as its parent sees it.
type process struct {
	link
	command *exec.Cmd
	// lifeline is never written to. The child ends when it closes, which it does however the parent ends.
	lifeline io.Closer
}

func start() (*process, error) {
	if !served {
		return nil, ErrNotServed
	}
	path, pathErr := os.Executable()
	command := exec.Command(path, argument)
	in, inErr := command.StdoutPipe()
	out, outErr := command.StdinPipe()
	held, lifeline, pipeErr := os.Pipe()
	command.Stderr = held // Windows passes no fourth file.
	err := errors.Join(pathErr, inErr, outErr, pipeErr)
	if err == nil {
		err = command.Start()
	}
	if _ = held.Close(); err != nil {
		_ = lifeline.Close()
		return nil, fmt.Errorf("cannot start a worker process: %w", err)
	}
	return &process{link{bufio.NewReader(in), bufio.NewWriter(out)}, command, lifeline}, nil
}

func (p *process) kill() { _ = p.command.Process.Kill() } // It fails only if the child has ended.

// stop kills the child if it still runs, and returns why it ended. It can be called again.
func (p *process) stop() error {
	p.kill()
	_ = p.command.Wait() // ProcessState says it all.
	_ = p.lifeline.Close()
	if p.command.ProcessState.ExitCode() == exitMemory {
		return ErrMemory
	}
	return fmt.Errorf("the worker process ended (%v); try again", p.command.ProcessState)
}
