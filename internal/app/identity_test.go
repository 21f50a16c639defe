package app

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/shell"
)

// regional answers every request, without a network, as the named Azure account describes itself.
type regional string

func (name regional) RoundTrip(request *http.Request) (*http.Response, error) {
	region := func(title, label string) string {
		return fmt.Sprintf(`{"name":%q,"databaseAccountEndpoint":"https://%s-%s.documents.azure.com:443/"}`, title, name, label)
	}
	body := fmt.Sprintf(`{"id":%q,"writableLocations":[%s],"readableLocations":[%[2]s,%s]}`, name, region("West US", "westus"), region("East US 2", "eastus2"))
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: request}, nil
}

func TestReadOnlyFollowsAnAccountUnderItsOtherNames(t *testing.T) {
	const shop = "https://shop.documents.azure.com:443/"
	for _, test := range []struct {
		protected, reached string
		answers            regional
		same               bool
	}{
		{shop, "https://SHOP.documents.azure.com./", "shop", true},
		{shop, "https://shop-westus.documents.azure.com/", "shop", true},
		{shop, "https://shop.sqlx.cosmos.azure.com/", "shop", true},
		{shop, "https://shop-eastus2.privatelink.documents.azure.com/", "shop", true},
		{shop, "https://db.example/", "shop", true},
		{shop, "https://localhost:9443/", "shop", true},
		{"https://shop-eastus2.documents.azure.com/", shop, "shop", true},
		{"https://shop-eastus2.documents.azure.com/", "https://shop-westus.documents.azure.com/", "shop", true},
		{"https://shop.privatelink.sqlx.cosmos.azure.com/", shop, "shop", true},
		{"https://localhost:8081/", "http://[::1]:08081/", "x", true},
		{"https://127.0.0.1/", "https://db.localhost.:443/", "x", true},
		{"http://localhost:8081/", "http://0.0.0.0:8081/", "x", true},
		{"http://localhost:8081/", "http://localhost:8082/", "x", false},
		{shop, "https://shop-test.documents.azure.com/", "shop-test", false},
		{shop, "https://shop-westus.documents.azure.com/", "shop-westus", false},
	} {
		a, tool := newApp(t, Options{}), shell.Caller{Tool: true}
		a.accounts.remote.Transport = test.answers
		if err := a.accounts.named.Add(config.Connection{Name: "prod", ConnectionString: test.protected, ReadOnly: true}); err != nil {
			t.Fatal(err)
		}
		connection, err := a.accounts.Open(t.Context(), tool, account.Settings{Target: connectionString(test.reached, "a2V5")})
		if err != nil {
			t.Fatal(err)
		}
		if err := a.accounts.Guard(tool, connection).Permit(account.Path{}); errors.Is(err, account.ErrRefused) != test.same {
			t.Errorf("with %s read-only, a write to %s gets %v", test.protected, test.reached, err)
		}
		_ = connection.Close()
	}
}

func TestReadOnlyFollowsALocalAccount(t *testing.T) {
	alias := t.TempDir() // It is removed after the account is closed.
	d := desk{t, newApp(t, Options{})}
	refused := func(when string) {
		t.Helper()
		if err := d.call("", "mkdb", `{"name":"x"}`); !errors.Is(err, account.ErrRefused) {
			t.Errorf("%s: %v", when, err)
		}
	}
	connect := func(target string) {
		t.Helper()
		if err := d.call("", "connect", fmt.Sprintf(`{"connectionString":%q}`, target)); err != nil {
			t.Fatal(err)
		}
	}
	d.must("connect local")
	server, err := d.Serve(local.ServeOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()

	d.must("connections add prod 'local:" + filepath.Join(d.options.ConfigDir, "local") + "' --read-only; mkdb mine")
	refused("on the person's connection, which is older than the entry")
	connect("local")
	refused("by the folder's other name")
	connect(server.URL)
	refused("through the port")

	if err := os.Link(filepath.Join(d.options.ConfigDir, "local", "account.db"), filepath.Join(alias, "account.db")); err != nil {
		t.Fatal(err)
	}
	d.must("connections remove prod; connections add prod 'local:" + alias + "' --read-only")
	connect("local")
	refused("by a name that only the disk knows to be the same")

	d.must("connections remove prod; connections add prod " + server.URL + " --read-only")
	connect("local")
	refused("behind the port")
	connect("memory")
	if err := d.call("", "mkdb", `{"name":"x"}`); err != nil {
		t.Errorf("on another account: %v", err)
	}
}

func TestALocalAccountIsOneConnection(t *testing.T) {
	d := desk{t, newApp(t, Options{})}
	d.must("connect memory; mkdb d; mkcon c /id --db d; cd d/c; mkitem {id: 'a'}")
	before := d.Shell.State(shell.Caller{}).Totals
	d.must("cd memory:/d")
	if after := d.Shell.State(shell.Caller{}).Totals; before.RequestCharge == 0 || after.RequestCharge < before.RequestCharge {
		t.Errorf("the totals went from %v to %v, as on a new connection", before, after)
	}
	for range 3 {
		d.must("ls --connection memory")
		if err := d.call("acme", "ls", `{"connection":"memory"}`); err != nil {
			t.Fatal(err)
		}
	}
	if clients := len(d.accounts.builtIn.clients); clients != 1 {
		t.Errorf("%d clients", clients)
	}
}
