package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

const defaultEditor = "notepad"

// notifyResize has no signal to wait for. The next key redraws at the new size.
func notifyResize(chan<- os.Signal) {}

// typedAt returns what is typed. Only at a dumb terminal does Ctrl+Z end it.
func typedAt(terminal *os.File, dumb bool) io.Reader {
	if dumb {
		return terminal
	}
	return endless{terminal}
}

// endless passes over Ctrl+Z, which Go reports as the end of a console's input. A console that is gone gives another error.
type endless struct{ io.Reader }

func (e endless) Read(data []byte) (int, error) {
	size, err := e.Reader.Read(data)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return size, err
}

// hasInput cannot tell keys from the console's other events without reading them.
func hasInput(*os.File) bool { return false }

func stopJob() {}

// program returns the command that a variable such as EDITOR spells, with more arguments.
func program(ctx context.Context, line string, args ...string) (*exec.Cmd, error) {
	words, err := windows.DecomposeCommandLine(line)
	if err != nil || len(words) == 0 {
		return nil, errors.Join(errors.New("it names no program"), err)
	}
	return exec.CommandContext(ctx, words[0], append(words[1:], args...)...), nil
}
