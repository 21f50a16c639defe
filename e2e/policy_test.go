package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/commands"
)

// operator is someone who keeps one config folder and one working folder between runs.
type operator struct {
	*testing.T
	home, dir string
}

func newOperator(t *testing.T) operator { return operator{t, t.TempDir(), t.TempDir()} }

func (o operator) command(args ...string) *exec.Cmd {
	run := command(o, args...)
	run.Dir, run.Env = o.dir, isolated(o.home)
	return run
}

func (o operator) run(script string, args ...string) string {
	o.Helper()
	output, err := o.command(append(args, "-c", script)...).CombinedOutput()
	if err != nil {
		o.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// serveMCP starts a server with the given members in its config file, and returns its URL.
func (o operator) serveMCP(members string, args ...string) string {
	o.Helper()
	file := filepath.Join(o.TempDir(), "config.json")
	if err := os.WriteFile(file, []byte(`{"version":1,`+members+`}`), 0o600); err != nil {
		o.Fatal(err)
	}
	return serve(o, o.command(append([]string{"--mcp", "0", "--config", file}, args...)...))
}

func approving(t *testing.T, url, token string) mcptest.Tester {
	return mcptest.Connect(t, &mcptest.Client{URL: url, Era: mcptest.Modern, Token: token, Answer: func(json.RawMessage) string { return mcptest.Yes }})
}

const (
	acmeToken  = "acme-0123456789abcdef"
	otherToken = "other-0123456789abcdef"
	tenants    = `"mcp":{"allowWrites":true,"maxPageSize":2,"containers":[
		{"path":"/shop/plain"},
		{"path":"/shop/orders","can":["read","create","update","delete"],"where":"c.SECRETowner = @tenant OR c.tenant = @tenant","hide":["/card"]}],
		"callers":[{"name":"acme","token":"` + acmeToken + `","params":{"tenant":"acme"}},{"name":"other","token":"` + otherToken + `","params":{"tenant":"other"}}]}`
)

// stock fills the local account. All that acme may not know of has the word SECRET, and depends on the variant.
func (o operator) stock(variant int) {
	o.run(fmt.Sprintf(`mkdb shop; mkdb SECRET%[1]d; mkcon SECRET%[1]d /pk --db shop; mkcon orders /pk --db shop; cd shop/orders
		for $n in [%[2]s] { mkitem {"id": $"SECRET$n", "pk": "p", "tenant": "other", "total": $n, "SECRET%[1]d": 1} }
		for $id in ["a", "b", "c"] { mkitem {"id": $id, "pk": "p", "tenant": "acme", "total": 5, "card": "SECRET%[1]d"} }
		insight set SECRET%[1]d; mkcon plain /pk; insight set SECRET%[1]d --container plain`, variant, strings.Repeat("1", variant)+",2,3"[:2*variant]), "--connect", "local")
}

// plausibleCalls returns arguments for each of a command's subcommands and switches that would do harm if they got through.
func plausibleCalls(declared shell.Command) (calls []mcptest.Object) {
	values := mcptest.Object{
		"id": "a", "key": "p", "pk": "p", "path": "/total", "value": "7", "pattern": "a", "field": "total", "note": "mine",
		"query": "SELECT * FROM c", "name": "orders", "file": "out.json", "source": "/shop/orders", "destination": "/shop/copy",
		"data": `{"id":"a","pk":"p","tenant":"acme"}`, "seconds": 60, "ru": 4000, "partition_key": "/pk", "action": "write", "expression": ".",
	}
	base := mcptest.Object{}
	if declared.Target >= shell.DatabaseLevel {
		base["database"] = "shop"
	}
	if declared.Target >= shell.ContainerLevel {
		base["container"] = "orders"
	}
	for _, arg := range declared.Args {
		if value, known := values[arg.Name]; known {
			base[arg.Name] = value
		} else if len(arg.Choices) > 0 {
			base[arg.Name] = arg.Choices[0].Name
		}
	}
	calls = append(calls, base)
	with := func(name string, value any) {
		calls = append(calls, maps.Clone(base))
		calls[len(calls)-1][name] = value
	}
	for _, param := range slices.Concat(declared.Args, declared.Options) {
		for _, choice := range param.Choices {
			with(param.NameForTools(), choice.Name)
		}
		if param.Kind == shell.Bool {
			with(param.NameForTools(), true)
		}
	}
	// doctor must stay on loopback, and how far a run gets after its first failure is a matter of timing.
	for _, option := range declared.Options {
		for _, call := range calls {
			if option.Name == "no-update-check" || option.Name == "continue-on-error" {
				call[option.Name] = true
			}
		}
	}
	return calls
}

// volatile is what may differ between two runs: charges, times, etags and tokens. A charge can also be
// absent from one, when its cached layout of a container is still fresh.
var volatile = regexp.MustCompile(`,?"(\w*[cC]harge\w*|\w*Ms|clock\w+|_ts|written|_etag|etag|continuationToken|localDirectory)":("(\\.|[^"])*"|[^,}]*)|[\d.]+ RU`)

func TestNoCommandTellsOrTouchesWhatAnAllowlistHides(t *testing.T) {
	t.Parallel()
	const dump = `ls; ls --db shop; cd shop/orders; definition show; throughput show; query "SELECT * FROM c WHERE c.tenant = 'other'"`
	var clients []mcptest.Tester
	for variant := 1; variant <= 2; variant++ {
		o := newOperator(t)
		o.stock(variant)
		before := o.run(dump, "--connect", "local")
		defer func() {
			if after := o.run(dump, "--connect", "local"); after != before {
				t.Errorf("what acme cannot see went from %s\nto %s", before, after)
			}
		}()
		clients = append(clients, approving(t, o.serveMCP(tenants, "--connect", "local", "--mcp-root", o.dir), acmeToken))
	}
	agree := func(what string, ask func(mcptest.Tester) mcptest.Envelope) {
		first, second := volatile.ReplaceAll(ask(clients[0]), nil), volatile.ReplaceAll(ask(clients[1]), nil)
		if what != "version" && string(first) != string(second) || strings.Contains(string(first), "SECRET") {
			t.Errorf("%s\n  one: %s\nother: %s", what, first, second)
		}
	}
	for _, declared := range commands.All(&commands.Services{}) {
		for _, arguments := range plausibleCalls(declared) {
			agree(declared.Name, func(c mcptest.Tester) mcptest.Envelope {
				c.Do("mkitem", mcptest.Object{"database": "shop", "container": "orders", "force": true, "data": `{"id":"a","pk":"p","tenant":"acme"}`})
				return c.Try(declared.Name, arguments)
			})
		}
	}
	for _, uri := range []string{"cosmos://catalog", "cosmos://stats", "cosmos://shell/current-location"} {
		agree(uri, func(c mcptest.Tester) mcptest.Envelope { return c.Read(uri) })
	}
}

func TestNoCommandWritesUnderReadOnly(t *testing.T) {
	t.Parallel()
	const dump = `ls; ls --db demo; for $name in ["orders", "customers", "products"] { cd $"/demo/$name"; definition show; throughput show; sproc list; udf list; trigger list
		query "SELECT COUNT(1) AS n, MAX(c._ts) AS t, MAX(c._etag) AS e, MIN(c._etag) AS f, SUM(LENGTH(ToString(c))) AS s FROM c" }; insight list`
	o := newOperator(t)
	before := o.run(dump, "--demo")
	for _, declared := range commands.All(&commands.Services{}) {
		for _, example := range declared.Examples {
			if example.Requires == "" && declared.Name != "doctor" && (!testing.Short() || declared.Effect >= shell.Writes) {
				_ = o.command("--demo", "--read-only", "-c", example.Line).Run() // The dump tells what matters.
			}
		}
	}
	if after := o.run(dump, "--demo"); after != before {
		t.Errorf("the account went from %s\nto %s", before, after)
	}

	client := approving(t, serve(t, o.command("--demo", "--read-only", "--mcp", "0")), "")
	if tools := string(client.Ask("tools/list", nil)); strings.Contains(tools, `"name":"rmdb"`) || !strings.Contains(tools, `"name":"query"`) {
		t.Errorf("the tools are %s", tools)
	}
	client.Fails("ttl", mcptest.Object{"subcommand": "on"}, "read-only")
}

func TestCallersAreKeptApart(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.stock(2)
	url := o.serveMCP(tenants, "--connect", "local", "--database", "SECRET2")
	acme, other := approving(t, url, acmeToken), approving(t, url, otherToken)
	if err := (&mcptest.Client{URL: url, Era: mcptest.Legacy, Token: "wrong"}).Start(t.Context()); err == nil {
		t.Error("a wrong token was let in")
	}

	acme.Do("cd", mcptest.Object{"item": "/shop/orders"})
	if location := other.Do("pwd", nil).Text("currentLocation"); location != "/" {
		t.Errorf("the other caller is at %s", location)
	}
	query := mcptest.Object{"database": "shop", "container": "orders", "query": "SELECT VALUE c.tenant FROM c", "max": 50}
	page := acme.Do("query", query)
	if page.Raw("result", "values") != `["acme","acme"]` || other.Do("query", query).Raw("result", "values") != `["other","other"]` {
		t.Errorf("with maxPageSize 2, acme got %s", page)
	}
	query["continuation"] = page.Text("continuationToken")
	other.Fails("query", query, "another query, container or caller")
	if last := acme.Do("query", query); last.Raw("continuationToken") != "null" || len(last.Rows()) != 1 {
		t.Errorf("the last page is %s", last)
	}
}

func TestWithoutSQLOnlyFiltersRead(t *testing.T) {
	t.Parallel()
	client := approving(t, newOperator(t).serveMCP(`"mcp":{"rawSql":false,"containers":[{"path":"/demo/orders","fields":["/status"]}]}`, "--connect", "memory", "--demo"), "")
	client.Fails("query", mcptest.Object{"query": "SELECT * FROM c"}, "not available")
	client.Fails("ls", nil, "takes no SQL")
	client.Fails("count", mcptest.Object{"filter": mcptest.Object{"field": "total", "op": "gt", "value": 1}}, "not available to this caller")
	if groups := client.Do("aggregate", mcptest.Object{"function": "count", "group-by": []string{"status"}}); len(groups.Rows()) != 4 {
		t.Errorf("got %s", groups)
	}
	if item := client.Do("find", mcptest.Object{"max": 1}).Rows()[0]; item.Raw("status") == "" || item.Raw("total") != "" {
		t.Errorf("got %s", item)
	}
}

func TestHidingTTLKeepsAnUpdateFromDeleting(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run(`mkdb d; mkcon c /id --db d; cd /d/c; ttl on; mkitem {id: "a"}`, "--connect", "local")
	const config = `"mcp":{"allowWrites":true,"containers":[{"path":"/d/c","can":["read","update"],"hide":["/ttl"]}]}`
	client := approving(t, o.serveMCP(config, "--connect", "local", "--database", "d", "--container", "c"), "")
	client.Fails("patch", mcptest.Object{"op": "set", "id": "a", "pk": "a", "path": "/ttl", "value": 1}, "cannot patch")
	client.Fails("replace", mcptest.Object{"data": mcptest.Object{"id": "a", "ttl": 1}}, "/ttl")
}

func TestBudgets(t *testing.T) {
	t.Parallel()
	client := approving(t, newOperator(t).serveMCP(`"mcp":{"adHocConnections":true,"maxPageSize":5000,"ruTotal":400}`, "--connect", "memory", "--demo", "--mcp-ru-limit", "20"), "")
	query := mcptest.Object{"database": "demo", "container": "orders", "query": "SELECT VALUE c.id FROM c", "max": 5000}
	seen, stops := map[string]bool{}, 0
	for more := true; more; {
		page := client.Try("query", query)
		for _, id := range page.Rows() {
			seen[string(id)] = true
		}
		if strings.Contains(page.Text("error"), "for one call") {
			stops++
		}
		query["continuation"], more = page.Text("continuationToken"), page.Raw("continuationToken") != "null" && page.Raw("continuationToken") != "" && stops < 100
	}
	if len(seen) != 3000 || stops == 0 {
		t.Errorf("read %d of 3000 ids over %d budget stops", len(seen), stops)
	}

	delete(query, "continuation")
	for range 100 {
		client.Try("query", query)
	}
	client.Try("connect", mcptest.Object{"connectionString": "memory"})
	client.Fails("query", query, "until the server restarts")
}

func TestASortWithManyTiesGetsOnWithinABudget(t *testing.T) {
	t.Parallel()
	client := approving(t, newOperator(t).serveMCP(`"mcp":{}`, "--connect", "memory", "--demo", "--mcp-ru-limit", "20"), "")
	query := mcptest.Object{"query": "SELECT VALUE c.id FROM c ORDER BY c.status"}
	seen, rows := map[string]bool{}, 0
	for token := ""; ; query["continuation"] = token {
		page := client.Try("query", query)
		for _, id := range page.Rows() {
			seen[string(id)] = true
			rows++
		}
		if page.Raw("continuationToken") == "null" {
			break
		} else if page.Text("continuationToken") == token {
			t.Fatalf("stalled after %d rows: %s", rows, page)
		}
		token = page.Text("continuationToken")
	}
	if len(seen) != 3000 || rows != 3000 {
		t.Errorf("read %d rows with %d of 3000 ids", rows, len(seen))
	}
}

func TestStatsOutlastTheBudget(t *testing.T) {
	t.Parallel()
	client := approving(t, newOperator(t).serveMCP(`"mcp":{"ruTotal":1}`, "--connect", "memory", "--demo"), "")
	client.Try("query", mcptest.Object{"query": "SELECT * FROM c"})
	if stats := client.Read("cosmos://stats"); stats.Raw("calls", "count") != "1" || !strings.Contains(stats.Text("error"), "budget") {
		t.Errorf("got %s", stats)
	}
}

func TestWhichConnectionsMCPCallersGet(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run("mkdb first; connect local:second; mkdb second; connect local:private; mkdb private", "--connect", "local")
	const (
		private = `{"name":"private","connectionString":"local:private"}`
		first   = `{"name":"first","connectionString":"local","mcp":true}`
		second  = `{"name":"second","connectionString":"local:second","mcp":true}`
	)

	none := approving(t, o.serveMCP(`"connections":[`+private+`]`, "--connect", "private", "--database", "private"), "")
	if reply := none.Fails("ls", nil, "not connected"); reply.Raw("currentLocation") != "null" {
		t.Errorf("got %s", reply)
	}
	none.Fails("ls", mcptest.Object{"connection": "private"}, "no connection")
	none.Fails("connect", mcptest.Object{"connectionString": "private"}, "not an account")

	one := approving(t, o.serveMCP(`"connections":[`+private+`,`+first+`]`, "--connect", "private"), "")
	if reply := one.Do("ls", nil); reply.Raw("result", "values") != `["first"]` || reply.Text("currentLocation") != "/" {
		t.Errorf("got %s", reply)
	}
	if reply := one.Do("connect", nil); reply.Raw("result", "connected") != "true" {
		t.Errorf("got %s", reply)
	}

	two := approving(t, o.serveMCP(`"connections":[`+private+`,`+first+`,`+second+`],"mcp":{}`), "")
	two.Fails("ls", nil, "first, second")
	two.Fails("connections", mcptest.Object{"subcommand": "remove"}, "only the user")
	two.Fails("connect", mcptest.Object{"connectionString": "memory"}, "not available")
	two.Fails("cd", mcptest.Object{"item": "local:/"}, "no connection")
	two.Fails("mkdb", mcptest.Object{"name": "x", "connection": "first"}, "read-only")
	if list, names := two.Do("connections", nil), two.Do("ls", mcptest.Object{"connection": "second"}); len(list.Rows()) != 2 || names.Raw("result", "values") != `["second"]` {
		t.Errorf("got %s and %s", list, names)
	}

	adHoc := approving(t, o.serveMCP(`"mcp":{"adHocConnections":true,"allowWrites":true}`), "")
	if reply := adHoc.Fails("connect", mcptest.Object{"connectionString": "http://127.0.0.1:1/"}, "cannot connect"); strings.Contains(string(reply), "refused") {
		t.Errorf("the failure describes the network: %s", reply)
	}
	adHoc.Do("connect", mcptest.Object{"connectionString": "memory"})
	adHoc.Fails("mkdb", mcptest.Object{"name": "x"}, "ad hoc connections are read-only")

	for members, want := range map[string]string{
		`"mcp":{"containers":[{"path":"/a/b","can":["read","delete"]}]}`: "allowWrites",
		`"mcp":{"containers":[{"path":"/a/b"},{"path":"a/b"}]}`:          "twice",
	} {
		file := filepath.Join(o.dir, "bad.json")
		if err := os.WriteFile(file, []byte(`{"version":1,`+members+`}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if output, err := o.command("--config", file, "-c", "version").CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s gave %s", members, output)
		}
	}
}

func TestASavedKeyIsForTheUserAndItsEndpoint(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	endpoint := serve(t, command(t, "--connect", "memory", "--serve", "0"))
	client := approving(t, serve(t, o.command("--mcp", "0")), "")
	client.Do("connect", mcptest.Object{"connectionString": "AccountEndpoint=" + endpoint + ";AccountKey=" + wire.EmulatorKey})

	line := o.run("echo (history).values[0].line")
	reference := regexp.MustCompile(`secret:\w+`).FindString(line)
	if reference == "" || strings.Contains(line, wire.EmulatorKey) {
		t.Fatalf("the history has %s", line)
	}
	o.run(line)
	client.Fails("connect", mcptest.Object{"connectionString": "AccountEndpoint=" + endpoint + ";AccountKey=" + reference}, "for the user alone")
	if output, _ := o.command("-c", strings.Replace(line, "127.0.0.1", "localhost", 1)).CombinedOutput(); !strings.Contains(string(output), "another endpoint") {
		t.Errorf("with another endpoint: %s", output)
	}
	if output, _ := o.command("--clear-history", "-c", line).CombinedOutput(); !strings.Contains(string(output), "the saved key is gone") {
		t.Errorf("after --clear-history: %s", output)
	}
}

func TestTheEmbeddingExample(t *testing.T) {
	if testing.Short() {
		t.Skip("builds another program")
	}
	t.Parallel()
	run := command(t, "-listen", "127.0.0.1:0")
	run.Path, run.Dir, run.Env = filepath.Join(t.TempDir(), filepath.Base(binary)), "..", append(run.Env, "SHOP_SECRET=open")
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", run.Path, "../examples/tenants").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	url := serve(t, run) + "mcp"
	reply := approving(t, url, "c0002:open").Do("query", mcptest.Object{"database": "demo", "container": "orders", "query": "SELECT DISTINCT VALUE c.customerId FROM c"})
	if reply.Raw("result", "values") != `["c0002"]` {
		t.Errorf("got %s", reply)
	}
	if err := (&mcptest.Client{URL: url, Token: "c0002:shut", Era: mcptest.Legacy}).Start(t.Context()); err == nil {
		t.Error("a wrong password was let in")
	}
}
