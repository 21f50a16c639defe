//go:build unix

package repl

import (
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/assist"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

func colourPrompt(t *testing.T) *Prompt {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = null.Close() })
	sh := shell.New(shell.Options{Accounts: faultyAccounts{}})
	return &Prompt{shell: sh, console: &shell.Console{In: null, Out: null, Colour: true}, screen: &screen{in: null, out: null}, engine: assist.New(t.Context(), sh, func() {})}
}

func TestAnnouncementsAreFewAndShort(t *testing.T) {
	p := colourPrompt(t)
	for range 1002 {
		p.Announce("pwd")
	}
	p.Announce("echo " + strings.Repeat("x", 5000))
	var out strings.Builder
	p.screen.writeWaiting(&out)
	lines := strings.Split(strings.TrimSpace(ansi.Strip(out.String())), "\r\n")
	if len(lines) != 1+1000 || !strings.Contains(lines[0], "3 earlier MCP calls not shown") || render.Width(lines[1000]) != len("mcp> ")+2000 {
		t.Errorf("got %d lines, from %q to one of %d columns", len(lines), lines[0], render.Width(lines[len(lines)-1]))
	}
}

func TestAVeryLongEntryIsNotRead(t *testing.T) {
	for size, want := range map[int]bool{128 << 10: true, 128<<10 + 1: false} {
		e := &entry{prompt: colourPrompt(t), text: strings.Repeat("1", size)}
		if e.layOut(80); (e.document != nil) != want {
			t.Errorf("an entry of %d bytes was read: %v", size, !want)
		}
	}
}
