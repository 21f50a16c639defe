package mcpserver_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

func snapshot(t *testing.T, name string, got []byte) {
	t.Helper()
	if *update {
		must(t, os.WriteFile("testdata/"+name, got, 0o644))
	}
	want, err := os.ReadFile("testdata/" + name)
	must(t, err)
	if !bytes.Equal(bytes.ReplaceAll(want, []byte("\r"), nil), got) {
		t.Errorf("testdata/%s has changed; run go test ./mcpserver -run %s -update, and review the difference", name, t.Name())
	}
}

func toolsOf(client mcptest.Tester) map[string]mcptest.Envelope {
	tools := map[string]mcptest.Envelope{}
	for tool := range rawjson.Elements(rawjson.Get(client.Ask("tools/list", nil), "tools")) {
		tools[mcptest.Envelope(tool).Text("name")] = mcptest.Envelope(tool)
	}
	return tools
}

func TestToolList(t *testing.T) {
	t.Parallel()
	list := start(t, setup{empty: true}).connect(mcptest.Legacy, "").Ask("tools/list", nil)
	count := len(each(list.Raw("tools"), "name"))
	t.Logf("%d tools in %d bytes", count, len(list))
	if count > 42 || len(list) > 32_000 {
		t.Errorf("%d tools in %d bytes are more than clients take; shorten some, or make them terminal-only", count, len(list))
	}

	var text bytes.Buffer
	for tool := range rawjson.Elements([]byte(list.Raw("tools"))) {
		tool := mcptest.Envelope(tool)
		fmt.Fprintf(&text, "%s: %s\n  %s\n", tool.Text("name"), tool.Text("description"), tool.Raw("annotations"))
		for name, schema := range rawjson.Members([]byte(tool.Raw("inputSchema", "properties"))) {
			if strings.Contains(tool.Raw("inputSchema", "required"), `"`+name+`"`) {
				name += " (required)"
			}
			fmt.Fprintf(&text, "  %s: %s\n", name, schema)
		}
		text.WriteString("\n")
	}
	snapshot(t, "tools.txt", text.Bytes())
}

func TestSchemasArePortable(t *testing.T) {
	t.Parallel()
	type schema struct {
		Type       string // A list of types does not decode.
		AnyOf      []schema
		Items      *schema
		Properties map[string]schema
		Required   []string
	}
	var check func(where string, s schema)
	check = func(where string, s schema) {
		if (s.Type == "") == (s.AnyOf == nil) || (s.Type == "array") != (s.Items != nil) {
			t.Errorf("%s needs one type, and items if it is an array: %+v", where, s)
		}
		for _, name := range s.Required {
			if _, ok := s.Properties[name]; !ok {
				t.Errorf("%s requires %s without defining it", where, name)
			}
		}
		for name, property := range s.Properties {
			check(where+"."+name, property)
		}
		for _, option := range s.AnyOf {
			check(where, option)
		}
	}
	for _, config := range []string{"", fmt.Sprintf(twoTenants, false)} {
		for name, tool := range toolsOf(start(t, setup{config: config, empty: true}).connect(mcptest.Modern, acmeToken)) {
			var root schema
			must(t, json.Unmarshal([]byte(tool.Raw("inputSchema")), &root))
			if root.Type != "object" || root.Properties == nil || tool.Text("description") == "" {
				t.Errorf("%s needs a description, and an object with properties: %s", name, tool)
			}
			check(name, root)
		}
	}
}

func TestAnnotations(t *testing.T) {
	t.Parallel()
	tools := toolsOf(start(t, setup{empty: true}).connect(mcptest.Modern, ""))
	for hints, names := range map[[2]string]string{
		{"true", ""}:       "query ls print schema catalog info doctor pwd",
		{"false", "false"}: "cd connect disconnect",
		{"false", ""}:      "patch replace mkitem mkdb",
		{"false", "true"}:  "rm delete rmcon rmdb batch import export index ttl throughput",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := [2]string{tools[name].Raw("annotations", "readOnlyHint"), tools[name].Raw("annotations", "destructiveHint")}; got != hints {
				t.Errorf("%s has readOnlyHint and destructiveHint %q, want %q", name, got, hints)
			}
		}
	}
}

func TestOnlyToolsThatCanSucceedAreListed(t *testing.T) {
	t.Parallel()
	client := start(t, setup{Options: app.Options{ReadOnly: true}, empty: true}).connect(mcptest.Legacy, "")
	tools := toolsOf(client)
	for _, name := range []string{"mkitem", "rm", "rmdb", "import", "sproc", "udf", "trigger", "exit", "edit", "find"} {
		if tools[name] != nil {
			t.Errorf("%s is listed", name)
		}
	}
	equal(t, tools["index"].Raw("inputSchema", "properties", "subcommand", "enum"), `["show"]`)
	equal(t, tools["index"].Raw("annotations", "readOnlyHint"), "true")
	client.Fails("mkdb", object{"name": "x"}, "read-only")
}

func TestInstructions(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{"": "Prefer query", fmt.Sprintf(twoTenants, false): "structured filter", fmt.Sprintf(twoTenants, true): "Prefer query"} {
		text := start(t, setup{config: config, empty: true}).connect(mcptest.Modern, acmeToken).Ask("server/discover", nil).Text("instructions")
		contains(t, text, want, "catalog")
		if len(text) > 2000 {
			t.Errorf("the instructions take %d bytes", len(text))
		}
	}
}

func TestBadCallsAreToolErrors(t *testing.T) {
	inBothEras(t, setup{}, func(t *testing.T, f *fixture, client mcptest.Tester) {
		for _, bad := range []struct {
			tool      string
			arguments any
			want      string
		}{
			{"qeury", nil, `did you mean "query"`},
			{"sproc", object{"subcommand": "list"}, "not available over MCP"},
			{"udf", nil, "not available over MCP"},
			{"trigger", nil, "not available over MCP"},
			{"exit", nil, "not available over MCP"},
			{"query", nil, `needs the argument "query"`},
			{"query", object{"query": "SELECT 1", "limit": 5}, "it takes: query, max"},
			{"query", object{"query": "SELECT 1", "max": "hunter2"}, "whole number"},
			{"query", []int{1}, "must be a JSON object"},
			{"query", object{"query": "SELECT 1", "continuation": nil}, "cannot be null"},
			{"mkcon", object{"name": "x", "unique_key": "/a"}, `without "partition_key"`},
		} {
			lacks(t, client.Fails(bad.tool, bad.arguments, bad.want), "hunter2", "continuationToken", "requestCharge")
		}
		for _, stateful := range []string{"begin", "add", "execute", "exec", "commit", "cancel", "abort", "status", "show"} {
			client.Fails("batch", object{"subcommand": stateful}, "not available over MCP")
		}
		same(t, f.echoed())
	})
}

func TestErrorsNameTheChoices(t *testing.T) {
	t.Parallel()
	client := start(t, setup{}).connect(mcptest.Modern, "")
	client.Fails("query", object{"query": "SELECT * FROM c", "container": "order"}, "orders, spare")
	client.Fails("ls", object{"database": "shoop"}, "databases: shop")
	client.Fails("print", object{"id": "o001", "key": "wrong"}, "/pk")
}

func TestPayloadsAndKeysAreValuesOrStrings(t *testing.T) {
	t.Parallel()
	client := start(t, setup{}).connect(mcptest.Modern, "")
	client.Do("mkitem", object{"data": object{"id": "a", "pk": 7}})
	client.Do("mkitem", object{"data": `{"id":"b","pk":"7"}`})
	client.Do("mkitem", object{"data": []object{{"id": "c", "pk": nil}, {"id": "d", "pk": true}}})
	for id, keys := range map[string][]any{"a": {7, "7"}, "b": {[]string{"7"}, `"7"`}, "c": {nil, "null"}, "d": {true}} {
		for _, key := range keys {
			equal(t, client.Do("print", object{"id": id, "key": key}).Text("result", "id"), id)
		}
	}
}

func TestAStringThatLooksLikeANumberGoesByWhatIsStored(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	client := f.connect(mcptest.Modern, "")
	client.Do("mkitem", object{"data": []object{{"id": "s", "pk": "42", "zip": "90210", "n": 1, "tags": []string{"x"}}, {"id": "n", "pk": 43}}})
	for key, want := range map[string]string{"42": `["s"]`, "43": `["n"]`} {
		equal(t, client.Do("query", object{"query": "SELECT VALUE c.id FROM c", "partition-key": key}).Raw("result", "values"), want)
	}
	contains(t, client.Do("query", object{"query": "SELECT VALUE COUNT(1) FROM c", "partition-key": 42}).Raw("warnings"), `write [\"42\"]`)
	client.Fails("print", object{"id": "s", "key": 42}, `write ["42"]`)

	for _, path := range []string{"/zip", "/n", "/tags/-"} {
		equal(t, client.Do("patch", object{"op": "add", "id": "s", "pk": "42", "path": path, "value": "1.10"}).Raw("warnings"), "")
	}
	contains(t, client.Do("patch", object{"op": "set", "id": "s", "pk": "42", "path": "/new", "value": "7"}).Raw("warnings"), "is taken for 7")
	contains(t, client.Do("print", object{"id": "s", "key": "42"}).Raw("result"), `"zip":"1.10"`, `"n":1.10`, `"tags":["x","1.10"]`, `"new":7`)
	contains(t, strings.Join(f.echoed(), "\n"), `patch add s '"42"' /zip '"1.10"'`)

	client.Do("mkitem", object{"data": object{"id": "twin", "pk": 42}})
	client.Answer = always(`{"action":"accept","content":{"confirm":true}}`)
	for _, id := range []string{"twin", "s"} {
		equal(t, client.Do("rm", object{"pattern": id, "key": "id", "partition-key": "42"}).Raw("result", "count"), "1")
	}
}

func TestFieldsReachIntoArrays(t *testing.T) {
	t.Parallel()
	client := start(t, setup{}).connect(mcptest.Modern, "")
	const query = `SELECT VALUE {id: "a", lines: [{price: 1}, {}, {price: 2}], other: 3}`
	for _, fields := range []any{[]string{"id", "lines[].price"}, `["id","lines[].price"]`} {
		equal(t, client.Do("query", object{"query": query, "fields": fields}).Raw("result", "values"), `[{"id":"a","lines[].price":[1,2]}]`)
	}
}

func TestFiltersWarnOfFieldsThatNoItemHas(t *testing.T) {
	t.Parallel()
	client := start(t, setup{config: fmt.Sprintf(twoTenants, false)}).connect(mcptest.Modern, acmeToken)
	client.Do("cd", object{"item": "/shop/orders"})
	for _, test := range []struct{ tool, arguments, missing string }{
		{"find", `{"order-by":"c.n"}`, "c.n"},
		{"find", `{"order-by":"n","filter":{"field":"n","op":"gt","value":1e9}}`, ""},
		{"count", `{"filter":{"field":"N","op":"ne","value":1}}`, "N"},
		{"count", `{"filter":{"or":[{"field":"n","op":"gt","value":1},{"field":"lines[].n","op":"eq","value":1}]}}`, "lines[].n"},
		{"count", `{"filter":{"field":"new","op":"exists","value":false}}`, ""},
		{"aggregate", `{"function":"count","filter":{"field":"PK","op":"eq","value":"p1"}}`, "PK"},
	} {
		warnings := client.Do(test.tool, json.RawMessage(test.arguments)).Raw("warnings")
		if test.missing == "" {
			equal(t, warnings, "")
		} else {
			contains(t, warnings, "a sample of 20 items has no "+test.missing+";")
		}
	}
	contains(t, client.Do("aggregate", object{"function": "count", "group-by": "id", "max": 1000}).Raw("warnings"), "at most 100 rows in a reply")
}

func TestCallsShareThePromptAndAreEchoed(t *testing.T) {
	inBothEras(t, setup{}, func(t *testing.T, f *fixture, client mcptest.Tester) {
		query := object{"query": "SELECT * FROM c", "fields": "id"}
		query["continuation"] = client.Do("query", query).Text("continuationToken")
		client.Do("query", query)
		equal(t, client.Do("cd", object{"item": "../spare"}).Text("currentLocation"), "/shop/spare")
		contains(t, f.prompt("pwd; cd /shop"), "/shop/spare")
		equal(t, client.Do("pwd", nil).Text("currentLocation"), "/shop")
		equal(t, client.Do("disconnect", nil).Raw("currentLocation"), "null")

		paged := `query 'SELECT * FROM c'`
		same(t, f.echoed(), paged, paged, "cd ../spare", "pwd", "disconnect")
	})
}

func TestDoctorReportsInTheResult(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	client := f.connect(mcptest.Legacy, "")
	report := client.Do("doctor", object{"no-update-check": true, "who": true, "query": true, "database": "shop", "container": "spare"})
	contains(t, report.Raw("result"), `"credentialType"`, `"durationMs"`, `"requestCharge"`)
	lacks(t, report, "Doctor Who")
	equal(t, report.Text("currentLocation"), "/shop/orders")

	failed := client.Fails("doctor", object{"no-update-check": true, "database": "missing"}, "")
	if !slices.Contains(each(failed.Raw("result", "checks"), "status"), "FAIL") {
		t.Errorf("a failed run lacks its report: %s", failed)
	}
}
