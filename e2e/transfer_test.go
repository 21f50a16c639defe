package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/localtest"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func writeLines(t *testing.T, name string, count int, patterns ...string) {
	var text strings.Builder
	for _, pattern := range patterns {
		for i := range count {
			text.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)) + "\n")
		}
	}
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}

// TestJournalsSurviveKills ends the process just after the service has applied a request, and before the reply arrives.
func TestJournalsSurviveKills(t *testing.T) {
	t.Parallel()
	way := faults.New(localtest.Memory(t))
	server := httptest.NewServer(way)
	defer server.Close()

	dir, home := t.TempDir(), t.TempDir()
	feed := "/docs"
	// run ends the process with the signal at the given request to the feed, if it gets that far.
	run := func(line string, request int, signal os.Signal) (output string, signalled bool, err error) {
		process := command(t, "--connect", "AccountEndpoint="+server.URL+";AccountKey="+wire.EmulatorKey, "-c", line)
		var said bytes.Buffer
		process.Dir, process.Env, process.Stdout, process.Stderr = dir, isolated(home), &said, &said
		started := make(chan struct{})
		var hit atomic.Bool
		way.Choose(func(r *http.Request) faults.Fault {
			if !strings.Contains(r.URL.Path, feed) {
				return nil
			}
			if request--; request != 0 {
				return nil
			}
			return faults.Applied(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
				<-started
				hit.Store(true)
				_ = process.Process.Signal(signal)
				return faults.Reset(r, next)
			})
		})
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		close(started)
		err = process.Wait()
		return said.String(), hit.Load(), err
	}

	writeLines(t, filepath.Join(dir, "items.csv"), 1500, "#,0")
	items, _ := os.ReadFile(filepath.Join(dir, "items.csv"))
	writeLines(t, filepath.Join(dir, "items.csv"), 1, "pk,n\n"+string(items))
	writeLines(t, filepath.Join(dir, "ops.jsonl"), 400, `{"op":"create","item":{"id":"#","pk":"#","n":0}}`,
		`{"op":"patch","id":"#","partitionKey":"#","operations":[{"op":"incr","path":"/n","value":1}]}`,
		`{"op":"patch","id":"#","partitionKey":"#","operations":[{"op":"incr","path":"/n","value":10}]}`)
	if output, _, err := run("mkdb d; mkcon imported /pk --db d; mkcon counted /pk --db d", 0, nil); err != nil {
		t.Fatal(output)
	}
	for _, c := range []struct{ line, container, want string }{
		{"import items.csv --id auto --types n:number --db d --con imported", "imported", `{"n":0,"items":1500}`},
		{"bulk run ops.jsonl --yes --sole-writer --db d --con counted", "counted", `{"n":11,"items":400}`},
		{"cp /d/imported /d/copied", "copied", `{"n":0,"items":1500}`},
	} {
		for attempt := 1; ; attempt++ {
			signal := os.Kill
			if attempt%3 == 0 && runtime.GOOS != "windows" {
				signal = os.Interrupt
			}
			output, signalled, err := run(c.line+" --journal "+c.container+".journal", attempt*attempt+1, signal)
			if !signalled && (err != nil || attempt < 3) {
				t.Fatalf("%s, attempt %d: %v: %s", c.line, attempt, err, output)
			} else if !signalled {
				break
			}
		}
		if got, _, _ := run(`export - -q "SELECT c.n, COUNT(1) AS items FROM c GROUP BY c.n" --db d --con `+c.container, 0, nil); got != c.want+"\n" {
			t.Errorf("%s left %s", c.line, got)
		}
	}

	// The second request for procedures creates the copy's, so its function is still to come.
	writeLines(t, filepath.Join(dir, "f.js"), 1, "function f() { return 1; }")
	if output, _, err := run("cd d/counted; sproc create p f.js; udf create f f.js", 0, nil); err != nil {
		t.Fatal(output)
	}
	const line = "cp /d/counted /d/scripted --journal scripted.journal"
	feed = "/sprocs"
	if output, signalled, _ := run(line, 2, os.Kill); !signalled {
		t.Fatal(output)
	}
	if output, _, err := run(line+"; udf list --db d --con scripted", 0, nil); err != nil || !strings.Contains(output, `"id": "f"`) {
		t.Errorf("the resumed copy gave %v: %s", err, output)
	}
}

func TestAStoppedPipeSaysThatItsRestIsUncounted(t *testing.T) {
	t.Parallel()
	process := command(t, "--connect", "memory", "-c", "mkdb d; mkcon c /id --db d; import - --db d --con c")
	process.Stdin = strings.NewReader(`{"id":"a"} {} {"id":"b"}`)
	output, err := process.CombinedOutput()
	for _, want := range []string{`"imported":1,"failed":1`, `"resultIncomplete":true`, "--continue-on-error"} {
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("got %v: %s; want %s", err, output, want)
		}
	}
}

func TestRejectsAreNotReplacedWhileTheyAreTheInput(t *testing.T) {
	t.Parallel()
	const rejects = `{"line":1,"error":"it exists","record":{"id":"a"}}` + "\n"
	process := command(t, "--connect", "memory", "-c", "mkdb d; mkcon c /id --db d; import - --db d --con c --rejects bad.jsonl")
	name := filepath.Join(process.Dir, "bad.jsonl")
	if err := os.WriteFile(name, []byte(rejects), 0o600); err != nil {
		t.Fatal(err)
	}
	input, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	process.Stdin = input
	output, _ := process.CombinedOutput()
	if left, _ := os.ReadFile(name); string(left) != rejects || !strings.Contains(string(output), "also the standard input") {
		t.Errorf("the file holds %q after: %s", left, output)
	}
}

func TestLargeArraysAreCountedLikeSmallOnes(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "items.jsonl")
	writeLines(t, name, 150, `{"id":"#"}`)
	for verb, want := range map[string][]string{
		"mkitem":         {`"created":149,"replaced":0,"failed":1`, `1 of 150 items failed, the first being item 8 (\"7\"): item \"7\" already exists`},
		"mkitem --force": {`"created": 149,`, `"replaced": 1,`},
		"replace":        {`"replaced":1,"failed":149`, `149 of 150 items failed, the first being item 1 (\"0\")`},
	} {
		line := fmt.Sprintf(`mkdb d; mkcon c /id --db d; cd d/c; mkitem {"id":"7"}; cat '%s' | jq -s . | %s`, name, verb)
		output, _ := command(t, "--connect", "memory", "-c", line).CombinedOutput()
		for _, want := range want {
			if !strings.Contains(string(output), want) {
				t.Errorf("%s gave %s; want %s", verb, output, want)
			}
		}
	}
}

// transferClient is an MCP client whose user approves everything.
type transferClient struct {
	*testing.T
	session *mcp.ClientSession

	mu    sync.Mutex
	asked string
}

func newTransferClient(t *testing.T, args ...string) *transferClient {
	c := &transferClient{T: t}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.asked = request.Params.Message
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
		},
	})
	var err error
	if c.session, err = client.Connect(t.Context(), &mcp.CommandTransport{Command: command(t, append(args, "--mcp-stdio")...)}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.session.Close() })
	return c
}

// expect calls a tool. With an empty question, the user must not be asked.
func (c *transferClient) expect(tool, arguments, question, want string) {
	c.Helper()
	reply, err := c.session.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.Fatal(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if text := reply.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) || !strings.Contains(c.asked, question) || question == "" && c.asked != "" {
		c.Errorf("%s %s asked %q and gave %s; want %q and %s", tool, arguments, c.asked, text, question, want)
	}
	c.asked = ""
}

func TestTransferToolsAskBeforeDataIsLost(t *testing.T) {
	t.Parallel()
	c := newTransferClient(t, "--connect", "memory", "--demo", "--mcp-root", t.TempDir())
	c.expect("export", `{"file":"p.jsonl","container":"products","force":true}`, "", `"exported":60`)
	c.expect("export", `{"file":"p.jsonl","container":"products"}`, "", "add --force")
	c.expect("export", `{"file":"p.jsonl","container":"products","force":true}`, "overwrites the file p.jsonl", `"exported":60`)
	c.expect("export", `{"file":"../p.jsonl"}`, "", "out of reach")
	c.expect("export", `{"file":"-"}`, "", "no standard output")
	c.expect("import", `{"file":"-"}`, "", "no standard input")
	c.expect("import", `{"file":"p.jsonl","journal":"../j"}`, "", "out of reach")
	c.expect("import", `{"file":"p.jsonl","container":"customers","rejects":"bad.jsonl","journal":"j"}`, "", `"imported":60`)
	c.expect("import", `{"file":"p.jsonl","container":"customers","rejects":"bad.jsonl"}`, "overwrites the file bad.jsonl", `"failed":60`)
	c.expect("import", `{"file":"p.jsonl","container":"products","mode":"upsert"}`, "about 60 items", `"imported":60`)
	c.expect("cp", `{"source":"/demo/products","destination":"/demo/copy"}`, "", `"copied":60`)
	c.expect("cp", `{"source":"/demo/products","destination":"/demo/copy","mode":"upsert"}`, "replaces items in the container /demo/copy", `"copied":60`)
	c.expect("cp", `{"source":"/demo/products","destination":"/demo/orders"}`, "adds items to the container /demo/orders", `"copied":60`)
	c.expect("bulk", `{"subcommand":"delete","where":"true","container":"copy","dry-run":true}`, "", `"operationCount":60`)
	c.expect("bulk", `{"subcommand":"delete","where":"true","max-items":2,"yes":true}`, "at most 2 of more than 1,000 items", `"succeeded":2`)
	c.expect("bulk", `{"subcommand":"run","data":[{"op":"create","item":{"id":"a"}},{"op":"delete","id":"a","partitionKey":{}}]}`, "2 operations (1 delete, 1 create)", `"succeeded":2`)
	c.expect("rm", `{"pattern":"p00*","key":"id","container":"copy","force":true}`, "deletes 9 items from /demo/copy", `"count":9`)
	c.expect("delete", `{"item":"container","pattern":"copy"}`, "about 51 items", `"deleted":true`)
}

func TestTransferToolsStayWithinAnAllowlist(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store := "local:" + filepath.Join(dir, "store")
	shell := func(line string) string {
		output, err := command(t, "--connect", store, "-c", line).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	writeLines(t, filepath.Join(dir, "items.jsonl"), 3, `{"id":"m#","pk":"mine","n":0,"secret":"s"}`, `{"id":"t#","pk":"theirs","n":0}`)
	shell(fmt.Sprintf("mkdb d; mkcon c /pk --db d; import '%s' --db d --con c", filepath.Join(dir, "items.jsonl")))
	client := func(rawSQL bool) *transferClient {
		config, _ := json.Marshal(map[string]any{
			"version":     1,
			"connections": []any{map[string]any{"name": "shop", "connectionString": store, "mcp": true}},
			"mcp": map[string]any{"allowWrites": true, "rawSql": rawSQL, "containers": []any{
				map[string]any{"path": "/d/c", "can": []string{"read", "create", "update", "delete"}, "where": "c.pk = 'mine'", "hide": []string{"/secret"}},
			}},
		})
		name := filepath.Join(t.TempDir(), "config.json")
		writeLines(t, name, 1, string(config))
		return newTransferClient(t, "--config", name, "--mcp-root", dir)
	}

	const here = `"database":"d","container":"c"}`
	c := client(false)
	c.expect("rm", `{"pattern":"m0","key":"id","partition-key":"mine",`+here, `the item "m0"`, `"count":1`)
	c.expect("rm", `{"pattern":"t0","key":"id","partition-key":"theirs",`+here, `the item "t0"`, `"count":0`)
	c = client(true)
	c.expect("export", `{"file":"seen.jsonl",`+here, "", `"exported":2`)
	c.expect("bulk", `{"subcommand":"patch","where":"true","operations":[{"op":"incr","path":"/n","value":1}],"backup":"before.jsonl",`+here, "patches 2 items", `"succeeded":2`)
	c.expect("import", `{"file":"items.jsonl","continue-on-error":true,`+here, "", `"imported":0,"failed":6`)
	c.expect("rm", `{"pattern":"?1","key":"id",`+here, "deletes 1 item", `"count":1`)
	for _, name := range []string{"seen.jsonl", "before.jsonl"} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || bytes.Contains(text, []byte("secret")) || bytes.Contains(text, []byte("theirs")) {
			t.Errorf("%s holds %s, %v", name, text, err)
		}
	}
	want := `["m2",1,true]` + "\n" + `["t0",0,false]` + "\n" + `["t1",0,false]` + "\n" + `["t2",0,false]` + "\n"
	if got := shell(`export - -q "SELECT VALUE [c.id, c.n, IS_DEFINED(c.secret)] FROM c ORDER BY c.id" --db d --con c`); got != want {
		t.Errorf("the container holds %s", got)
	}
}

func TestRmAsksBeforeDeletingMoreThanOneItem(t *testing.T) {
	t.Parallel()
	expectAnswers(t, `mkdb d; mkcon c /id --db d; cd d/c; mkitem [{"id":"a"},{"id":"b"},{"id":"c"}]; rm a; rm *`,
		"delete 2 items from /d/c?", `"count": 2`, `"count": 0`)
}
