package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// adminTools returns a way to call tools as a client that cannot ask the user. A call returns its reply as JSON.
func adminTools(t *testing.T, args ...string) func(tool, arguments string) (reply string, failed bool) {
	transport := &mcp.CommandTransport{Command: command(t, append(args, "--mcp-stdio")...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return func(tool, arguments string) (string, bool) {
		reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		return reply.Content[0].(*mcp.TextContent).Text, reply.IsError
	}
}

func TestAdminToolsThatNeedApproval(t *testing.T) {
	call := adminTools(t, "--connect", "memory", "--demo")
	state := func() string {
		definition, _ := call("definition", `{"subcommand":"show"}`)
		throughput, _ := call("throughput", `{"subcommand":"show"}`)
		return regexp.MustCompile(`"requestCharge":[\d.]+`).ReplaceAllString(definition+throughput, "")
	}
	before := state()
	for _, c := range [][2]string{
		{"ttl", `{"subcommand":"on"}`},
		{"ttl", `{"subcommand":"set","seconds":1}`},
		{"ttl", `{"subcommand":"off","analytical":true}`},
		{"index", `{"subcommand":"remove","paths":["/*"]}`},
		{"index", `{"subcommand":"set","mode":"none"}`},
		{"definition", `{"subcommand":"set","definition":{"defaultTtl":1}}`},
		{"throughput", `{"subcommand":"set","ru":1000,"yes":true}`},
		{"throughput", `{"subcommand":"autoscale","ru":4000,"yes":true}`},
	} {
		if reply, failed := call(c[0], c[1]); !failed || !regexp.MustCompile(`approv|confirm`).MatchString(reply) {
			t.Errorf("%s was not held for approval: %s", c, reply)
		}
	}
	if after := state(); after != before {
		t.Errorf("something changed without approval:\n%s\n%s", before, after)
	}

	for _, c := range [][2]string{
		{"ttl", `{"subcommand":"off"}`},
		{"index", `{"subcommand":"add","paths":["/a/?"]}`},
		{"bucket", `{"action":"2"}`},
		{"can-i", `{"action":"write"}`},
	} {
		if reply, failed := call(c[0], c[1]); failed {
			t.Errorf("%s needs no approval, but: %s", c, reply)
		}
	}
	if reply, failed := call("doctor", `{"arm":true,"no-update-check":true}`); !failed || !strings.Contains(reply, `"result":{"schemaVersion":1,"status":"FAIL"`) {
		t.Errorf("a failed doctor should be an error with its report: %s", reply)
	}
}

func TestAdminToolsUnderAnAllowlist(t *testing.T) {
	dir := t.TempDir()
	store := "local:" + filepath.Join(dir, "store")
	seed := `mkdb shop; cd shop; mkcon private /pk; mkcon orders /pk; cd orders; mkitem [{"id":"1","pk":"mine"},{"id":"2","pk":"theirs"},{"id":"3","pk":"theirs"}]`
	if output, err := command(t, "--connect", store, "-c", seed).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	config, _ := json.Marshal(map[string]any{
		"version":     1,
		"connections": []any{map[string]any{"name": "shop", "connectionString": store, "mcp": true}},
		"mcp": map[string]any{"rawSql": false, "containers": []any{
			map[string]any{"connection": "shop", "path": "/shop/orders", "can": []string{"read"}, "where": "c.pk = 'mine'"},
		}},
	})
	if err := os.WriteFile(filepath.Join(dir, "config.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}

	call := adminTools(t, "--config", filepath.Join(dir, "config.json"))
	const orders = `"database":"shop","container":"orders"}`
	for _, c := range [][3]string{
		{"info", `{"detailed":true}`, `"totalContainers":1,"documentCount":1,"totalSizeKb":null`},
		{"info", `{"database":"shop","detailed":true}`, `"containers":[{"id":"orders","documentCount":1,"totalSizeKb":null}]`},
		{"info", `{"detailed":true,"partitions":true,` + orders, `"documentCount":1,"dataSizeKb":null`},
		{"can-i", `{"action":"write",` + orders, `"decision":"deny"`},
		{"doctor", `{"query":true,"no-update-check":true,` + orders, `"code":"probe-not-allowed"`},
	} {
		if reply, failed := call(c[0], c[1]); failed || !strings.Contains(reply, c[2]) || strings.Contains(reply, "theirs") || strings.Contains(reply, "private") {
			t.Errorf("%s %s: want %s in %s", c[0], c[1], c[2], reply)
		}
	}
}

func TestAdminAsksBeforeChangingThroughput(t *testing.T) {
	expectAnswers(t, "mkdb d --scale manual --ru 400; throughput set 900 --db d", "900 RU/s?", `"throughput": 900`, `"cancelled": true`)
}

func TestAdminAsksBeforeItemsExpire(t *testing.T) {
	const filled = `mkdb d; mkcon c /id --db d; cd /d/c; mkitem [{id: "a"}, {id: "b"}, {id: "kept", ttl: -1}, {id: "own", ttl: 60}]; `
	expectAnswers(t, filled+"ttl set 30", "delete 3 items now", `"enabled"`, `"disabled"`)
	expectAnswers(t, filled+"ttl on", "delete 1 item now", `"no-default"`, `"disabled"`)
	expectAnswers(t, filled+"definition set {defaultTtl: 30}", "delete 3 items now", `"defaultTtl": 30`, "Nothing was changed")
	expectAnswers(t, filled+"ttl on --analytical; ttl off --analytical", "from the analytical store", `"disabled"`, "Nothing was changed")
	// Only the last of these changes needs a question.
	expectAnswers(t, filled+"rm own; ttl set 86400; ttl set 900 --yes; ttl set 1800; ttl set 600", "600 seconds after their last write, and delete 2 items",
		`Seconds": 600`, "Nothing was changed")
}

// expectAnswers runs a line on a terminal twice, to answer its question with yes and with no.
func expectAnswers(t *testing.T, line, question, afterYes, afterNo string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a pseudo-terminal")
	}
	for answer, want := range map[string]string{"y\n": afterYes, "n\n": afterNo} {
		run := command(t, "--connect", "memory", "-c", line)
		terminal, err := pty.StartWithSize(run, &pty.Winsize{Rows: 24, Cols: 200})
		if err != nil {
			t.Fatal(err)
		}
		var screen bytes.Buffer
		for !strings.Contains(screen.String(), question) {
			if _, err := io.CopyN(&screen, terminal, 1); err != nil {
				t.Fatalf("no question was asked: %s", &screen)
			}
		}
		_, _ = terminal.WriteString(answer)
		_, _ = io.Copy(&screen, terminal)
		if err := run.Wait(); err != nil || !strings.Contains(screen.String(), want) {
			t.Errorf("after %q: %v, and no %s in %s", answer, err, want, &screen)
		}
		terminal.Close()
	}
}
