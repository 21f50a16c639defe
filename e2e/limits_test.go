package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// text makes an input of size n.
type text func(n int) string

// times puts n pieces, with a separator between them, in place of the … in a frame. In a piece, # is its number.
func times(frame, piece, separator string) text {
	return func(n int) string {
		if !strings.Contains(piece, "#") {
			return strings.Replace(frame, "…", strings.Repeat(piece+separator, n-1)+piece, 1)
		}
		pieces := make([]string, n)
		for i := range pieces {
			pieces[i] = strings.ReplaceAll(piece, "#", strconv.Itoa(i))
		}
		return strings.Replace(frame, "…", strings.Join(pieces, separator), 1)
	}
}

// long puts n letters in a frame.
func long(frame string) text { return times(frame, "x", "") }

// deep puts 1 inside n pairs of brackets in a frame.
func deep(frame, opening, closing string) text {
	return func(n int) string {
		return strings.Replace(frame, "…", strings.Repeat(opening, n)+"1"+strings.Repeat(closing, n), 1)
	}
}

// number puts n itself in a frame.
func number(frame string) text {
	return func(n int) string { return strings.Replace(frame, "…", strconv.Itoa(n), 1) }
}

const (
	kib, mib = 1 << 10, 1 << 20

	itemOfText  = `{"id":"a","pk":"a","x":"…"}`
	itemOfValue = `{"id":"a","pk":"a","x":…}`
	itemsPath   = "dbs/d/colls/c/docs"
	withItem    = `mkitem '{"id":"a","pk":"a"}'; `
)

// limits follows docs/limits.md. The size inside must work, and the one past must be refused in words that hold says.
var limits = []struct {
	name         string
	inside, past int
	says         string
	door         door
}{
	{"item typed", 2*mib - kib, 20 * mib, "2 MB", piped(long("mkitem '" + itemOfText + "'"))},
	{"item imported", 2*mib - kib, 4 * mib, "2097152", saved("import %s", "a.jsonl", long(itemOfText))},
	{"item called", 2*mib - kib, 4 * mib, "2 MB", called("mkitem", "data", long(itemOfText))},
	{"item posted", 2*mib - kib, 20 * mib, "2 MB", posted(itemsPath, long(itemOfText))},
	{"id typed", 1023, 10_000, "1023 bytes", typed(long(`mkitem '{"id":"…","pk":"a"}'`))},
	{"id posted", 1023, 10_000, "1023 bytes", posted(itemsPath, long(`{"id":"…","pk":"a"}`))},
	{"key value", 2040, 20_000, "2048 bytes", typed(long(`mkitem '{"id":"a","pk":"…"}'`))},
	{"item nesting", 127, 1000, "128 levels", typed(deep("mkitem '"+itemOfValue+"'", "[", "]"))},
	{"nesting typed", 127, 100_000, "10000 levels", piped(deep("mkitem '"+itemOfValue+"'", "[", "]"))},
	{"nesting imported", 127, 100_000, "10000 levels", saved("import %s", "a.jsonl", deep(itemOfValue, "[", "]"))},
	{"nesting called", 127, 100_000, "10000 levels", called("mkitem", "data", deep(itemOfValue, "[", "]"))},
	{"nesting posted", 127, 100_000, "10000 levels", posted(itemsPath, deep(itemOfValue, "[", "]"))},
	{"nesting piped", 9999, 100_000, "10000 levels", saved("cat %s | filter length", "a.json", deep("…", "[", "]"))},
	{"batch", 100, 1000, "100 operations", piped(times(`batch run '[…]' --partition-key a`, `{"op":"create","item":{"id":"#","pk":"a"}}`, ","))},
	{"patch", 10, 100, "1 to 10", typed(times(withItem+`batch run '{"op":"patch","id":"a","operations":[…]}' --partition-key a`, `{"op":"set","path":"/p#","value":1}`, ","))},

	{"name", 255, 10_000, "255 characters", posted("dbs", long(`{"id":"…"}`))},
	{"key paths", 3, 30, "3 paths", typed(times("cd ..; mkcon e '…'", "/p#", ","))},
	{"unique keys", 10, 100, "10 unique keys", posted("dbs/d/colls", times(`{"id":"e","partitionKey":{"paths":["/pk"]},"uniqueKeyPolicy":{"uniqueKeys":[…]}}`, `{"paths":["/p#"]}`, ","))},

	{"query text", 511 * kib, mib, "524288 bytes", piped(long(`query "SELECT VALUE '…'"`))},
	{"joins", 10, 100, "10 JOINs", typed(times(`query "SELECT VALUE 1 FROM c …"`, "JOIN j# IN c.x", " "))},
	{"query nesting", 1000, 100_000, "5000 operations", called("query", "query", deep("SELECT VALUE …", "(", ")"))},
	{"query chain", 4900, 100_000, "5000 operations", piped(times(`query "SELECT VALUE … FROM c"`, "1", "+"))},
	{"group keys", 256, 10_000, "256 expressions", piped(times(`query "SELECT VALUE COUNT(1) FROM c GROUP BY …"`, "c.p#", ","))},
	{"pattern", 60 * kib, 400 * kib, "64 KiB", piped(long(withItem + `query "SELECT VALUE RegexMatch(c.id, '…') FROM c"`))},
	{"filter values", 1000, 10_000, "1000 values", piped(times(`count --filter '{"field":"id","op":"in","value":[…]}'`, "#", ","))},

	{"record", 15 * mib, 100 * mib, "16 MiB", saved("import %s", "a.jsonl.gz", times(`{"id":"a",…"pk":"a"}`, " ", ""))},
	{"cells", 100_000, 2_000_000, "300000 cells", saved("import %s", "a.csv", times("id,pk…\na,a\n", ",", ""))},
	{"row", mib, 40 * mib, "16 MiB", saved("import %s", "a.csv", long("id,pk,x\na,a,…\n"))},
	{"concurrency", 256, 1 << 30, "1 to 256", typed(number(`echo {id: "a", pk: "a"} > a.json; import a.json --concurrency …`))},

	{"script", mib, 1 << 30, "256 MiB", streamed},
	{"brackets", 120, 100_000, "128 deep", piped(deep("$a = …", "[", "]"))},
	{"blocks", 60, 100_000, "128 deep", piped(func(n int) string { return strings.Repeat("if true { ", n) + strings.Repeat("}", n) })},
	{"operators", 120, 100_000, "128 deep", piped(times("$a = …", "1", "+"))},
	{"stages", 128, 100_000, "128 stages", piped(times("…", "echo 1", " | "))},
	{"nested stages", 1, 100, "128 stages", piped(deep("…", strings.Repeat("echo 1 | ", 100)+"{ ", " }"))},
	{"tokens", mib, 20 * mib, "10000000 words", piped(times("…", ";", ""))},
	{"filter nesting", 120, 100_000, "128 deep", piped(deep("echo 1 | filter '…'", "(", ")"))},
	{"calls", 63, 1 << 30, "64 deep", typed(number("def f [n] { if $n > 0 { f ($n - 1) } }; f …"))},
	{"jq program", 255 * kib, 10 * mib, "256 KiB", piped(long(`jq -n '"…"'`))},
	{"jq input", 9999, 100_000, "10000 levels", saved("jq length %s", "a.json", deep("…", "[", "]"))},
	{"jq output", 10_000, 100_000, "10000 levels", typed(number(`jq -nc 'reduce range(…) as $i (1; [.])'`))},
	{"ftab cells", 500, 20_000, "10000000 cells", saved("cat %s | ftab", "a.json", times("[…]", `{"p#":1}`, ","))},
	{"sorted", 100_000, 10_000_001, "10000000 elements", saved("cat %s | filter 'sort_by(.) | length'", "a.json", times("[…]", "1", ","))},
	{"bins", 1000, 1 << 30, "1 to 1000", typed(number(`echo [{n: 1}, {n: 2}] | chart n --bins …`))},
	{"note", 4096, 100_000, "4096 bytes", piped(long("insight set '…'"))},

	{"MCP request", 7 * mib, 20 * mib, "8388608", called("mkitem", "data", times(`{"id":"a",…"pk":"a"}`, " ", ""))},
	{"MCP message", 7 * mib, 20 * mib, "8 MiB", sent(times(`{"jsonrpc":"2.0","id":1,…"method":"ping"}`, " ", ""))},
	{"MCP nesting", 990, 5000, "depth of 1000", sent(deep(`{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"a":…}}}`, "[", "]"))},
}

func needLargeInputs(t *testing.T) {
	if testing.Short() || raceEnabled {
		t.Skip("the inputs are large, and the race detector multiplies time and memory")
	}
}

func TestLimits(t *testing.T) {
	needLargeInputs(t)
	t.Parallel()
	for _, limit := range limits {
		t.Run(limit.name, func(t *testing.T) {
			t.Parallel()
			crosses(t, limit.door, limit.inside, limit.past, limit.says)
		})
	}
}

func crosses(t *testing.T, door door, inside, past int, says string) {
	t.Helper()
	if err := door(t, inside); err != nil {
		t.Errorf("%d was refused: %.500s", inside, err)
	}
	if refusal := fmt.Sprint(door(t, past)); !strings.Contains(refusal, says) || len(refusal) > 4*kib {
		t.Errorf("%d got %d bytes, and should get a short refusal with %q: %.500s", past, len(refusal), says, refusal)
	}
}

// What is large but within every limit must stay within the caps too.
func TestLimitsLeaveRoom(t *testing.T) {
	needLargeInputs(t)
	t.Parallel()
	wideItem := times(`{"id":"a","pk":"a",…}`, `"p#":1`, ",")
	for name, door := range map[string]door{
		"wide item": saved("import %s; schema; ls --format table; ls --format csv; ls --format toon; ls | ftab; export a.csv", "a.json", wideItem),
		"wide CSV": saved("import %s", "a.csv", func(n int) string {
			return times("id,pk,…\n", "p#", ",")(n) + times("a,a,…\n", "1", ",")(n)
		}),
		"wide literal": piped(times("$a = {…}", "p#: 1", ",")),
		"huge options": typed(number(withItem + `$n = … ** 3; ls --max $n; query "SELECT * FROM c ORDER BY c.id" --max $n; schema --sample $n`)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := door(t, 100_000); err != nil {
				t.Errorf("%.500s", err)
			}
		})
	}
}
