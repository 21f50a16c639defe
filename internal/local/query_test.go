package local_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func numbered(i int) string {
	return fmt.Sprintf(`{"id":"%d","pk":"p%d","n":%[1]d,"day":%[3]d,"tags":[1,2,3]}`, i, i%100, i%7)
}

func inRange(id string, more ...string) []string {
	return append([]string{wire.HeaderRangeID, id}, more...)
}

func TestGatewayRefusesWhatNeedsAPipeline(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1})
	c.load(10, numbered)
	for _, text := range []string{
		"SELECT TOP 1 * FROM c", "SELECT * FROM c ORDER BY c.n", "SELECT VALUE COUNT(1) FROM c", "SELECT * FROM c OFFSET 1 LIMIT 1",
		"SELECT DISTINCT c.n FROM c WHERE c.pk = 'p1'", "SELECT c.n FROM c WHERE c.pk = 'p1' GROUP BY c.n",
	} {
		refusal := c.page(text).want(400).wantHeader(wire.HeaderSubstatus, "1004")
		equal(t, refusal.get("additionalErrorInfo"), string(c.page(text, wire.HeaderPlanRequest, "True").want(200).body))
		c.page(text, inRange("0")...).want(200)
		c.page(text, key("p1")...).want(200)
	}
	c.page("SELECT COUNT(1) FROM c").want(400, "only supports")
	c.page("SELECT * FROM c", wire.HeaderCrossPartition, "false").want(400, "required but disabled")
	c.page("SELECT * FROM c", wire.HeaderParallelize, "true").want(400).wantHeader(wire.HeaderSubstatus, "1004")
	equal(t, c.query("SELECT VALUE COUNT(1) FROM c WHERE c.pk = 'p1'", wire.HeaderCrossPartition, "false"), "[1]")
	equal(t, c.query("SELECT TOP 1 VALUE c.n FROM c WHERE c.pk = 'p1' ORDER BY c.n"), "[1]")
	equal(t, c.query("SELECT VALUE 1 + 1"), "[2]")
	c.page("SELECT '😀', NOPE(1) FROM c").want(400, "SC2005", `\"start\":13`)
	c.page("SELECT * FROM c", wire.HeaderContinuation, "{}").want(400, "continuation")
	c.page("SELECT * FROM c", inRange("9")...).want(410).wantHeader(wire.HeaderSubstatus, "1002")
}

func TestOrderByFollowsTheIndexingPolicy(t *testing.T) {
	_, c := memory(t, local.Options{}, `"indexingPolicy":{"includedPaths":[{"path":"/*"},{"path":"/x/kept/?"}],"excludedPaths":[{"path":"/x/*"}],
		"compositeIndexes":[[{"path":"/a"},{"path":"/b","order":"descending"}]]}`)
	for order, status := range map[string]int{
		"c.a, c.b DESC": 200, "c.a DESC, c.b": 200, "c.a, c.b": 400, "c.b DESC, c.a": 400, "c.x.kept": 200, "c.x.other": 400,
	} {
		c.page("SELECT * FROM c ORDER BY "+order, inRange("0")...).want(status)
	}
	header := c.page("SELECT * FROM c WHERE c.a = 1 AND c.x.other = 2", wire.HeaderWantIndexMetrics2, "true").header.Get(wire.HeaderIndexMetrics)
	metrics, _ := url.PathUnescape(header)
	equal(t, strings.Contains(string(rawjson.Get([]byte(metrics), "UtilizedIndexes")), `"/a/?"`), true)
	equal(t, strings.Contains(string(rawjson.Get([]byte(metrics), "PotentialIndexes")), `"/x/other/?"`), true)
}

func TestIndexedQueriesDoNotScan(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1})
	c.load(3000, numbered)
	for text, most := range map[string]int{
		"SELECT * FROM c WHERE c.pk = 'p7'":                    30,
		"SELECT * FROM c WHERE c.n = 1234":                     1,
		"SELECT * FROM c WHERE c.n IN (5, 2999)":               2,
		"SELECT * FROM c WHERE c.n > 2989":                     10,
		"SELECT * FROM c WHERE c.day = 3 AND c.id = '3'":       1,
		"SELECT * FROM c WHERE STARTSWITH(c.id, '299')":        11,
		"SELECT * FROM c WHERE CONTAINS(c.id, '999')":          3,
		"SELECT TOP 10 * FROM c ORDER BY c.n DESC":             10,
		"SELECT TOP 5 * FROM c WHERE c.n >= 1500 ORDER BY c.n": 5,
		"SELECT VALUE COUNT(1) FROM c WHERE c.day = 0":         429,
		"SELECT * FROM c WHERE c.pk = 'p7' ORDER BY c.n DESC":  30,
		"SELECT TOP 3 * FROM c WHERE c.day = 1 ORDER BY c.id":  40,
	} {
		if page := c.page(text, inRange("0")...).want(200); page.retrieved() > most || len(page.rows()) == 0 {
			t.Errorf("%s examined %d items for %d rows, want at most %d", text, page.retrieved(), len(page.rows()), most)
		}
	}
	token := ""
	for range 30 {
		page := c.page("SELECT * FROM c ORDER BY c.day", inRange("0", wire.HeaderContinuation, token)...).want(200)
		if token = page.header.Get(wire.HeaderContinuation); page.retrieved() > 101 {
			t.Fatalf("a page of 100 examined %d items", page.retrieved())
		}
	}
	equal(t, token, "")
}

func TestOrderByComputedProperty(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1}, `"computedProperties":[{"name":"negated","query":"SELECT VALUE -c.n FROM c"}]`)
	c.load(300, numbered)
	const text = "SELECT TOP 2 VALUE c.n FROM c ORDER BY c.negated"
	equal(t, c.query(text, inRange("0")...), "[299 298]")
	c.create(numbered(300)).want(201)
	page := c.page(text, inRange("0")...)
	equal(t, []any{page.rows(), page.retrieved()}, "[[300 299] 2]")
}

func TestResumeFilter(t *testing.T) {
	for _, indexFrom := range []int64{1, 1000} {
		_, c := memory(t, local.Options{Partitions: 1, IndexFrom: indexFrom})
		c.bulk(`{"id":"a","pk":"p"}`, `{"id":"b","pk":"p","n":1}`, `{"id":"c","pk":"p","n":1}`, `{"id":"d","pk":"p","n":2}`).want(200)
		resume := func(direction, filter string) string {
			body := `{"query":"SELECT c.id FROM c ORDER BY c.n ` + direction + `","resumeFilter":{` + filter + `}}`
			return strings.Join(c.do("POST", docs, body, inRange("0", "Content-Type", wire.ContentTypeQuery)...).want(200).pluck("id"), "")
		}
		at := func(id string) string { return `"value":[1],"rid":"` + c.read("p", id).get("_rid") + `"` }
		equal(t, []string{resume("ASC", `"value":[1]`), resume("ASC", `"value":[1],"exclude":true`), resume("ASC", at("c"))}, "[bcd d cd]")
		equal(t, []string{resume("DESC", `"value":[1]`), resume("DESC", `"value":[1],"exclude":true`), resume("DESC", at("b"))}, "[cba a ba]")
		equal(t, resume("ASC", `"value":[[]],"exclude":true`), "bcd")
	}
}

func TestPagesArePartialOnlyForClientsThatMerge(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1, PageItems: 4})
	c.load(10, func(i int) string { return fmt.Sprintf(`{"id":"%d","pk":"p","odd":%d}`, i, i%2) })
	equal(t, c.query("SELECT VALUE COUNT(1) FROM c", inRange("0")...), "[4 4 2]")
	equal(t, c.query("SELECT VALUE COUNT(1) FROM c", key("p")...), "[10]")
	equal(t, c.query("SELECT DISTINCT VALUE c.odd FROM c", inRange("0")...), "[0 1 0 1 0 1]")
	equal(t, c.query("SELECT DISTINCT VALUE c.odd FROM c", key("p", wire.HeaderMaxItemCount, "1")...), "[0 1]")
	equal(t, len(c.page("SELECT c.id FROM c GROUP BY c.id", inRange("0", wire.HeaderMaxItemCount, "3")...).rows()), 3)

	empty := c.page("SELECT * FROM c WHERE c.id || '' = '9'").want(200)
	equal(t, len(empty.rows()) == 0 && empty.header.Get(wire.HeaderContinuation) != "", true)
}

func TestPagesEndAtFourMegabytes(t *testing.T) {
	_, c := memory(t, local.Options{})
	for i := range 5 {
		c.create(fmt.Sprintf(`{"id":"%d","pk":"p","v":"%s"}`, i, strings.Repeat("x", 1<<20))).want(201)
	}
	equal(t, len(c.do("GET", docs, "", wire.HeaderMaxItemCount, "-1").want(200).rows()), 3)
}

func TestTokensStaySmallUnderLongSortKeys(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1})
	c.load(4, func(i int) string {
		return fmt.Sprintf(`{"id":"%d","pk":"p","v":"%s%[1]d"}`, i, strings.Repeat("x", 20_000))
	})
	const text = "SELECT VALUE c.id FROM c ORDER BY c.v DESC"
	one := inRange("0", wire.HeaderMaxItemCount, "1")
	equal(t, c.query(text, one...), `["3" "2" "1" "0"]`)
	token := c.page(text, one...).header.Get(wire.HeaderContinuation)
	equal(t, len(token) < 1024, true)

	c.do("DELETE", docs+"/2", "", key("p")...).want(204)
	rest := c.query(text, inRange("0", wire.HeaderContinuation, token)...)
	equal(t, rest[len(rest)-2:], `["1" "0"]`)
}

func TestPartitionsSplitAsTheyGrow(t *testing.T) {
	for _, definition := range []string{`{"paths":["/pk"]}`, `{"paths":["/pk"],"version":2}`} {
		_, c := memory(t, local.Options{PartitionBytes: 50_000}, `"partitionKey":`+definition)
		c.load(400, numbered)
		for _, r := range c.ranges() {
			if held := len(c.query("SELECT VALUE 1 FROM c", inRange(r.ID)...)); held < 50 || held > 150 {
				t.Errorf("%s: range %s holds %d of 400 items", definition, r.ID, held)
			}
		}
		c.load(1000, func(i int) string { return numbered(400 + i) })
		ranges, total := c.ranges(), 0
		for _, r := range ranges {
			total += len(c.query("SELECT VALUE 1 FROM c", inRange(r.ID)...))
		}
		equal(t, len(ranges) > 4 && slices.ContainsFunc(ranges, func(r wire.Range) bool { return len(r.Parents) > 0 }), true)
		equal(t, total, 1400)
	}
}

func TestAnEmptyPartitionSplitsAgainAndAgain(t *testing.T) {
	for _, definition := range []string{`{"paths":["/pk"]}`, `{"paths":["/pk"],"version":2}`} {
		account, c := memory(t, local.Options{Partitions: 1}, `"partitionKey":`+definition)
		for round := range 24 {
			ranges := c.ranges()
			if err := account.Split(t.Context(), "d", "c", ranges[round%2*(len(ranges)-1)].ID); err != nil {
				t.Fatal(err)
			}
		}
		end := wire.MinEPK
		for _, r := range c.ranges() {
			equal(t, r.Min == end && r.Min < r.Max, true)
			end = r.Max
		}
		equal(t, end, wire.MaxEPK)
	}
}

func TestARepeatedQuerySeesChangedDefinitions(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.create(`{"id":"a","pk":"p"}`).want(201)
	for n := range 2 {
		c.do("PUT", coll, fmt.Sprintf(`{"id":"c","partitionKey":{"paths":["/pk"],"version":2},
			"computedProperties":[{"name":"m","query":"SELECT VALUE %d FROM c"}]}`, n)).want(200)
		equal(t, c.query("SELECT VALUE c.m FROM c"), []int{n})
	}
	for n := range 2 {
		c.do("POST", coll+"/udfs", fmt.Sprintf(`{"id":"f","body":"function () { return %d }"}`, n), wire.HeaderUpsert, "true")
		equal(t, [][]string{c.query("SELECT VALUE udf.f() FROM c"), c.query("SELECT VALUE udf.f() FROM c")}, [][]int{{n}, {n}})
	}
}
