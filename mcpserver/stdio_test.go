package mcpserver_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

var declaresApps = object{"extensions": object{"io.modelcontextprotocol/ui": object{"mimeTypes": []string{"text/html;profile=mcp-app"}}}}

func handshake(capabilities object) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"t","version":"1"}}}`+"\n"+
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n", mcptest.Legacy, rawjson.From(capabilities))
}

// piped writes one request and ends the input at once. It returns the response.
func (f *fixture) piped(capabilities object, method string, params object) mcptest.Envelope {
	f.t.Helper()
	var out strings.Builder
	request := rawjson.From(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	must(f.t, f.server.ServeStdio(f.t.Context(), strings.NewReader(handshake(capabilities)+string(request)+"\n"), &out))
	for line := range strings.Lines(out.String()) {
		if message := mcptest.Envelope(line); message.Raw("id") == "1" && message.Raw("method") == "" {
			return message
		}
	}
	f.t.Fatalf("no response in %s", out.String())
	return nil
}

func TestStdioAnswersWhatCameBeforeTheEndOfInput(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	contains(t, f.piped(object{}, "tools/call", object{"name": "query", "arguments": object{"query": "SELECT VALUE COUNT(1) FROM c"}}), "[250]")
	contains(t, f.piped(object{"elicitation": object{}}, "tools/call", object{"name": "rmcon", "arguments": removeSpare}), "nothing ran")
	equal(t, f.hasSpare(), true)
}

func TestStdioSendsLargeResultsWholeAloneAndInABatch(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	call := func(rows int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"ls","arguments":{"max":%[1]d}}}`, rows)
	}
	var out strings.Builder
	input := handshake(object{}) + call(100) + "\n[" + call(110) + "," + call(120) + "]\n"
	must(t, f.server.ServeStdio(t.Context(), strings.NewReader(input), &out))
	answered := 0
	for line := range strings.Lines(out.String()) {
		if !strings.HasPrefix(line, "[") {
			line = "[" + line + "]"
		}
		for response := range rawjson.Elements([]byte(line)) {
			payload := rawjson.Get(response, "result", "structuredContent")
			for block := range rawjson.Elements(rawjson.Get(response, "result", "content")) {
				answered++
				equal(t, rawjson.Text(rawjson.Get(block, "text")), string(payload))
				equal(t, fmt.Sprint(strings.Count(string(payload), `"id":`)), string(rawjson.Get(response, "id")))
			}
		}
	}
	equal(t, answered, 3)
}

const ping = `{"jsonrpc":"2.0","id":"last","method":"ping"}`

// converse returns the lines that answer some input, after the handshake's.
func (f *fixture) converse(input string) []string {
	f.t.Helper()
	var out strings.Builder
	must(f.t, f.server.ServeStdio(f.t.Context(), strings.NewReader(handshake(object{})+input), &out))
	return slices.DeleteFunc(slices.Collect(strings.Lines(out.String())), func(line string) bool { return strings.Contains(line, `"serverInfo"`) })
}

func TestStdioRefusesABadLineAndGoesOn(t *testing.T) {
	t.Parallel()
	f := start(t, setup{empty: true})
	long, deep := strings.Repeat("x", 9<<20), strings.Repeat("[", 1001)+strings.Repeat("]", 1001)
	for _, c := range []struct{ line, id, code, says string }{
		{`hello`, "null", "-32700", "one JSON message on each line"},
		{`{"jsonrpc":"2.0","id":1,"method":"ping"`, "1", "-32700", "one JSON message on each line"},
		{`{"jsonrpc":"2.0","id":2,"method":"ping"} {}`, "2", "-32700", "text follows"},
		{`{"id":"three","method":"ping"}`, `"three"`, "-32600", "JSON-RPC 2.0"},
		{`[]`, "null", "-32600", "JSON-RPC 2.0"},
		{`{"jsonrpc":"2.0","id":4,"method":"ping","params":{"a":` + deep + `}}`, "4", "-32600", "depth of 1000"},
		{`{"jsonrpc":"2.0","id":5,"method":"ping","params":{"a":"` + long + `"}}`, "5", "-32600", "over 8 MiB"},
		{`{"method":"ping","params":{"a":"` + long + `","id":0},"jsonrpc":"2.0","id":6}`, "6", "-32600", "over 8 MiB"},
		{`{"method":"ping","params":{"a":"` + long + `","id":0}}`, "null", "-32600", "over 8 MiB"},
		{`{"jsonrpc":"2.0","id":7,"result":{"a":"` + long + `"}}`, "null", "-32600", "over 8 MiB"},
	} {
		lines := f.converse(c.line + "\r\n\n\uFEFF" + ping)
		equal(t, len(lines), 2)
		refusal := mcptest.Envelope(lines[0])
		equal(t, refusal.Raw("id")+" "+refusal.Raw("error", "code"), c.id+" "+c.code)
		contains(t, refusal, c.says)
		equal(t, lines[1], `{"jsonrpc":"2.0","id":"last","result":{}}`+"\n")
	}
}

func TestStdioAnswersABatchWithItsRefusals(t *testing.T) {
	t.Parallel()
	lines := start(t, setup{empty: true}).converse(`[1,{"jsonrpc":"2.0","method":"notifications/roots/list_changed"},` + ping + `]`)
	equal(t, len(lines), 1)
	same(t, each(lines[0], "id"), "null", "last")
}

func TestStdioSendsNoResponseToACancelledCall(t *testing.T) {
	t.Parallel()
	hold, _ := holder()
	same(t, withCommands(t, hold).converse(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hold"}}`+"\n"+
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`+"\n"+ping),
		`{"jsonrpc":"2.0","id":"last","result":{}}`+"\n")
}

func TestStdioEndsWithItsContext(t *testing.T) {
	t.Parallel()
	hold, events := holder()
	f := withCommands(t, hold)
	open, keptOpen := io.Pipe()
	defer keptOpen.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-events
		cancel()
	}()
	input := handshake(object{}) + `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hold"}}` + "\n"
	must(t, f.server.ServeStdio(ctx, io.MultiReader(strings.NewReader(input), open), io.Discard))
	equal(t, <-events, "ended")
}

func TestTheAppExistsOnlyWhereItsHostCanHideIt(t *testing.T) {
	t.Parallel()
	const uri = "ui://cosmosshell/connections"
	stdio := app.Options{MCP: app.Stdio}
	f := start(t, setup{Options: stdio, empty: true})
	contains(t, f.piped(declaresApps, "tools/list", object{}), `"resourceUri":"`+uri+`"`, `"visibility":["app"]`)
	contains(t, f.piped(declaresApps, "resources/list", object{}), uri)
	page := each(f.piped(declaresApps, "resources/read", object{"uri": uri}).Raw("result", "contents"), "text")[0]
	contains(t, page, "<style>", "ui/initialize")
	lacks(t, page, " src=", " href=")

	overHTTP := mcptest.Connect(t, &mcptest.Client{URL: f.url, Era: mcptest.Modern, Capabilities: declaresApps})
	lacks(t, overHTTP.Ask("tools/list", nil), "connections_ui", "manage_connections")
	overHTTP.Fails("connections_ui_list", nil, "there is no tool")
	for f, capabilities := range map[*fixture]object{
		f: {},
		start(t, setup{Options: stdio, empty: true, config: `{"version":1,"mcp":{}}`}):     declaresApps,
		start(t, setup{Options: app.Options{MCP: app.Stdio, ReadOnly: true}, empty: true}): declaresApps,
	} {
		lacks(t, f.piped(capabilities, "tools/list", object{}), "connections_ui", "manage_connections")
		contains(t, f.piped(capabilities, "tools/call", object{"name": "connections_ui_list"}), "there is no tool")
		contains(t, f.piped(capabilities, "resources/read", object{"uri": uri}), "not found")
	}
}

func TestTheAppEditsOnlyItsOwnEntries(t *testing.T) {
	t.Parallel()
	f := start(t, setup{Options: app.Options{MCP: app.Stdio}, empty: true, config: `{"version":1,"connections":[{"name":"theirs","connectionString":"memory","mcp":true}]}`})
	call := func(action string, arguments object) string {
		return f.piped(declaresApps, "tools/call", object{"name": "connections_ui_" + action, "arguments": arguments}).Raw("result", "structuredContent")
	}
	contains(t, call("remove", object{"name": "theirs"}), `"error"`)
	contains(t, call("save", object{"name": "theirs", "endpoint": "local", "existing": true}), `"error"`)
	contains(t, call("save", object{"name": "theirs", "endpoint": "local"}), `"error"`)

	contains(t, call("save", object{"name": "mine", "endpoint": "http://127.0.0.1:1/", "signIn": "key", "key": wire.EmulatorKey}), `"saved":"mine"`)
	contains(t, call("save", object{"name": "mine", "endpoint": "http://127.0.0.1:1/", "signIn": "key", "existing": true}), `"saved":"mine"`)
	contains(t, call("save", object{"name": "mine", "endpoint": "http://127.0.0.1:2/", "signIn": "key", "existing": true}), "give the account key")
	list := call("list", nil)
	contains(t, list, `"signIn":"key","tenant":"","readOnly":true,"editable":true`)
	file, err := os.ReadFile(filepath.Join(f.config, "config.json"))
	must(t, err)
	lacks(t, list+string(file), wire.EmulatorKey)
	same(t, f.echoed())
}
