//go:build unix

package repl

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chzyer/readline"

	"github.com/cosmosshell/cosmosshell/history"
	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/termtest"
	"github.com/cosmosshell/cosmosshell/shell"
)

const panicFolder = "REPL_TEST_PANIC_FOLDER"

// faultyAccounts panics when a connection's name is completed.
type faultyAccounts struct{ shell.Accounts }

func (faultyAccounts) Names(shell.Caller) []string { panic("a fault") }

func TestMain(m *testing.M) {
	if folder := os.Getenv(panicFolder); folder != "" {
		connect := shell.Command{Name: "connect", Args: []shell.Param{{Name: "name", Complete: shell.ConnectionName}}}
		sh := shell.New(shell.Options{Commands: []shell.Command{connect}, Accounts: faultyAccounts{}})
		_ = New(sh, shell.NewConsole(os.Stdin, os.Stdout, os.Stderr, os.Getenv), history.Open(folder, nil)).Run(context.Background())
		return
	}
	m.Run()
}

func TestAPanicWhileTypingKeepsTheLineAndTheSession(t *testing.T) {
	run := exec.Command("/bin/sh", "-c", `read -r go; "$0"; echo ended; read -r done`, os.Args[0])
	run.Env = []string{panicFolder + "=" + t.TempDir(), "GOTRACEBACK=none"}
	terminal, err := termtest.Start(run, 80, 24)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	before, _ := terminal.Modes()
	for _, step := range [][2]string{{"\r", "disconnected> "}, {"connect \t", "internal error (a fault"}, {"on", "> connect on"}, {"\x15\x04", "ended"}} {
		if err := terminal.Type(step[0]); err != nil {
			t.Fatal(err)
		}
		if _, err := terminal.Await(func(screen termtest.Screen) bool { return strings.Contains(screen.Text, step[1]) }); err != nil {
			t.Fatal(err)
		}
	}
	if after, err := terminal.Modes(); err != nil || after != before {
		t.Errorf("the terminal's modes were %v, and are now %v (%v)", before, after, err)
	}
}

// BenchmarkKeystroke measures all the work for one key at the end of a 10 KB line, with 1,000
// containers and a full history: reading, highlighting and drawing, and for Tab also completing.
func BenchmarkKeystroke(b *testing.B) {
	p := promptWithManyContainers(b)
	query := `query "SELECT * FROM c WHERE ` + strings.Repeat(`UPPER(c.shipTo.city) != 'Kraków' AND `, 270)
	script := strings.Repeat(`mkitem {id: "1", tags: ["a", 2]} --con c0001; `, 223)
	for name, text := range map[string]string{"containers": script + "cd /shop/", "properties": query + "c.", "functions": query + "s"} {
		e := &entry{prompt: p, recall: recall{entries: p.entries()}}
		for e.text = text; e.read().Complete(len(text)).Loading; {
			time.Sleep(time.Millisecond)
		}
		for action, code := range map[string]rune{"type": keyText, "tab": readline.CharTab} {
			b.Run(name+"/"+action, func(b *testing.B) {
				for b.Loop() {
					e.text, e.cursor, e.document, e.menu = text, len(text), nil, nil
					e.press(key{code, "x"})
					e.runes()
				}
				if code == readline.CharTab && (e.menu == nil || len(e.menu.Items) < 2) {
					b.Fatal("there was nothing to complete")
				}
			})
		}
	}
}

func promptWithManyContainers(b *testing.B) *Prompt {
	program, err := app.New(app.Options{ConfigDir: b.TempDir(), Env: func(string) (string, bool) { return "", false }})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = program.Close() })
	setUp := strings.Builder{}
	for i := range 1000 {
		fmt.Fprintf(&setUp, "mkcon c%04d /id\n", i)
	}
	script := "connect memory; mkdb shop; cd shop\n" + setUp.String() + `cd c0001; mkitem {id: "1", shipTo: {city: "Oslo"}}`
	if err := program.Shell.Run(b.Context(), &shell.Console{Out: io.Discard, Err: os.Stderr}, shell.Source{Text: script}); err != nil {
		b.Fatal(err)
	}
	for i := range history.MaxEntries {
		_ = program.History.Add(fmt.Sprint("print ", i))
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = null.Close() })
	p := New(program.Shell, &shell.Console{In: null, Out: null, Err: null, Colour: true}, program.History)
	p.screen.dumb = false
	return p
}
