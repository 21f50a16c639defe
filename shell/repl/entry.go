package repl

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"
	"github.com/rivo/uniseg"

	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/assist"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// handled is the key that readline gets when the entry has dealt with one itself.
const handled = readline.CharBell

// entry is what the person is typing: a command of one or more lines, or the answer to a question.
type entry struct {
	prompt   *Prompt
	question string

	// mu guards the rest, as a resize or an MCP caller redraws the entry from another goroutine.
	mu     sync.Mutex
	text   string
	cursor int // in bytes
	// shown is the state in the prompt on the screen, and mark is what it was when typing began.
	shown shell.State
	mark  shell.Mark
	// typedAhead means that typing began before the prompt was there.
	typedAhead bool
	finished   bool
	faulted    bool

	document *assist.Document
	menu     *menu
	search   *search
	recall   recall
	top      int // the first row on the screen, where there are too many
}

// press deals with a key, and returns the one that readline is to apply.
func (e *entry) press(pressed key) rune {
	code := rune(handled)
	e.update(func() { code = e.take(pressed) })
	e.update(func() {
		switch code {
		case readline.CharEnter, readline.CharInterrupt, readline.CharDelete:
			e.finish(code == readline.CharInterrupt && pressed.code != keyGone)
		case handled:
			e.changed()
		}
	})
	return code
}

// update runs change under the entry's lock. A panic in completion or drawing costs only that
// change: on readline's goroutines it would end the process, and leave the terminal raw.
func (e *entry) update(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	err := panics.Catch(func() error {
		change()
		return nil
	})
	if err == nil {
		return
	}
	e.menu, e.search, e.cursor = nil, nil, len(e.text)
	if !e.faulted {
		e.faulted = true
		e.prompt.screen.announce(render.Escape(err.Error()))
		e.prompt.screen.flush()
	}
}

func (e *entry) take(pressed key) rune {
	if e.text == "" && e.search == nil && !e.typedAhead {
		e.mark = e.shown.Mark
	}
	code := e.dispatch(pressed)
	if pressed.code != keyLoaded && code == handled && e.text == "" {
		e.typedAhead = false
	}
	return code
}

func (e *entry) dispatch(pressed key) rune {
	switch {
	case pressed.code == keyGone:
		return readline.CharInterrupt
	case e.search != nil && e.searchKey(pressed), e.menu != nil && e.menuKey(pressed.code):
		return handled
	}
	switch pressed.code {
	case readline.CharEnter:
		return e.enter()
	case keyText:
		e.replace(e.cursor, e.cursor, pressed.text)
	case keyEscape:
		e.replace(e.lineStart(), e.lineEnd(), "")
	case readline.CharDelete:
		return e.endOfInput()
	case keyDelete:
		e.deleteCharacter()
	case readline.CharLineStart:
		e.cursor = e.lineStart()
	case readline.CharLineEnd:
		e.acceptSuggestion()
		e.cursor = e.lineEnd()
	case readline.CharForward:
		e.acceptSuggestion()
		e.cursor += len(e.nextCharacter())
	case readline.CharCtrlL:
		e.prompt.screen.clear()
	case readline.CharCtrlZ:
		e.prompt.suspend()
	case readline.CharTranspose:
		if utf8.RuneCountInString(e.text) > 1 { // With less, readline moves the cursor off the line.
			return pressed.code
		}
	case readline.CharInterrupt, readline.CharBackward, readline.CharBackspace, readline.CharCtrlH,
		readline.CharKill, readline.CharCtrlU, readline.CharCtrlW, readline.CharCtrlY,
		readline.MetaBackward, readline.MetaForward, readline.MetaDelete, readline.MetaBackspace:
		return pressed.code
	default:
		if pressed.code >= ' ' {
			return pressed.code
		}
		if e.question == "" {
			e.commandKey(pressed.code)
		}
	}
	return handled
}

// commandKey deals with the keys that an answer has no use for.
func (e *entry) commandKey(code rune) {
	switch code {
	case keyNewLine:
		e.replace(e.cursor, e.cursor, "\n")
	case readline.CharTab:
		if start := e.lineStart(); start > 0 && strings.TrimSpace(e.text[start:e.cursor]) == "" {
			e.replace(e.cursor, e.cursor, "\t")
		} else {
			e.complete()
		}
	case readline.CharPrev:
		if !e.moveUp() {
			e.step(older)
		}
	case readline.CharNext:
		if !e.moveDown() {
			e.step(newer)
		}
	case readline.CharBckSearch:
		e.beginSearch(older)
	case readline.CharFwdSearch:
		e.beginSearch(newer)
	}
}

// enter ends the entry, or begins another line of one that is unfinished.
func (e *entry) enter() rune {
	if e.question != "" || !e.read().Unfinished() {
		return readline.CharEnter
	}
	if e.read().IsQuery() && strings.HasSuffix(e.text, `\`) {
		e.replace(len(e.text)-1, len(e.text), "")
	}
	e.replace(e.cursor, e.cursor, "\n")
	return handled
}

// endOfInput is Ctrl+D. On an empty last line it gives up the lines before it.
func (e *entry) endOfInput() rune {
	switch {
	case e.text == "":
		return readline.CharDelete
	case e.lineStart() == len(e.text):
		return readline.CharInterrupt
	}
	e.deleteCharacter()
	return handled
}

// edited takes the line as readline has left it.
func (e *entry) edited(line []rune, cursor int) {
	e.update(func() {
		head := string(line[:cursor])
		e.text, e.cursor = head+string(line[cursor:]), len(head)
		e.changed()
	})
}

// runes returns the line as readline holds it.
func (e *entry) runes() (line []rune, cursor int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return []rune(e.text), utf8.RuneCountInString(e.text[:e.cursor])
}

func (e *entry) changed() {
	e.followTyping()
	if e.question == "" && len(e.text) <= maxAssisted {
		e.read().Prefetch(e.cursor)
	}
	e.draw()
}

func (e *entry) read() *assist.Document {
	if e.document == nil || e.document.Text != e.text {
		e.document = e.prompt.engine.Read(e.text, assist.Typed)
	}
	return e.document
}

func (e *entry) replace(start, end int, text string) {
	e.text, e.cursor = e.text[:start]+text+e.text[end:], start+len(text)
}

func (e *entry) nextCharacter() string {
	character, _, _, _ := uniseg.FirstGraphemeClusterInString(e.text[e.cursor:], -1)
	return character
}

func (e *entry) deleteCharacter() { e.replace(e.cursor, e.cursor+len(e.nextCharacter()), "") }

func (e *entry) lineStart() int { return strings.LastIndexByte(e.text[:e.cursor], '\n') + 1 }

func (e *entry) lineEnd() int {
	line, _, _ := strings.Cut(e.text[e.cursor:], "\n")
	return e.cursor + len(line)
}

// moveUp goes to the line before, if there is one. An entry that was just recalled is stepped over whole.
func (e *entry) moveUp() bool {
	return e.lineStart() > 0 && !e.recall.isShowing(e) && e.moveToLineAt(e.lineStart()-1)
}

func (e *entry) moveDown() bool { return e.lineEnd() < len(e.text) && e.moveToLineAt(e.lineEnd()+1) }

// moveToLineAt keeps the cursor's column, as far as the line goes.
func (e *entry) moveToLineAt(offset int) bool {
	column := render.Width(e.text[e.lineStart():e.cursor])
	e.cursor = offset
	end := e.lineEnd()
	for e.cursor = e.lineStart(); e.cursor < end && column > 0; {
		character := e.nextCharacter()
		e.cursor, column = e.cursor+len(character), column-render.Width(character)
	}
	return true
}
