package mcpserver

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/shell"
)

func TestWarningsAreFewAndShort(t *testing.T) {
	var l listener
	for i := range 25 {
		l.Warn(strconv.Itoa(i) + strings.Repeat("x", 1<<20))
	}
	if heard := l.heard(); len(heard) != 21 || len(heard[0]) != 2<<10+len("…") || heard[20] != "and 5 more" {
		t.Errorf("got %.30q", heard)
	}
}

func TestLargeQuestionsPushOutTheOldest(t *testing.T) {
	all := newQuestions()
	defer all.clear()
	confirmation := &shell.Confirmation{Line: strings.Repeat("x", 8<<20)}
	var states []string
	for range 5 {
		states = append(states, all.add(&question{confirmation: confirmation}))
	}
	for i, state := range states {
		if open := all.take(state) != nil; open != (i > 0) {
			t.Errorf("question %d is open: %v", i, open)
		}
	}
}

func TestAQuestionLastsTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := newQuestions()
		for wait, want := range map[time.Duration]bool{599 * time.Second: true, 601 * time.Second: false} {
			state := all.add(&question{confirmation: &shell.Confirmation{}})
			time.Sleep(wait)
			if open := all.take(state) != nil; open != want {
				t.Errorf("after %v it is open: %v", wait, open)
			}
		}
	})
}
