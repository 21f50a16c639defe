package mcpserver_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/mcpserver"
	"github.com/cosmosshell/cosmosshell/shell"
)

type object = mcptest.Object

const (
	orderCount = 250
	acmeToken  = "acme-0123456789abcdef"
	zetaToken  = "zeta-0123456789abcdef"
)

// twoTenants gives each of two callers half of the orders, without their cards.
const twoTenants = `{"version":1,"mcp":{"allowWrites":true,"audit":"audit.jsonl","rawSql":%t,
	"containers":[{"path":"/shop/orders","description":"Customer orders","can":["read","delete"],"where":"c.tenant = @tenant","hide":["/card"]}],
	"callers":[{"name":"acme","token":"` + acmeToken + `","params":{"tenant":"acme"}},{"name":"zeta","token":"` + zetaToken + `","params":{"tenant":"zeta"}}]}}`

// fixture is the whole program on an unsaved account, in /shop/orders.
type fixture struct {
	t      testing.TB
	shell  *shell.Shell
	server *mcpserver.Server
	url    string
	config string // the config folder
	root   string // the files that callers can use

	mu        sync.Mutex
	announced []*shell.Call
}

// setup is what a test changes about its fixture.
type setup struct {
	app.Options
	config string
	// server, if set, takes the place of the options that the program would choose.
	server *mcpserver.Options
	empty  bool
}

func start(t testing.TB, with setup) *fixture {
	t.Helper()
	f := &fixture{t: t, config: t.TempDir(), root: t.TempDir()}
	if with.config != "" {
		must(t, os.WriteFile(filepath.Join(f.config, "config.json"), []byte(with.config), 0o600))
	}
	with.ConfigDir, with.MCPRoot, with.MCP = f.config, f.root, cmp.Or(with.MCP, app.HTTP)
	with.Env = func(name string) (string, bool) {
		value, set := map[string]string{"COSMOSDB_SHELL_KEYRING": "off"}[name]
		return value, set
	}
	with.Announce = func(call *shell.Call) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.announced = append(f.announced, call)
	}
	program, err := app.New(with.Options)
	must(t, err)
	t.Cleanup(func() { must(t, program.Close()) })
	f.shell = program.Shell

	if with.server != nil {
		f.server = mcpserver.New(f.shell, *with.server)
	} else {
		authenticate, err := program.Authenticator("")
		must(t, err)
		f.server, err = program.NewMCPServer(authenticate)
		must(t, err)
	}
	f.listen()
	if !with.empty {
		f.seed()
	}
	return f
}

func (f *fixture) listen() {
	listener := httptest.NewServer(f.server.Handler())
	f.url = listener.URL
	f.t.Cleanup(func() {
		must(f.t, f.server.Close())
		listener.Close()
	})
}

func (f *fixture) seed() {
	orders := make([]string, orderCount)
	for i := range orders {
		orders[i] = fmt.Sprintf(`{"id":"o%03d","pk":"p%d","n":%d,"tenant":%q,"card":"4111"}`, i, i%7, i, []string{"acme", "zeta"}[i%2])
	}
	f.prompt("connect memory; mkdb shop; cd shop; mkcon orders /pk; mkcon spare /pk; cd orders; mkitem '[" + strings.Join(orders, ",") + "]'")
}

// prompt runs a line as the person at the shell, and returns what it printed.
func (f *fixture) prompt(line string) string {
	f.t.Helper()
	var out, errs strings.Builder
	console := shell.NewConsole(strings.NewReader(""), &out, &errs, func(string) string { return "" })
	if err := f.shell.Run(f.t.Context(), console, shell.Source{Text: line}); err != nil {
		f.t.Fatalf("%s: %v", line, err)
	}
	return out.String()
}

func (f *fixture) connect(era, token string) mcptest.Tester {
	f.t.Helper()
	return mcptest.Connect(f.t, &mcptest.Client{URL: f.url, Era: era, Token: token})
}

// echoed returns the lines that have been shown at the prompt.
func (f *fixture) echoed() (lines []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, call := range f.announced {
		lines = append(lines, call.Echo())
	}
	return lines
}

func (f *fixture) hasSpare() bool { return strings.Contains(f.prompt("ls --database shop"), "spare") }

// inBothEras runs a test with a fixture and a client of its own for each era.
func inBothEras(t *testing.T, with setup, test func(*testing.T, *fixture, mcptest.Tester)) {
	t.Parallel()
	for _, era := range mcptest.Eras {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			f := start(t, with)
			var token string
			if strings.Contains(with.config, acmeToken) {
				token = acmeToken
			}
			test(t, f, f.connect(era, token))
		})
	}
}

// withCommands serves commands that use no account.
func withCommands(t testing.TB, commands ...shell.Command) *fixture {
	f := &fixture{t: t, shell: shell.New(shell.Options{Commands: commands, Accounts: noAccounts{}, Grants: ^shell.Grant(0)})}
	f.server = mcpserver.New(f.shell, mcpserver.Options{})
	f.listen()
	return f
}

type noAccounts struct{ shell.Accounts }

func (noAccounts) Names(shell.Caller) []string { return nil }

func (noAccounts) Budget(ctx context.Context, _ shell.Caller) context.Context { return ctx }

// always is a user who gives every question the same answer.
func always(answer string) func(json.RawMessage) string {
	return func(json.RawMessage) string { return answer }
}

// each returns one property of every element of an array.
func each(array string, name string) (values []string) {
	for element := range rawjson.Elements([]byte(array)) {
		values = append(values, rawjson.Text(rawjson.Get(element, name)))
	}
	return values
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.2000v\nwant %.2000v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func same(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func contains[T ~string | ~[]byte](t testing.TB, text T, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(string(text), want) {
			t.Errorf("%q is missing from %.2000s", want, text)
		}
	}
}

func lacks[T ~string | ~[]byte](t testing.TB, text T, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(string(text), word) {
			t.Errorf("%q is in %.2000s", word, text)
		}
	}
}
