package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/mcptest"
)

// These limits refuse nothing: past them, the work stops or something is left out.

func TestExploringStopsAtItsLimits(t *testing.T) {
	t.Parallel()
	each := func(n int, body string) string { return fmt.Sprintf("for $i in (jq -n '[range(%d)]') { %s }", n, body) }
	for name, c := range map[string]struct{ setUp, line, says string }{
		"sample": {`jq -n '[range(150) | {id: tostring, pk: .}]' | mkitem`, "schema --sample 150", `"sampledDocuments": 100,`},
		"depth": {
			deep(`mkitem '{"id":"a","pk":"a","x":…}'`, `{"x":`, "}")(20), `schema | jq -c '{depth: [.fields[].path | split(".") | length] | max}'`, `{"depth":8}`,
		},
		"paths":     {times(`mkitem '{"id":"a","pk":"a",…}'`, `"p#":1`, ",")(600), "schema | jq -c '{paths: .fields | length}'", `{"paths":500}`},
		"catalog":   {each(25, `mkcon $"c$i" /pk --db d`), "cd /; catalog", "only the first 25 containers"},
		"rereading": {each(50, `mkcon $"c$i" /pk --db d`), "cd /; changes", "only 50 resources"},
		"notes":     {each(22, `insight set $"note $i"`), "insight history | jq -c '[.. | strings | select(test(\"^note \"))] | [length, first, last]'", `[20,"note 21","note 2"]`},
		"changes":   {each(205, `ttl set ($i + 1)`), "changes --max 1000 --db d --con c | jq -c '{kept: .values | length}'", `{"kept":200}`},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := capped(t, "-c", "{ "+inContainer+c.setUp+" } > set-up.txt; "+c.line).CombinedOutput()
			if err != nil || !strings.Contains(string(output), c.says) {
				t.Errorf("got %v, and no %s in %.1000s", err, c.says, output)
			}
		})
	}
}

func TestToolsStopAtTheirLimits(t *testing.T) {
	t.Parallel()
	o := newOperator(t)
	o.run(`mkdb many; for $i in (jq -n '[range(101)]') { mkcon $"c$i" /pk --db many }
		`+inContainer+`jq -n '[range(900) | {id: tostring, pk: 1, text: ("x" * 20000)}]' | mkitem`, "--connect", "local")
	for i := range 1001 {
		if err := os.WriteFile(filepath.Join(o.dir, fmt.Sprint("f", i)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Truncate(filepath.Join(o.dir, "f0"), mib+1), os.WriteFile(filepath.Join(o.dir, "f1"), []byte(long("…")(mib)), 0o600)); err != nil {
		t.Fatal(err)
	}
	var asked string
	client := mcptest.Connect(t, &mcptest.Client{URL: serve(t, o.command("--connect", "local", "--mcp", "0", "--mcp-root", o.dir)), Era: mcptest.Modern, Answer: func(question json.RawMessage) string {
		asked = mcptest.Envelope(question).Text("message")
		return mcptest.Decline
	}})
	has := func(text, want string) {
		t.Helper()
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in %.500s", want, text)
		}
	}

	client.Do("cat", mcptest.Object{"path": "f1"})
	client.Fails("cat", mcptest.Object{"path": "f0"}, "over 1 MiB")
	has(client.Do("dir", nil).Raw("warnings"), "only the first 1000")
	if failure := client.Try("cat", mcptest.Object{"path": long("…")(100 * kib)}).Text("error"); len(failure) != 16*kib+len("…") {
		t.Errorf("an error has %d bytes", len(failure))
	}
	completion := client.Ask("completion/complete", mcptest.Object{
		"ref": mcptest.Object{"type": "ref/prompt", "name": "explain-container"}, "argument": mcptest.Object{"name": "container", "value": "c"},
		"context": mcptest.Object{"arguments": mcptest.Object{"database": "many"}},
	})
	if count := strings.Count(completion.Raw("completion", "values"), `"c`); count != 100 || completion.Raw("completion", "hasMore") != "true" {
		t.Errorf("got %d completions of %s", count, completion.Raw("completion", "total"))
	}

	client.Fails("rmdb", mcptest.Object{"name": "many"}, "did not approve")
	has(asked, "101 containers and all their items")
	client.Fails("bulk", mcptest.Object{"subcommand": "delete", "where": "LENGTH(c.text) > 0", "database": "d", "container": "c"}, "did not approve")
	has(asked, "before counting stopped")
}
