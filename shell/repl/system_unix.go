//go:build unix

package repl

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const defaultEditor = "vi"

func notifyResize(resized chan<- os.Signal) { signal.Notify(resized, syscall.SIGWINCH) }

func typedAt(terminal *os.File, _ bool) io.Reader { return terminal }

// hasInput reports whether a read of the terminal would return at once.
func hasInput(terminal *os.File) bool {
	fd := int(terminal.Fd())
	var readable unix.FdSet
	readable.Set(fd)
	ready, _ := unix.Select(fd+1, &readable, nil, nil, &unix.Timeval{}) // On macOS, poll does not support devices.
	return ready > 0
}

// stopJob stops the process as Ctrl+Z does in any program, and returns when it goes on.
func stopJob() {
	_ = syscall.Kill(0, syscall.SIGTSTP)
	time.Sleep(100 * time.Millisecond) // The signal may land on another thread, or be ignored.
}

// program returns the command that a variable such as EDITOR spells, with more arguments.
func program(ctx context.Context, line string, args ...string) (*exec.Cmd, error) {
	command := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", "exec " + line + ` "$@"`, "sh"}, args...)...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 2 * time.Second
	return command, nil
}
