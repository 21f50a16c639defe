//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/creack/pty"
)

const (
	wideAccount   = "local:account"
	wideContainer = "items"
	// allowlist is a configuration under which MCP callers get the tools that take a structured filter.
	allowlist = `{"version":1,"mcp":{"containers":[{"path":"/` + database + `/` + wideContainer + `"}]}}`
)

var filterTools = []string{"find", "count", "aggregate"}

// runner does a step, and returns what it cost and printed. A step that it has no way to do has a count of 0.
type runner func(step) (sample, []byte, error)

// door is a way to give cosmosshell a command.
type door struct {
	name string
	open func(*bench, context.Context) (run runner, leave func(), err error)
}

var doors = []*door{
	{"`-c`", (*bench).openCommandLine},
	{"the prompt", (*bench).openPrompt},
	{"MCP", (*bench).openMCP},
}

func (b *bench) openCommandLine(ctx context.Context) (runner, func(), error) {
	return func(s step) (sample, []byte, error) {
		switch s.command() {
		case "edit": // It needs a terminal.
			return sample{}, nil, nil
		case "mkcon": // There is no container to start in.
			return finish(b.command(ctx, b.binary, "--connect", wideAccount, "--database", database, "-c", s.line))
		}
		return finish(b.shell(ctx, wideAccount, wideContainer, "-c", s.line))
	}, func() {}, nil
}

func (b *bench) openMCP(ctx context.Context) (runner, func(), error) {
	open, err := startMCP(b.shell(ctx, wideAccount, wideContainer, "--mcp-stdio", "--mcp-root", b.dir))
	if err != nil {
		return nil, nil, err
	}
	guarded, err := startMCP(b.shell(ctx, wideAccount, wideContainer, "--mcp-stdio", "--config", "allowlist.json"))
	if err != nil {
		open.stop()
		return nil, nil, err
	}
	return func(s step) (used sample, output []byte, err error) {
		c := open
		if slices.Contains(filterTools, s.command()) {
			c = guarded
		}
		if s.arguments != "" {
			used, err = c.measure(func() (_ int, err error) {
				output, err = c.call(s.command(), s.arguments)
				return 1, err
			})
		}
		return used, output, err
	}, func() { open.stop(); guarded.stop() }, nil
}

func (b *bench) openPrompt(ctx context.Context) (runner, func(), error) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer terminal.Close()
	_ = pty.Setsize(keyboard, &pty.Winsize{Rows: 50, Cols: 200}) // Any size will do.
	cmd := b.shell(ctx, wideAccount, wideContainer)
	cmd.Env = append(cmd.Env, "TERM=xterm", "PAGER=cat", "EDITOR=sed -i s/total/sum/")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setctty = true, true
	p, err := start(cmd)
	if err != nil {
		keyboard.Close()
		return nil, nil, err
	}
	screen := bufio.NewReader(keyboard)
	leave := func() {
		p.stop()
		keyboard.Close()
	}
	if _, err := enter(keyboard, screen, "pwd"); err != nil {
		leave()
		return nil, nil, err
	}
	return func(s step) (used sample, output []byte, err error) {
		used, err = p.measure(func() (_ int, err error) {
			if s.command() == "exit" {
				return 1, exit(keyboard, screen)
			}
			output, err = enter(keyboard, screen, s.line)
			return 1, err
		})
		return used, output, err
	}, leave, nil
}

// exit ends the shell, and returns once it has let go of the terminal.
func exit(keyboard *os.File, screen *bufio.Reader) error {
	if _, err := keyboard.WriteString("exit\r"); err != nil {
		return err
	}
	if _, err := screen.WriteTo(io.Discard); !errors.Is(err, syscall.EIO) {
		return err
	}
	return nil
}

// enter types a line between markers, which are computed so that the echo of the typing cannot be taken for them.
// A failure skips the rest of its line, but not the next one.
func enter(keyboard *os.File, screen *bufio.Reader, line string) ([]byte, error) {
	if _, err := fmt.Fprintf(keyboard, "echo $\"began$(1+1)\"; %s; echo $\"passed$(1+1)\"\recho $\"ended$(1+1)\"\r", line); err != nil {
		return nil, err
	}
	var shown []byte
	for row := []byte(nil); !bytes.Contains(row, []byte("ended2")); shown = append(shown, row...) {
		var err error
		if row, err = screen.ReadBytes('\n'); err != nil {
			return nil, fmt.Errorf("the prompt ended: %w", err)
		}
	}
	_, shown, _ = bytes.Cut(shown, []byte("began2"))
	output, _, passed := bytes.Cut(shown, []byte("passed2"))
	if !passed {
		return nil, fmt.Errorf("%.500q", shown)
	}
	return output, nil
}
