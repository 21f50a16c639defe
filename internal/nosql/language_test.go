package nosql_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

var people = slices.Collect(rawjson.Elements([]byte(`[
	{"id":"a","k":"x","n":1.50,"name":"Ann","tags":["red","blue"],"home":{"city":"Oslo"},"v":[1,0],"bio":"She bakes red apples","_rid":"r1"},
	{"id":"b","k":"x","n":3,"name":"B\u006fb","tags":[],"home":{"city":"Rome"},"v":[0,2],"bio":"Baking apples and more apples","_rid":"r2"},
	{"id":"c","k":"y","n":null,"name":"100%","tags":["red"],"v":[3,3],"bio":"Cycling","_rid":"r3"},
	{ "id" : "d", "k" : "z", "n" : "3", "_rid" : "r4" }]`)))

var errBroken = errors.New("broken")

func testOptions() nosql.Options {
	return nosql.Options{
		Parameters: map[string]json.RawMessage{"@two": []byte("2"), "@ids": []byte(`["d", "a"]`), "@field": []byte(`"name"`)},
		Container: nosql.ParseContainer([]byte(`{"partitionKey":{"paths":["/k","/home/city"],"kind":"MultiHash"},
			"computedProperties":[{"name":"low","query":"SELECT VALUE LOWER(p.name) FROM p"}],
			"vectorEmbeddingPolicy":{"vectorEmbeddings":[{"path":"/v","distanceFunction":"euclidean"}]}}`)),
		UDF: func(name string) (nosql.UDF, bool) {
			return func(_ context.Context, args []value.Value) (value.Value, error) {
				if name == "broken" {
					return value.Undefined, errBroken
				}
				return value.Array(args...), nil
			}, name != "missing"
		},
	}
}

func mustCompile(t testing.TB, query string) *nosql.Program {
	t.Helper()
	program, err := nosql.Compile(query, testOptions())
	if err != nil {
		t.Fatalf("%.200s: %v", query, err)
	}
	return program
}

func TestQueries(t *testing.T) {
	for _, test := range [][2]string{
		{`SELECT c.n, c.name FROM c WHERE c.k = "x"`, `[{"n":1.50,"name":"Ann"},{"n":3,"name":"B\u006fb"}]`},
		{`select value c.id /* which */ from c where c.name = 'Bob' -- escaped when stored`, `["b"]`},
		{`SELECT VALUE c.id FROM c WHERE c.n != null`, `["a","b","d"]`},
		{`SELECT VALUE c.id FROM c WHERE c.n != 3`, `["a","c"]`},
		{`SELECT VALUE c.id FROM c WHERE c.n NOT IN (3, 4)`, `["a","c"]`},
		{`SELECT VALUE c.id FROM c WHERE c.n IN (c.id, "3", 1.5)`, `["a","d"]`},
		{`SELECT VALUE c.id FROM c WHERE c.n NOT BETWEEN 1 AND @two`, `["b"]`},
		{`SELECT VALUE c.id FROM c WHERE c.n = @unset`, `[]`},
		{`SELECT VALUE c.id FROM c WHERE ARRAY_CONTAINS(@ids, c.id)`, `["a","d"]`},
		{`SELECT VALUE c.id FROM c WHERE c.name LIKE "%!%" ESCAPE "!"`, `["c"]`},
		{`SELECT VALUE c.home.city ?? c.n ?? "none" FROM c`, `["Oslo","Rome",null,"3"]`},
		{`SELECT VALUE c.id || "-" || c.n FROM c`, `["d-3"]`},
		{`SELECT TOP @two VALUE c[@field] FROM c ORDER BY c.name`, `["100%","Ann"]`},
		{`SELECT VALUE c.id FROM c ORDER BY c.n DESC`, `["d","b","a","c"]`},
		{`SELECT VALUE c.id FROM c ORDER BY c.k, c.id DESC OFFSET 1 LIMIT 2`, `["a","c"]`},
		{`SELECT VALUE c.id FROM c ORDER BY c.tags[0] DESC, c.id`, `["a","c","b","d"]`},
		{`SELECT DISTINCT TOP 2 VALUE c.k FROM c ORDER BY c.k`, `["x","y"]`},
		{`SELECT city FROM c.home.city`, `[{"city":"Oslo"},{"city":"Rome"}]`},
		{`SELECT * FROM t IN c.tags`, `["red","blue","red"]`},
		{`SELECT VALUE a || b FROM c JOIN a IN c.tags JOIN b IN c.tags WHERE c.id = "a"`, `["redred","redblue","bluered","blueblue"]`},
		{`SELECT VALUE p.town FROM (SELECT c.home.city AS town FROM c) p ORDER BY p.town DESC`, `["Rome","Oslo"]`},
		{`SELECT VALUE COUNT(1) FROM (SELECT DISTINCT VALUE c.k FROM c)`, `[3]`},
		{`SELECT VALUE g.k FROM (SELECT c.k, COUNT(1) AS n FROM c GROUP BY c.k) g WHERE g.n = 1`, `["y","z"]`},
		{`SELECT t, COUNT(1), MAKELIST(c.id) AS ids FROM c JOIN t IN c.tags GROUP BY t`, `[{"t":"red","$1":2,"ids":["a","c"]},{"t":"blue","$1":1,"ids":["a"]}]`},
		{`SELECT c["home"].city, COUNTIF(c.n = 3) AS n FROM c GROUP BY c.home`, `[{"city":"Oslo","n":0},{"city":"Rome","n":1},{"n":0}]`},
		{`SELECT COUNT(1) AS n, SUM(c.n) AS s, AVG(c.n) AS a, MAX(c.n) AS m FROM c WHERE false`, `[{"n":0,"s":0}]`},
		{`SELECT VALUE (SELECT VALUE COUNT(1) FROM t IN c.tags) FROM c`, `[2,0,1,0]`},
		{`SELECT VALUE c.id FROM c WHERE NOT EXISTS(SELECT 1 FROM t IN c.tags WHERE t = "red")`, `["b","d"]`},
		{`SELECT TOP 1 VALUE [FIRST(SELECT * FROM t IN c.tags), LAST(SELECT * FROM t IN c.tags), ALL(SELECT VALUE t > "c" FROM t IN c.tags)] FROM c`, `[["red","blue",false]]`},
		{`SELECT TOP 1 VALUE udf.list(c.id, c.nothing, udf.list(1)) FROM c`, `[["a",[1]]]`},
		{`SELECT VALUE c.low FROM c WHERE c.low > "a" ORDER BY c.low DESC`, `["bob","ann"]`},
		{`SELECT VALUE VectorDistance([0.1, 0.3], [0.3, -0.1])`, `[0]`},
		{`SELECT VALUE c.id FROM c ORDER BY VectorDistance(c.v, [0, 3])`, `["b","c","a"]`},
		{`SELECT VALUE c.id FROM c ORDER BY VectorDistance(c.v, [0, 3], true, {distanceFunction: "DotProduct"})`, `["c","b","a"]`},
		{`SELECT TOP 2 VALUE c.id FROM c ORDER BY RANK FullTextScore(c.bio, "apple")`, `["b","a"]`},
		{`SELECT TOP 1 VALUE c.id FROM c ORDER BY RANK RRF(FullTextScore(c.bio, "apple"), VectorDistance(c.v, [3, 3]), [1, 9])`, `["c"]`},
		{`SELECT VALUE x FROM c JOIN (SELECT VALUE udf.broken(c)) x WHERE c.nothing = 1 AND x`, `[]`},
		{`SELECT VALUE c.id FROM c WHERE c.nothing = 1 AND udf.broken(c)`, `[]`},
		{`SELECT VALUE 1 / 0`, `[]`},
	} {
		if got, err := run(t.Context(), mustCompile(t, test[0]), people); err != nil || got.String() != test[1] {
			t.Errorf("%s\ngot  %v, %v\nwant %s", test[0], got, err, test[1])
		}
	}
}

func TestFaults(t *testing.T) {
	for _, test := range []struct{ query, code, at, message string }{
		{`SELECT * FORM c`, "SC1001", "FORM", "Did you mean 'FROM'?"},
		{`SELECT * FROM c WHER c.id = 1`, "SC1001", "c", "Did you mean 'WHERE'?"},
		{`SELECT c.value FROM c`, "SC1001", "value", `["value"]`},
		{`SELECT * FROM c LIMIT 5`, "SC1001", "LIMIT", "TOP"},
		{`SELECT COUNT(*) FROM c`, "SC1001", "*", "COUNT(1)"},
		{`SELECT COUNT(DISTINCT c.a) FROM c`, "SC1001", "DISTINCT", "SELECT DISTINCT VALUE"},
		{`SELECT c.* FROM c`, "SC1001", "*", "SELECT *"},
		{`SELECT * FROM c WHERE c.a == 1`, "SC1001", "=", "single"},
		{`SELECT * FROM c WHERE c.a is null`, "SC1001", "is", "IS_NULL(x)"},
		{`SELECT c.a FROM c GROUP BY c.a HAVING true`, "SC1001", "HAVING", "no HAVING"},
		{`SELECT * FROM c;`, "SC1010", ";", "one statement"},
		{`SELECT “a”`, "SC1010", "“", "plain quotes"},
		{`SELECT * FROM c WHERE`, "SC1002", "", "end-of-file"},
		{`SELECT 'é', "\d"`, "SC1012", `"\d"`, "backslash"},
		{`SELECT STARTWITH(c.a, "x") FROM c`, "SC2005", "STARTWITH", "Did you mean 'STARTSWITH'?"},
		{`SELECT name FROM c`, "SC2001", "name", "Did you mean 'c.name'?"},
		{`SELECT ordre.id FROM orders`, "SC2001", "ordre", "Did you mean 'orders'?"},
		{`SELECT LEFT("a")`, "SC2050", `LEFT("a")`, "LEFT(text, count)"},
		{`SELECT c.id, COUNT(1) FROM c`, "SC2102", "c.id", "'c.id'"},
		{`SELECT * FROM c WHERE COUNT(1) > 1`, "SC2100", "COUNT(1)", "SELECT clause"},
		{`SELECT (SELECT * FROM t IN c.tags) FROM c`, "SC2201", "(SELECT * FROM t IN c.tags)", "ARRAY"},
		{`SELECT * FROM c JOIN t IN c.tags`, "SC2040", `SELECT * FROM c JOIN t IN c.tags`, "single input set"},
		{`SELECT c.id, c.home.id FROM c`, "SC2021", `SELECT c.id, c.home.id FROM c`, "AS"},
		{`SELECT udf.missing(1)`, "SC2006", "udf.missing(1)", "'missing'"},
		{`SELECT TOP @field * FROM c`, "SC2060", "@field", "integer"},
	} {
		_, err := nosql.Compile(test.query, testOptions())
		fault, ok := errors.AsType[*syntax.Error](err)
		if !ok || fault.Code != test.code || test.query[fault.Start:fault.End] != test.at || !strings.Contains(fault.Message, test.message) {
			t.Errorf("%s: got %#v", test.query, err)
		}
	}
}

func TestLimits(t *testing.T) {
	numbered := func(format string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	grow := func(text string) string { return `REPLACE(` + text + `, "a", REPLICATE("a", 10000))` }
	for _, test := range [][2]string{
		{"SELECT 1" + strings.Repeat(" ", syntax.MaxQuerySize), "longer than"},
		{"SELECT " + strings.Repeat("(", 100_000), "nests"},
		{"SELECT " + strings.Repeat("NOT ", 100_000), "nests"},
		{"SELECT 1" + strings.Repeat("+1", 100_000), "chains"},
		{"SELECT c" + strings.Repeat(".a", 100_000), "chains"},
		{"SELECT 1 FROM c" + numbered(" JOIN t%d IN c.tags", 11), "10 JOINs"},
		{"SELECT 1 FROM c GROUP BY c.id" + numbered(", c.k%d", 25_000), "256 expressions"},
		{"SELECT 1" + numbered(", udf.f%d()", 11), "10 user-defined"},
		{"SELECT " + grow(grow(`"a"`)), "MiB"},
		{"SELECT " + grow(grow("c.id")) + " FROM c", "MiB"},
		{`SELECT RegexMatch(REPLICATE("a", 99) || "!", "^(a|aa|a+?)+\\1$")`, "simplify"},
		{`SELECT udf.broken(c.id) FROM c`, "broken"},
	} {
		program, err := nosql.Compile(test[0], testOptions())
		if err == nil {
			_, err = run(t.Context(), program, people)
		}
		if err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.80s: got %v, want an error with %q", test[0], err, test[1])
		}
	}
	mustCompile(t, "SELECT 1 FROM c WHERE [c.a][0]"+strings.Repeat(".a", 4000))
	long := mustCompile(t, `SELECT VALUE c.id FROM c WHERE c.id = "b"`+numbered(` OR c.id = "%d"`, 4000)+" ORDER BY c.id")
	if got, err := run(t.Context(), long, people); err != nil || got.String() != `["b"]` {
		t.Errorf("4,000 alternatives: got %v, %v", got, err)
	}
}

func TestCancellationEndsAnEndlessJoin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	program := mustCompile(t, `SELECT VALUE 1 FROM c JOIN a IN c.x JOIN b IN c.x JOIN d IN c.x JOIN e IN c.x WHERE a + b + d + e = 0`)
	document := []byte(`{"x":[0` + strings.Repeat(",1", 10_000) + `]}`)
	err := program.NewRunner(ctx).Rows(document, func(nosql.Row) bool {
		cancel()
		return true
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAProgramRunsConcurrently(t *testing.T) {
	program := mustCompile(t, `SELECT VALUE [c.id, t] FROM c JOIN t IN c.tags WHERE t LIKE "r_d" AND c.k IN ("x", "y") ORDER BY c.id DESC`)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got, err := run(t.Context(), program, people); err != nil || got.String() != `[["c","red"],["a","red"]]` {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestPatchCondition(t *testing.T) {
	program, err := nosql.CompileCondition(`from p where p.n > 2`)
	if err != nil {
		t.Fatal(err)
	}
	for i, person := range people {
		if got, err := program.Matches(t.Context(), person); err != nil || got != (i == 1) {
			t.Errorf("%s: got %v, %v", person, got, err)
		}
	}
}

func TestComputedPropertiesAreChecked(t *testing.T) {
	for query, valid := range map[string]bool{
		"SELECT VALUE c.cp + 1 FROM root c": true, "SELECT c.a FROM c": false, "SELECT VALUE RAND() FROM c": false,
		"SELECT VALUE c.a FROM c WHERE c.b": false, "SELECT VALUE COUNT(1) FROM c": false, "SELECT VALUE d.a FROM c": false, "SELEC": false,
	} {
		definition := rawjson.From(map[string]any{"computedProperties": []any{map[string]string{"name": "cp", "query": query}}})
		if err := nosql.ParseContainer(definition).Check(); (err == nil) != valid {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		`SELECT DISTINCT TOP 3 c.id, SUBSTRING(c.name, 1, 2) FROM c JOIN t IN c.tags WHERE t LIKE "[a-r]_%" OR c.n IN (1, null) ORDER BY c.n DESC`,
		`SELECT c.k, AVG(c.n), ARRAY(SELECT VALUE 1) FROM (SELECT * FROM c) c WHERE NOT IS_DEFINED(c.x) GROUP BY c.k OFFSET 0 LIMIT @two`,
		`SELECT VALUE {a: DateTimeBin("2020-01-31", "m", 2), "b": [~c.n >>> 1, udf.f(c)]}["a"] FROM c ORDER BY RANK RRF(FullTextScore(c.bio, "x"), VectorDistance(c.v, [1, 2]))`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		program, err := nosql.Compile(query, testOptions())
		if err != nil {
			if fault, ok := errors.AsType[*syntax.Error](err); !ok || fault.Start > fault.End || fault.End > len(query) {
				t.Fatalf("got %#v", err)
			}
			return
		}
		if rows, err := run(t.Context(), program, people); err == nil && !json.Valid(rows.JSON()) {
			t.Fatalf("rows are not JSON: %v", rows)
		}
		if plan, err := program.Plan(""); err == nil && plan.QueryInfo != nil && plan.QueryInfo.RewrittenQuery != "" {
			mustCompile(t, strings.ReplaceAll(plan.QueryInfo.RewrittenQuery, nosql.FilterPlaceholder, "true"))
		}
	})
}
