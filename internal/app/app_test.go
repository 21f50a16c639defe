package app

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/mcpserver"
	"github.com/cosmosshell/cosmosshell/shell"
)

func newApp(t *testing.T, options Options) *App {
	t.Helper()
	options.Env = func(name string) (string, bool) {
		value, set := map[string]string{"COSMOSDB_SHELL_KEYRING": "off"}[name]
		return value, set
	}
	if options.ConfigDir == "" {
		options.ConfigDir = t.TempDir()
	}
	a, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestConcealBindsEachKeyToItsEndpoint(t *testing.T) {
	a, key := newApp(t, Options{}), strings.Repeat("k", 86)+"=="
	references := regexp.MustCompile(`secret:\w+`)
	for line, endpoints := range map[string][]string{
		`connect 'AccountEndpoint=https://a.example:443/;AccountKey=KEY;'`:                                                                  {"https://a.example:443/"},
		`connect "accountkey = KEY; accountendpoint = https://A.example"`:                                                                   {"https://a.example/"},
		`connect 'AccountEndpoint=https://a.example/;AccountKey=KEY'; ls; connect 'AccountEndpoint=https://b.example/;AccountKey=KEY'`:      {"https://a.example/", "https://b.example/"},
		`connect 'AccountEndpoint=https://a.example/;Database=longer-name;AccountKey=KEY';connect 'AccountEndpoint=https://b.example/;x=y'`: {"https://a.example/"},
		`KEY`:                                  {"https://any.example/"},
		`connect https://a.example/ --key KEY`: {"https://a.example/"},
		`connections add q 'AccountEndpoint=https://a.example/;AcountKey=KEY'`: {"https://a.example/"},
		`$key = 'KEY'`: {"https://any.example/"},
		`connect $"AccountEndpoint=https://a.example/;AccountKey=$key"; mkitem {"sha512": "KEY"}`: nil,
	} {
		line = strings.ReplaceAll(line, "KEY", key)
		concealed, err := a.Conceal(line)
		again, _ := a.Conceal(concealed)
		found := references.FindAllString(concealed, -1)
		if err != nil || again != concealed || len(found) != len(endpoints) || references.ReplaceAllString(concealed, key) != line {
			t.Fatalf("%s\nbecame %s, %v", line, concealed, err)
		}
		for i, reference := range found {
			if revealed, err := a.secrets.Reveal(endpoints[i], reference); revealed != key {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

func TestConcealLeavesDataAlone(t *testing.T) {
	const line = `query "SELECT * FROM c WHERE c.accountKey = '0b9d7c1e-55aa-4f0e-9c3b-2d6f8a41e7c0'" --param accountKey=a1`
	if got, err := newApp(t, Options{}).Conceal(line); got != line {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTheManagerEditsOnlyItsOwnEntries(t *testing.T) {
	a, ctx := newApp(t, Options{MCP: Stdio}), t.Context()
	m := manager{a.accounts}
	form := mcpserver.ConnectionDraft{ConnectionSettings: mcpserver.ConnectionSettings{Name: "form", Endpoint: "https://a.example", SignIn: "key", ReadOnly: true}, Key: "a2V5"}
	if err := errors.Join(m.Save(ctx, form), m.named.Add(config.Connection{Name: "typed", ConnectionString: "local", MCP: true}), m.named.Add(config.Connection{Name: "private", ConnectionString: "local"})); err != nil {
		t.Fatal(err)
	}
	if list, _ := m.List(ctx); len(list) != 2 || !list[0].Editable || list[1].Editable || list[0].Endpoint != "https://a.example/" {
		t.Errorf("listed %+v", list)
	}

	form.Existing, form.Key, form.ReadOnly = true, "", false
	if err := m.Save(ctx, form); err != nil {
		t.Fatal(err)
	}
	entry, _ := m.named.find("form")
	endpoint, reference, _ := account.SplitTarget(entry.ConnectionString)
	if key, err := a.secrets.Reveal(endpoint, reference); key != "a2V5" {
		t.Errorf("an edit left the key %q, %v", key, err)
	}

	for name, change := range map[string]func(*mcpserver.ConnectionDraft){
		"the saved key for another endpoint": func(d *mcpserver.ConnectionDraft) { d.Endpoint = "https://b.example" },
		"a reference as the key":             func(d *mcpserver.ConnectionDraft) { d.Key = reference },
		"a placeholder":                      func(d *mcpserver.ConnectionDraft) { d.Key = "${env:HOME}" },
		"a folder":                           func(d *mcpserver.ConnectionDraft) { d.Endpoint = "local:/tmp" },
		"someone else's entry":               func(d *mcpserver.ConnectionDraft) { d.Name, d.Endpoint = "typed", "local" },
		"a name that is taken":               func(d *mcpserver.ConnectionDraft) { d.Name, d.Endpoint, d.Existing = "private", "local", false },
	} {
		draft := form
		if change(&draft); m.Save(ctx, draft) == nil {
			t.Errorf("saved %s", name)
		}
	}
	if m.Remove(ctx, "typed") == nil || m.Remove(ctx, "form") != nil {
		t.Error("the form should remove its own entry and no other")
	}
	if text, _ := os.ReadFile(filepath.Join(a.options.ConfigDir, "secrets.json")); strings.Contains(string(text), "a2V5") {
		t.Errorf("the key outlived its connection: %s", text)
	}
	if newApp(t, Options{MCP: HTTP}).hasManager() || newApp(t, Options{MCP: Stdio, ReadOnly: true}).hasManager() {
		t.Error("the manager is offered over HTTP, or under --read-only")
	}
}

func TestWhenMCPCallersGetFiles(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, test := range []struct {
		dir     string
		options Options
		want    bool
	}{
		{t.TempDir(), Options{MCP: HTTP}, true},
		{home, Options{MCP: HTTP}, false},
		{filepath.Dir(home), Options{MCP: HTTP}, false},
		{string(filepath.Separator), Options{MCP: HTTP}, false},
		{t.TempDir(), Options{MCP: Stdio}, false},
		{t.TempDir(), Options{MCP: Stdio, MCPRoot: home}, true},
	} {
		t.Chdir(test.dir)
		if got := newApp(t, test.options).Shell.Grants()&shell.GrantFiles != 0; got != test.want {
			t.Errorf("in %s with %+v: %v", test.dir, test.options, got)
		}
	}

	a := newApp(t, Options{ConfigDir: filepath.Join(home, "settings")})
	scope, err := a.confine(home)
	if err != nil {
		t.Fatal(err)
	}
	defer scope.Close()
	for name, want := range map[string]bool{"data.json": true, "settings/secrets.json": false, "SETTINGS/x": false, "store/account.db-wal": false} {
		if _, err := scope.Resolve(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTargetsAsPeopleTypeThem(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(t.TempDir())
	d := desk{t, newApp(t, Options{})}
	d.must("connections add prod memory; connect 'local:~/data'")
	if got := d.Shell.State(shell.Caller{}).Endpoint; got != "local:"+filepath.Join(home, "data") {
		t.Errorf("connected to %s", got)
	}
	for line, want := range map[string]string{
		"connect PROD": "did you mean prod?", "connect locl": "did you mean local?", "connections add x local:": "lacks its folder",
	} {
		if err := d.run(shell.Source{Text: line}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestShellsShareTheirConnectionsSafely(t *testing.T) {
	options := Options{ConfigDir: t.TempDir()}
	mine, theirs := newApp(t, options).accounts.named, newApp(t, options).accounts.named
	if err := theirs.Add(config.Connection{Name: "prod", ConnectionString: "AccountEndpoint=https://a.example/;AccountKey=a2V5"}); err != nil {
		t.Fatal(err)
	}
	if err := mine.Add(config.Connection{Name: "prod", ConnectionString: "local"}); err == nil {
		t.Error("another shell's connection was replaced")
	}

	twin, _ := theirs.find("prod")
	twin.Name = "twin" // as one copies an entry in the file
	if err := errors.Join(theirs.write(twin.Name, &twin, false), theirs.Remove("prod")); err != nil {
		t.Fatal(err)
	}
	endpoint, reference, _ := account.SplitTarget(twin.ConnectionString)
	if key, err := theirs.secrets.Reveal(endpoint, reference); key != "a2V5" {
		t.Errorf("the copy's key is %q, %v", key, err)
	}
}
