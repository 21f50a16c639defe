package local_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func TestAnIndexIsBuiltInSteps(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var transactionsLeft atomic.Int64
	account, c := memory(t, local.Options{Partitions: 1, IndexFrom: 1, Now: func() time.Time {
		if transactionsLeft.Add(-1) == 0 {
			cancel()
		}
		return time.Now()
	}})
	for i := range 20 {
		n := strconv.Itoa(i)
		if 5 <= i && i < 8 { // Their keys fill a step.
			n = `"` + strings.Repeat("x", 1_500_000) + `"`
		}
		c.create(fmt.Sprintf(`{"id":"%d","pk":"p","n":%s}`, i, n), "Prefer", wire.PreferMinimal).want(201)
	}
	const text = "SELECT VALUE c.n FROM c WHERE c.n IN (0, 1, 18, 19, 20)"
	transactionsLeft.Store(3) // The read, one step, and no second.
	if response, err := account.RoundTrip(c.queryRequest(text).WithContext(ctx)); err == nil {
		response.Body.Close()
		t.Fatal("one step built the whole index")
	}

	// A script builds no index, so it meets the half that there is.
	c.run(`function () { __.queryDocuments(__.getSelfLink(), "`+text+`", (e, rows) => __.response.setBody(rows)) }`, "").want(200, "[0,1,18,19]")
	c.upsert(`{"id":"1","pk":"p","n":-1}`).want(200)
	c.upsert(`{"id":"18","pk":"p","n":-18}`).want(200)
	c.create(`{"id":"20","pk":"p","n":20}`).want(201)
	page := c.page(text).want(200)
	equal(t, []any{page.rows(), page.retrieved()}, "[[0 19 20] 3]")
}

func TestAFewLargeItemsGetAnIndex(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1})
	for i := range 20 {
		c.create(fmt.Sprintf(`{"id":"%d","pk":"p","n":%[1]d,"text":"%s"}`, i, strings.Repeat("x", 100_000))).want(201)
	}
	page := c.page("SELECT TOP 2 VALUE c.n FROM c ORDER BY c.n DESC", wire.HeaderRangeID, "0").want(200)
	equal(t, []any{page.rows(), page.retrieved()}, "[[19 18] 2]")
}

// Two accounts get the same writes and queries, and only one has indexes.
func TestIndexesNeverChangeAnAnswer(t *testing.T) {
	long := strings.Repeat("long", 300)
	values := []string{
		"null", "true", "false", "0", "-0.0", "1", "1.0", "-1", "1e300", "9007199254740993", "9007199254740992",
		`""`, `"a"`, `"A"`, `"\u0061b"`, `"a\u0000"`, `"a\u0000b"`, `"ÿ"`, `"😀"`, `"\uffff"`, `"` + long + `"`, `"` + long + `a"`,
		"[]", "[1]", `["a",[1]]`, `[null,"ab"]`, "{}", `{"x":1}`, `{"x":"ab","0":1}`, `{"0":1,"x":"ab"}`,
	}
	tests := []string{
		"P = V", "P != V", "P < V", "P <= V", "P > V", "V <= P", "P IN (V, 1)", "P NOT IN (V)", "P BETWEEN V AND 'b'", "NOT (P > V)", "(P ?? 1) = V",
		"STARTSWITH(P, V)", "STARTSWITH(P, V, true)", "ENDSWITH(P, V)", "CONTAINS(P, V)", "CONTAINS(P, V, true)", "STRINGEQUALS(P, V, true)",
		"P LIKE 'a%'", "P LIKE '_b'", "P LIKE '%b%'", "ARRAY_CONTAINS(P, V)", "ARRAY_CONTAINS([V, 1], P)", "ARRAY_CONTAINS([V], P, true)",
		"IS_DEFINED(P)", "NOT IS_DEFINED(P)", "IS_NULL(P)", "IS_STRING(P)", "P", "NOT P", "EXISTS(SELECT 1 FROM e IN P WHERE e = V)",
	}
	paths := []string{"c.a", "c.a", "c.b", "c.a.x", "c.a[0]", `c.a["0"]`, "c.computed"}
	const settings = `"computedProperties":[{"name":"computed","query":"SELECT VALUE c.b ?? c.a FROM c"}],
		"indexingPolicy":{"compositeIndexes":[[{"path":"/a"},{"path":"/b","order":"descending"}]]}`
	_, indexed := memory(t, local.Options{Partitions: 1, IndexFrom: 1}, settings)
	_, plain := memory(t, local.Options{Partitions: 1, IndexFrom: 1 << 60}, settings)

	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		indexed.t, plain.t = t, t
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		for range 4 {
			item := fmt.Sprintf(`{"id":"%d","pk":"p",%q:%s,%q:%s}`, rapid.IntRange(0, 150).Draw(t, "id"),
				pick("a", "a", "y"), pick(values...), pick("b", "b", "z"), pick(values...))
			equal(t, indexed.upsert(item).status, plain.upsert(item).status)
		}
		test := func() string {
			operands := strings.NewReplacer("(P", "("+pick(paths...), " P", " "+pick(paths...), "(V", "("+pick(values...), "[V", "["+pick(values...), " V", " "+pick(values...))
			return operands.Replace("(" + pick(tests...) + ")")
		}
		for range 4 {
			filter := pick(test(), test()+" AND "+test(), test()+" OR "+test())
			text := "SELECT VALUE c.id FROM c WHERE " + filter + pick("", " ORDER BY c.a", " ORDER BY c.b DESC", " ORDER BY c.a DESC, c.b", " ORDER BY c.computed")
			headers := inRange("0", wire.HeaderMaxItemCount, pick("7", "100"))
			equal(t, []any{text, indexed.query(text, headers...)}, []any{text, plain.query(text, headers...)})
		}
	})
}
