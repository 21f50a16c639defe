package repl

import (
	"context"
	"io"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// lineReader is readline, which holds the line and edits it. Its own drawing is off, as that
// cannot show line breaks or wide characters, and so are its history file and its menu.
//
// It runs in step with the keyboard: each key goes first to the entry, which may deal with
// it or pass it on, and the next is read only when the outcome has been drawn.
type lineReader struct {
	instance *readline.Instance
	keyboard *keyboard

	// turn carries the current read between readline's goroutines. Whoever has taken it may use it.
	turn    chan *reading
	pressed chan *reading
	editing *reading
}

type reading struct {
	ctx   context.Context
	entry *entry
	key   key
}

func newLineReader(keyboard *keyboard) (*lineReader, error) {
	r := &lineReader{keyboard: keyboard, turn: make(chan *reading, 1), pressed: make(chan *reading, 1)}
	unused := func() error { return nil }
	var err error
	r.instance, err = readline.NewEx(&readline.Config{
		Stdin:                  io.NopCloser(r),
		Stdout:                 io.Discard,
		Stderr:                 io.Discard,
		HistoryLimit:           -1,
		DisableAutoSaveHistory: true,
		FuncFilterInputRune:    r.filter,
		Listener:               r,
		FuncIsTerminal:         func() bool { return false },
		FuncMakeRaw:            unused,
		FuncExitRaw:            unused,
		FuncGetWidth:           func() int { return defaultWidth },
		FuncOnWidthChanged:     func(func()) {},
	})
	return r, err
}

// read lets the person edit an entry. Its error is [readline.ErrInterrupt] or [io.EOF].
func (r *lineReader) read(ctx context.Context, e *entry) (string, error) {
	r.turn <- &reading{ctx: ctx, entry: e}
	return r.instance.Readline()
}

// close must follow a read, and not overlap one. Instance.Close would leave a goroutine behind.
func (r *lineReader) close() { _ = r.instance.Terminal.Close() }

// Read gives readline one key. One that it would misread goes as a bell, which it ignores.
func (r *lineReader) Read(buffer []byte) (int, error) {
	current := <-r.turn
	current.key = r.keyboard.next(current.ctx)
	code := current.entry.press(current.key)
	current.key.code = code
	r.pressed <- current
	if code < 0 {
		code = readline.CharBell
	}
	return utf8.EncodeRune(buffer, code), nil
}

// filter restores the Meta keys, which have no bytes of their own.
func (r *lineReader) filter(code rune) (rune, bool) {
	if code == 0 { // It is closing.
		return code, true
	}
	r.editing = <-r.pressed
	return r.editing.key.code, true
}

// OnChange hears what a key did to the line, and replaces the line where the entry dealt with the key.
func (r *lineReader) OnChange(line []rune, cursor int, code rune) ([]rune, int, bool) {
	switch code {
	case 0, readline.CharEnter, readline.CharInterrupt, readline.CharDelete: // A read begins or ends.
		return nil, 0, false
	case readline.CharBell:
		line, cursor = r.editing.entry.runes()
	default:
		r.editing.entry.edited(line, cursor)
	}
	r.turn <- r.editing
	return line, cursor, code == readline.CharBell
}
