// Package repl is the prompt: line editing on chzyer/readline, with completion, highlighting,
// history, the pager, and the echo of what MCP callers run.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"

	"github.com/chzyer/readline"

	"github.com/cosmosshell/cosmosshell/history"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/assist"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// maxEcho is the most columns of an MCP call that are shown. The history has the whole line.
const maxEcho = 2000

// Prompt is the person's terminal.
type Prompt struct {
	shell   *shell.Shell
	console *shell.Console
	history *history.History

	screen   *screen
	keyboard *keyboard
	reader   *lineReader // made for the first read
	engine   *assist.Engine

	// life ends with Run. It bounds what outlasts a line's Ctrl+C.
	life      context.Context
	end       context.CancelFunc
	following sync.WaitGroup
	changed   chan struct{}
	entry     atomic.Pointer[entry]
	// mark is from when the last line was sent, which is all that someone who types ahead can know of.
	mark        shell.Mark
	warnHistory sync.Once
}

// New takes over a console whose In and Out are a terminal's files, so that commands can ask,
// edit and page from then on. Call it before anything else uses the console.
func New(sh *shell.Shell, console *shell.Console, past *history.History) *Prompt {
	in, dumb := console.In.(*os.File), os.Getenv("TERM") == "dumb"
	p := &Prompt{
		shell: sh, console: console, history: past,
		screen:   &screen{in: in, out: console.Out.(*os.File), dumb: dumb},
		keyboard: newKeyboard(typedAt(in, dumb)),
		changed:  make(chan struct{}, 1),
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.engine = assist.New(p.life, sh, func() { p.keyboard.inject(keyLoaded) })
	console.Terminal, console.Out = p, output{p.screen, console.Out}
	if console.ErrTerminal {
		console.Err = output{p.screen, console.Err}
	}
	if !p.screen.dumb {
		console.Pager = p.newPager
	}
	sh.Watch(p.wake)
	p.following.Go(p.follow)
	return p
}

// Announce shows the line of an MCP call above what is being typed. It never waits, and any goroutine may call it.
func (p *Prompt) Announce(line string) {
	label := p.console.Theme().Paint(result.Warning.Span("mcp>"))
	p.screen.announce(label + " " + p.highlight(render.Escape(render.Cut(line, maxEcho))))
	p.wake()
}

func (p *Prompt) wake() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// Run reads and runs lines until exit, the end of input or the end of ctx. It leaves the
// terminal as it found it. After exit, its error is [shell.ErrExit] with the exit code.
func (p *Prompt) Run(ctx context.Context) error {
	// Ctrl+C belongs to the running line, and must not end the process between two of them.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	defer context.AfterFunc(ctx, p.end)()
	defer func() {
		p.end()
		p.following.Wait()
		p.screen.flush()
		if p.reader != nil {
			p.reader.close()
		}
	}()

	for p.mark = p.shell.State(shell.Caller{}).Mark; ctx.Err() == nil; {
		e := &entry{prompt: p}
		text, err := p.read(ctx, e)
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if err := p.runLine(ctx, text, e); errors.Is(err, shell.ErrExit) {
			return err
		}
	}
	return nil
}

func (p *Prompt) runLine(ctx context.Context, text string, e *entry) error {
	if !e.typedAhead {
		p.mark = e.shown.Mark
	}
	if err := p.history.Add(text); err != nil {
		p.historyFailed(err)
	}
	ctx, stop := p.interruptible(ctx)
	defer stop()
	document := p.engine.Read(text, assist.Typed)
	defer document.Ran()
	return p.shell.Run(ctx, p.console, shell.Source{Text: document.Script(), Typed: true, Mark: e.mark})
}

// interruptible returns a context that Ctrl+C ends, once the terminal's ^C has been given a line of its own.
func (p *Prompt) interruptible(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(parent)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	var watching sync.WaitGroup
	watching.Go(func() {
		defer signal.Stop(interrupts)
		select {
		case <-interrupts:
			p.screen.endLine()
			cancel()
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		cancel()
		watching.Wait()
	}
}

// read shows an entry until the person ends it. The terminal is raw only meanwhile.
func (p *Prompt) read(ctx context.Context, e *entry) (text string, err error) {
	if p.reader == nil {
		if p.reader, err = newLineReader(p.keyboard); err != nil {
			return "", err
		}
	}
	if err := p.screen.raw(); err != nil {
		return "", fmt.Errorf("cannot use the terminal: %w", err)
	}
	defer p.screen.restore()
	e.mark, e.typedAhead = p.mark, len(p.keyboard.unread) > 0 || hasInput(p.screen.in)
	p.entry.Store(e)
	defer p.entry.Store(nil)
	e.refresh()
	if e.question == "" {
		past := p.entries()
		e.mu.Lock()
		e.recall.entries = past
		e.mu.Unlock()
	}
	text, err = p.reader.read(ctx, e)
	if err != nil && (p.keyboard.err != nil || ctx.Err() != nil) {
		err = io.EOF
	}
	return text, err
}

// follow redraws when the terminal is resized, an MCP call is announced or the location changes.
func (p *Prompt) follow() {
	resized := make(chan os.Signal, 1)
	notifyResize(resized)
	defer signal.Stop(resized)
	for {
		select {
		case <-p.life.Done():
			return
		case <-resized:
		case <-p.changed:
		}
		if e := p.entry.Load(); e == nil || !e.refresh() {
			p.screen.flush()
		}
	}
}

func (p *Prompt) suspend() {
	p.screen.show(nil)
	p.screen.restore()
	reclaim := p.screen.lend()
	stopJob()
	reclaim()
	_ = p.screen.raw() // It worked a moment ago, and the next read tells if the terminal is gone.
}

func (p *Prompt) entries() []string {
	entries, err := p.history.Entries()
	if err != nil {
		p.historyFailed(err)
	}
	return entries
}

func (p *Prompt) historyFailed(err error) { p.warnHistory.Do(func() { p.console.Warn(err.Error()) }) }
