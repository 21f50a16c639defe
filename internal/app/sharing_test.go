package app

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/recent"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// desk is a person at the prompt, with MCP callers beside them.
type desk struct {
	*testing.T
	*App
}

func (d desk) run(source shell.Source) error {
	return d.Shell.Run(d.Context(), shell.NewConsole(strings.NewReader(""), io.Discard, io.Discard, func(string) string { return "" }), source)
}

func (d desk) must(text string) {
	d.Helper()
	if err := d.run(shell.Source{Text: text}); err != nil {
		d.Fatalf("%s: %v", text, err)
	}
}

func (d desk) call(caller, tool, arguments string) error {
	_, err := d.Shell.Invoke(d.Context(), shell.ToolCall{
		Caller: shell.Caller{Name: caller}, Name: tool, Arguments: []byte(arguments), Listener: silence{},
		Deliver: func(*shell.Call, result.Result) error { return nil },
	})
	return err
}

type silence struct{}

func (silence) Notice(string)           {}
func (silence) Warn(string)             {}
func (silence) Progress(shell.Progress) {}

func TestARemovedConnectionIsTakenBack(t *testing.T) {
	d := desk{t, newApp(t, Options{})}
	d.must("connections add shared memory --mcp; mkdb d --connection shared")
	if err := d.call("acme", "cd", `{"item":"/d"}`); err != nil {
		t.Fatal(err)
	}
	d.must("connections remove shared")
	if err := d.call("acme", "ls", `{}`); !errors.Is(err, shell.ErrDisconnected) {
		t.Errorf("after the removal: %v", err)
	}
}

func TestMarkingAConnectionEndsTheSharingOfThePrompts(t *testing.T) {
	d := desk{t, newApp(t, Options{})}
	d.must("connect memory; mkdb private")
	if err := d.call("acme", "cd", `{"item":"/private"}`); err != nil {
		t.Fatal(err)
	}
	d.must("connections add shared local --mcp")
	if err := d.call("acme", "cd", `{"item":"/private"}`); shell.ExitCode(err) != shell.ExitNotFound {
		t.Errorf("after the marking: %v", err)
	}
}

func TestACrowdOfCallersCostsNoBudgetAndNoConnection(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "config.json"), []byte(`{"version":1,"mcp":{"ruTotal":0.5,"adHocConnections":true}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	d := desk{t, newApp(t, Options{ConfigDir: folder})}
	d.must("connect memory; mkdb d; mkcon c /id --db d; mkitem {id: 'a'} --db d --con c")
	spend := func() error { return d.call("spender", "print", `{"id":"a","key":"a","database":"d","container":"c"}`) }
	if err := errors.Join(d.call("roamer", "connect", `{"connectionString":"local"}`), d.call("idler", "cd", `{"item":"/d"}`), d.call("regular", "cd", `{"item":"/d"}`)); err != nil {
		t.Fatal(err)
	}
	if err := spend(); err != nil && !errors.Is(err, account.ErrBudget) {
		t.Fatal(err)
	}
	state := func(name string) shell.State { return d.Shell.State(shell.Caller{Tool: true, Name: name}) }
	for i := range 3 * recent.Callers {
		if state(strconv.Itoa(i)); i%1000 == 0 && state("regular").Path.Database != "d" {
			t.Fatalf("a regular caller was forgotten after %d others", i)
		}
	}
	if idler, roamer := state("idler"), state("roamer"); idler.Path.Database != "" || roamer.Endpoint != "local" {
		t.Errorf("the idle caller is at %+v, and the one with its own connection at %+v", idler, roamer)
	}
	if err := spend(); !errors.Is(err, account.ErrBudget) {
		t.Errorf("a spent budget gives %v", err)
	}
	for i := range maxRoamers {
		if err := d.call(strconv.Itoa(i), "connect", `{"connectionString":"local"}`); errors.Is(err, account.ErrRefused) != (i == maxRoamers-1) {
			t.Fatalf("connection %d: %v", i, err)
		}
	}
}

func TestATypedWriteNeverLandsWhereAnMCPCallerWent(t *testing.T) {
	for _, test := range []struct{ tool, arguments, line, want string }{
		{"cd", `{"item":"/prod/a"}`, `mkitem {"id":"1"}`, "moved the shell"},
		{"cd", `{"item":"/prod/a"}`, `cd ../b; rm * --force`, "moved the shell"},
		{"cd", `{"item":"/prod/a"}`, `rmcon a true --db prod; rmcon b true`, "moved the shell"},
		{"cd", `{"item":"/prod/a"}`, `cd /dev/b; rm * --force`, ""},
		{"connect", `{"connectionString":"local"}`, `mkdb x`, "connected the shell"},
	} {
		d := desk{t, newApp(t, Options{})}
		d.must(`connect memory; for $db in ["prod", "dev"] { mkdb $db; mkcon a /id --db $db; mkcon b /id --db $db }; cd /dev/a`)
		mark := d.Shell.State(shell.Caller{}).Mark
		if err := d.call("", test.tool, test.arguments); err != nil {
			t.Fatal(err)
		}
		err := d.run(shell.Source{Text: test.line, Typed: true, Mark: mark})
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v", test.line, err)
		}
	}
}

func TestAScriptInALegacyEncodingIsRefused(t *testing.T) {
	d := desk{t, newApp(t, Options{})}
	d.Chdir(t.TempDir())
	if err := os.WriteFile("f.js", []byte("function () { return 'caf\xe9'; }"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.must("connect memory; mkdb d; mkcon c /id --db d; cd d/c")
	if err := d.run(shell.Source{Text: "udf create f f.js"}); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("got %v", err)
	}
}
