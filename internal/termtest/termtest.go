//go:build unix

// Package termtest runs a program on a pseudo-terminal, and shows its screen as an emulator draws it.
package termtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/termios"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// patience is far longer than anything takes, so only a failure waits for it.
const patience = time.Minute

// Terminal is a running program's terminal.
type Terminal struct {
	// tty is the program's side. It stays open, so that its modes can be read after the program ends.
	tty     *os.File
	command *exec.Cmd
	master  *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
	output   strings.Builder
	drawn    chan struct{}
}

// Start runs a command on a new terminal.
func Start(command *exec.Cmd, width, height int) (*Terminal, error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &Terminal{tty: tty, command: command, master: master, emulator: vt.NewEmulator(width, height), drawn: make(chan struct{}, 1)}
	command.Stdin, command.Stdout, command.Stderr = tty, tty, tty
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err = t.Resize(width, height); err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, t.emulator) }() // Its answers to queries
	go func() { _, _ = io.Copy(screenWriter{t}, master) }()
	return t, nil
}

type screenWriter struct{ *Terminal }

func (w screenWriter) Write(output []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.output.Write(output)
	select {
	case w.drawn <- struct{}{}:
	default:
	}
	return w.emulator.Write(output)
}

// Type sends keys.
func (t *Terminal) Type(keys string) error {
	_, err := t.master.WriteString(keys)
	return err
}

// Resize changes the size, without wrapping the lines anew.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	return pty.Setsize(t.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Modes returns the terminal's settings, less the flag that macOS raises by itself on leaving raw mode.
func (t *Terminal) Modes() (unix.Termios, error) {
	modes, err := termios.GetTermios(int(t.tty.Fd()))
	if err != nil {
		return unix.Termios{}, err
	}
	modes.Lflag &^= unix.PENDIN
	return *modes, nil
}

// Screen is what a terminal shows at one moment.
type Screen struct {
	// Text has no trailing space, and CursorMark before the cursor's cell.
	Text string
	// Output is every byte that the program has written.
	Output string
}

// CursorMark shows the cursor in a [Screen].
const CursorMark = "‸"

// Inspect lends the emulator, for the colours of its cells.
func (t *Terminal) Inspect(look func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	look(t.emulator)
}

// Screen returns what is shown now.
func (t *Terminal) Screen() (screen Screen) {
	t.Inspect(func(e *vt.Emulator) {
		rows, cursor := make([]string, e.Height()), e.CursorPosition()
		for y := range rows {
			for x := range e.Width() {
				if x == cursor.X && y == cursor.Y {
					rows[y] += CursorMark
				}
				rows[y] += e.CellAt(x, y).Content
			}
			rows[y] = strings.TrimRight(rows[y], " ")
		}
		screen = Screen{strings.TrimRight(strings.Join(rows, "\n"), "\n"), t.output.String()}
	})
	return screen
}

// Await returns the first screen that is ready, or an error that shows the last one.
func (t *Terminal) Await(ready func(Screen) bool) (Screen, error) {
	for timeout := time.After(patience); ; {
		screen := t.Screen()
		if ready(screen) {
			return screen, nil
		}
		select {
		case <-t.drawn:
		case <-timeout:
			return screen, fmt.Errorf("the screen stayed at:\n%s", screen.Text)
		}
	}
}

// Close ends the program, if it still runs.
func (t *Terminal) Close() {
	if t.command.Process != nil && t.command.ProcessState == nil {
		_ = t.command.Process.Kill()
		_ = t.command.Wait()
	}
	_ = t.tty.Close()
	_ = t.master.Close()
	_ = t.emulator.InputPipe().(io.Closer).Close()
}
