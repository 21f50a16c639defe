package cosmos_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// shapes are queries with a place for a filter. Those without ORDER BY may give rows in any order.
var shapes = []string{
	"SELECT * FROM c WHERE %s",
	"SELECT VALUE c.a FROM c WHERE %s",
	"SELECT c.id, t FROM c JOIN t IN c.tags WHERE %s",
	"SELECT TOP 7 VALUE 1 FROM c WHERE %s",
	"SELECT VALUE 1 FROM c WHERE %s OFFSET 4 LIMIT 9",
	"SELECT * FROM c WHERE %s ORDER BY c.a",
	"SELECT c.id FROM c WHERE %s ORDER BY c.a DESC",
	"SELECT VALUE c.a FROM c WHERE %s ORDER BY c.b DESC",
	"SELECT c.id FROM c WHERE %s ORDER BY c.b, c.a DESC",
	"SELECT c.id FROM c WHERE %s ORDER BY c.b DESC, c.a",
	"SELECT c.id, t FROM c JOIN t IN c.tags WHERE %s ORDER BY c.b",
	"SELECT c.id, t FROM c JOIN t IN c.tags WHERE %s ORDER BY c.a DESC",
	"SELECT TOP 11 c.id FROM c WHERE %s ORDER BY c.b",
	"SELECT c.id, t FROM c JOIN t IN c.tags WHERE %s ORDER BY c.a OFFSET 3 LIMIT 14",
	"SELECT DISTINCT VALUE c.a FROM c WHERE %s ORDER BY c.a",
	"SELECT DISTINCT VALUE c.a FROM c WHERE %s ORDER BY c.a DESC OFFSET 2 LIMIT 5",
	"SELECT DISTINCT c.b FROM c WHERE %s ORDER BY c.b",
	"SELECT DISTINCT c.a, c.b FROM c WHERE %s",
	"SELECT VALUE COUNT(1) FROM (SELECT DISTINCT VALUE c.a FROM c WHERE %s)",
	"SELECT VALUE AVG(c.b) FROM c WHERE %s",
	"SELECT VALUE MIN(c.a) FROM c WHERE %s",
	"SELECT COUNT(c.a), SUM(c.b), SUM(c.a) AS mixed, MAX(c.b), COUNTIF(c.b > 0), 5 AS five FROM c WHERE %s",
	"SELECT c.a, COUNT(1) AS n, AVG(c.b) AS mean, MIN(c.id) AS least FROM c WHERE %s GROUP BY c.a",
	"SELECT VALUE SUM(t) FROM c JOIN t IN c.tags WHERE %s GROUP BY c.b, c.pk",
	"SELECT VALUE c.a FROM c WHERE %s GROUP BY c.a",
	"SELECT TOP 6 c.id FROM c WHERE %s ORDER BY VectorDistance(c.v, [1, 0])",
}

var filters = []string{"true", "true", "c.b >= 1", "c.pk = 2", "c.pk IN (1, 3, 8)", "IS_STRING(c.a)", "c.b = 9"}

var keyDefinitions = []string{
	`{"paths":["/pk"]}`,
	`{"paths":["/pk"],"version":2}`,
	`{"paths":["/pk","/id"],"kind":"MultiHash","version":2}`,
}

func drawItems(t *rapid.T) []string {
	mixed := rapid.SampledFrom([]string{"", "null", "false", "true", "-1", "0", "2.5", `""`, `"a"`, `"é"`, `"😀"`, `"\uffff"`, "[]", "[1]", `{"x":1}`})
	items := make([]string, rapid.IntRange(0, 8).Draw(t, "size")*7)
	for i := range items {
		var a string
		if drawn := mixed.Draw(t, "a"); drawn != "" {
			a = `,"a":` + drawn
		}
		items[i] = fmt.Sprintf(`{"id":"%d","pk":%d,"b":%d,"tags":%s,"v":[1,%[1]d]%[5]s}`, i, rapid.IntRange(0, 20).Draw(t, "pk"),
			rapid.IntRange(0, 2).Draw(t, "b"), rawjson.From(rapid.SliceOfN(rapid.IntRange(0, 2), 0, 5).Draw(t, "tags")), a)
	}
	return items
}

// shortPages makes the gateway end pages early, and send some that are empty or throttled.
func shortPages(seed uint64) func(*http.Request) faults.Fault {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(request *http.Request) faults.Fault {
		size, err := strconv.Atoi(request.Header.Get(wire.HeaderMaxItemCount))
		if err != nil || size < 1 {
			return nil
		}
		request.Header.Set(wire.HeaderMaxItemCount, strconv.Itoa(min(size, 1+random.IntN(6))))
		switch continuation := request.Header.Get(wire.HeaderContinuation); random.IntN(10) {
		case 0:
			return faults.Throttle
		case 1:
			if continuation != "" {
				return func(*http.Request, http.RoundTripper) (*http.Response, error) {
					response, err := respond(http.StatusOK, `{"_rid":"","Documents":[],"_count":0}`)
					response.Header.Set(wire.HeaderContinuation, continuation)
					return response, err
				}
			}
		}
		return nil
	}
}

func TestPagedResultsEqualThoseOfOnePartition(t *testing.T) {
	rigs := []*rig{
		newRig(t),
		newRigOf(t, local.Options{Partitions: 1}),
		newRigOf(t, local.Options{Partitions: 2, PageItems: 3, IndexFrom: 10}),
		newRigOf(t, local.Options{Partitions: 20}),
	}
	rapid.Check(t, func(t *rapid.T) {
		r := rigs[rapid.IntRange(0, len(rigs)-1).Draw(t, "account")]
		r.faults.Choose(nil)
		settings := `{"partitionKey":` + rapid.SampledFrom(keyDefinitions).Draw(t, "key") +
			`,"indexingPolicy":{"compositeIndexes":[[{"path":"/b","order":"ascending"},{"path":"/a","order":"descending"}]]}}`
		path := r.container(t, settings, drawItems(t)...)
		stored := r.rows(t, path, account.Query{Text: "SELECT * FROM c"})
		reshapes := 0
		reshape := func() {
			switch change := rapid.IntRange(0, 11).Draw(t, "reshape"); {
			case change < 9 || reshapes == 10:
				return
			case change == 9:
				r.merge(t, path, rapid.IntRange(0, 9).Draw(t, "partition"))
			default:
				r.split(t, path, rapid.IntRange(0, 9).Draw(t, "partition"))
			}
			reshapes++
		}
		if rapid.Bool().Draw(t, "short pages") {
			r.faults.Choose(shortPages(rapid.Uint64().Draw(t, "seed")))
		}

		for range 3 {
			query := account.Query{Text: fmt.Sprintf(rapid.SampledFrom(shapes).Draw(t, "shape"), rapid.SampledFrom(filters).Draw(t, "filter"))}
			items := stored
			if rapid.IntRange(0, 4).Draw(t, "keyed") == 0 {
				query.Key = key("1")
				items = slices.DeleteFunc(slices.Clone(stored), func(item string) bool { return string(rawjson.Get([]byte(item), "pk")) != "1" })
			}
			var got []string
			for page := 0; page == 0 || query.Continuation != ""; page++ {
				reshape()
				var meter account.Meter
				if page%3 != 0 { // A budget stops some pages at any request.
					meter.Limit = rapid.SampledFrom([]float64{0, 1, 6, 12}).Draw(t, "budget")
				}
				size := rapid.IntRange(1, 12).Draw(t, "page")
				query.Want = rapid.SampledFrom([]int{size, 0, 3, 30}).Draw(t, "want")
				query.Gradual = rapid.Bool().Draw(t, "gradual")
				cursor, err := r.Query(account.WithMeter(t.Context(), &meter), path, query)
				if errors.Is(err, account.ErrBudget) {
					continue
				}
				must(t, err)
				reshape()
				for ; size > 0 || !cursor.Resumable(); size-- {
					row, err := cursor.Next()
					if errors.Is(err, io.EOF) || errors.Is(err, account.ErrBudget) {
						break
					}
					must(t, err)
					got = append(got, string(row))
				}
				if rapid.Bool().Draw(t, "peek") {
					_, _ = cursor.Peek()
				}
				query.Continuation = cursor.Token()
				cursor.Close()
				if len(got) > 1000 {
					t.Fatalf("%s never ends", query.Text)
				}
			}
			want := evaluate(t, query, []byte(settings), items)
			if !strings.Contains(query.Text, "ORDER BY") {
				got, want = sorted(got), sorted(want)
			}
			equal(t, got, want)
		}
		must(t, r.DeleteContainer(t.Context(), path))
	})
}
