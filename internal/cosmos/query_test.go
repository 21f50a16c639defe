package cosmos_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func TestALimitStopsTheSpending(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(3000)...)
	for _, c := range []struct {
		text string
		want int
	}{
		{"SELECT * FROM c", 10},
		{"SELECT * FROM c ORDER BY c.n DESC", 10},
		{"SELECT DISTINCT c.n FROM c", 10},
		{"SELECT TOP 10 * FROM c ORDER BY c.g", 0},
		{"SELECT * FROM c OFFSET 5 LIMIT 10", 0},
	} {
		cursor, err := r.Query(t.Context(), path, account.Query{Text: c.text, Want: c.want, Metrics: true})
		must(t, err)
		for range 10 {
			_, err := cursor.Next()
			must(t, err)
		}
		_, _ = cursor.Peek()
		cursor.Close()
		if n := cursor.Metrics().Totals["outputDocumentCount"]; n < 10 || n > 50 {
			t.Errorf("%s: 10 rows cost %g", c.text, n)
		}
	}
}

func TestPagingThroughTiesDoesNotReadThemAllAgain(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(2000)...)
	query := account.Query{Text: "SELECT VALUE c.n FROM c ORDER BY c.missing", Want: 50, Metrics: true}
	for range 30 {
		if _, query.Continuation = r.page(t, path, query, 50); len(query.Continuation) > 1200 {
			t.Fatalf("a token of %d bytes", len(query.Continuation))
		}
	}
	cursor, err := r.Query(t.Context(), path, query)
	must(t, err)
	cursor.Close()
	if n := cursor.Metrics().Totals["outputDocumentCount"]; n > 500 {
		t.Errorf("resuming after 1,500 ties read %g rows", n)
	}
}

func TestDeletingEachPageLosesNoRow(t *testing.T) {
	r := newRig(t)
	for _, text := range []string{"SELECT c.id, c.pk FROM c", "SELECT c.id, c.pk FROM c ORDER BY c.g"} {
		path := r.container(t, byPK, numbered(100)...)
		for query, more := (account.Query{Text: text, Want: 9}), true; more; more = query.Continuation != "" {
			var rows []string
			rows, query.Continuation = r.page(t, path, query, 9)
			for _, row := range rows {
				id, pk := rawjson.Get([]byte(row), "id"), rawjson.Get([]byte(row), "pk")
				_, err := r.Do(t.Context(), path, account.Operation{Verb: account.Delete, ID: rawjson.Text(id), Key: account.Key{pk}})
				must(t, err)
			}
		}
		equal(t, r.rows(t, path, account.Query{Text: text}), nil)
	}
}

func TestATokenWithinAPageOutlivesWrites(t *testing.T) {
	r := newRigOf(t, local.Options{Partitions: 1})
	query := account.Query{Text: "SELECT c.id, c.g FROM c WHERE c.g < 6"}
	for name, test := range map[string]struct {
		deleted []int
		changed []string
		next    string // after items 0 to 5, 7 and 8
	}{
		"every row read is gone": {deleted: []int{0, 1, 2, 3, 4, 5, 7, 8}, next: "9"},
		"the last row changed":   {changed: []string{`{"id":"8","pk":"k8","g":0}`}, next: "9"},
		"a row joined the page":  {changed: []string{`{"id":"6","pk":"k6","g":0}`}, next: "9"},
		"the next row is gone":   {deleted: []int{2, 9}, next: "10"},
		"both neighbours gone":   {deleted: []int{8, 9}},
	} {
		t.Run(name, func(t *testing.T) {
			path, query := r.container(t, byPK, numbered(20)...), query
			_, query.Continuation = r.page(t, path, query, 8)
			for _, n := range test.deleted {
				_, err := r.Do(t.Context(), path, account.Operation{Verb: account.Delete, ID: strconv.Itoa(n), Key: key(fmt.Sprintf(`"k%d"`, n))})
				must(t, err)
			}
			r.write(t, path, account.Upsert, test.changed)
			if test.next == "" {
				_, err := r.Query(t.Context(), path, query)
				failsWith(t, err, account.ErrContinuation)
				return
			}
			var ids []string
			for _, row := range r.rows(t, path, query) {
				ids = append(ids, rawjson.Text(rawjson.Get([]byte(row), "id")))
			}
			rest := strings.Fields("9 10 11 12 14 15 16 17 18 19")
			equal(t, ids, rest[slices.Index(rest, test.next):])
		})
	}
}

func TestAGradualQueryPaysForLittleMoreThanIsRead(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(3000)...)
	for _, query := range []account.Query{
		{Text: "SELECT * FROM c"}, {Text: "SELECT * FROM c", Want: 2500}, {Text: "SELECT * FROM c ORDER BY c.g"}, {Text: "SELECT DISTINCT c.n FROM c"},
	} {
		query.Gradual, query.Metrics = true, true
		cursor, err := r.Query(t.Context(), path, query)
		must(t, err)
		for read := 1.0; read <= 3000; read++ {
			_, err := cursor.Next()
			must(t, err)
			if paid := cursor.Metrics().Totals["outputDocumentCount"]; paid > 4*read+300 {
				t.Fatalf("%s: %g rows cost %g", query.Text, read, paid)
			}
		}
		cursor.Close()
		if pages := cursor.Metrics().Pages; query.Want == 0 && pages > 30 {
			t.Errorf("%s took %d pages", query.Text, pages)
		}
	}
}

func TestAFailedCursorStillGivesAToken(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(200)...)
	for _, text := range []string{"SELECT VALUE c.n FROM c", "SELECT VALUE c.n FROM c ORDER BY c.g"} {
		query := account.Query{Text: text, Want: 5}
		ctx, cancel := context.WithCancel(t.Context())
		cursor, err := r.Query(ctx, path, query)
		must(t, err)
		cancel()
		var rows []string
		for row, err := cursor.Next(); err == nil; row, err = cursor.Next() {
			rows = append(rows, string(row))
		}
		cursor.Close()
		if query.Continuation = cursor.Token(); len(rows) == 0 || query.Continuation == "" {
			t.Fatalf("%s: %d rows and no token", text, len(rows))
		}
		equal(t, append(rows, r.rows(t, path, query)...), r.rows(t, path, account.Query{Text: text}))
	}
}

func TestARefusedQueryGivesNoCursor(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(1)...)
	r.faults.Next(faults.Status(http.StatusForbidden, wire.SubstatusNoDataRole, "Request blocked by Auth."))
	_, err := r.Query(t.Context(), path, account.Query{Text: "SELECT * FROM c", Want: 1})
	fails(t, err, "Data Reader")
}

func TestADamagedTokenIsRefused(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(20)...)
	query := account.Query{Text: "SELECT * FROM c ORDER BY c.n", Want: 3}
	_, token := r.page(t, path, query, 3)
	damaged := []string{"x", token[1:], token[:len(token)-1], token + "A"}
	for i := range token {
		damaged = append(damaged, token[:i]+string(token[i]^1)+token[i+1:])
	}
	for _, query.Continuation = range damaged {
		_, err := r.Query(t.Context(), path, query)
		failsWith(t, err, account.ErrContinuation)
	}
	_, err := r.Query(t.Context(), path, account.Query{Text: query.Text + " DESC", Continuation: token})
	failsWith(t, err, account.ErrContinuation)
}

func TestResumeValuesAreNeverQueryText(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, `{"id":"1","s":"\" OR true --"}`, `{"id":"2","s":"'\\"}`, `{"id":"3","s":"z"}`)
	equal(t, r.paged(t, path, "SELECT VALUE c.id FROM c ORDER BY c.s", 1), []string{`"1"`, `"2"`, `"3"`})
}

func TestKeysAndPrefixesReachOnlyTheirRanges(t *testing.T) {
	r := newRig(t)
	path := r.container(t, `{"partitionKey":{"paths":["/g","/n"],"kind":"MultiHash","version":2}}`, numbered(70)...)
	const count = "SELECT VALUE COUNT(1) FROM c"
	for want, query := range map[string]account.Query{
		"10": {Text: count, Key: key("3")},
		"1":  {Text: count, Key: key("3", "10")},
		"9":  {Text: count + " WHERE c.g = 3 AND c.n > 3"},
		"0":  {Text: count + " WHERE c.g = 4", Key: key("3")},
	} {
		equal(t, r.rows(t, path, query), []string{want})
		explanation, err := r.Explain(t.Context(), path, query)
		must(t, err)
		equal(t, []any{explanation.PartitionsVisited, explanation.Partitions > 1, explanation.Stages}, []any{1, true, []string{"scan", "aggregate"}})
	}

	layout, err := r.Layout(t.Context(), path)
	must(t, err)
	total := 0
	for _, partition := range layout.Partitions {
		total += len(r.rows(t, path, account.Query{Text: "SELECT * FROM c", Partition: partition.ID}))
	}
	equal(t, total, 70)
}

func TestExplainNamesTheCompositeIndexThatIsMissing(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(20)...)
	query := account.Query{Text: `SELECT * FROM c WHERE c.n > 3 ORDER BY c.g, c["a b"].n DESC`}
	_, err := r.Query(t.Context(), path, query)
	fails(t, err, "--explain")
	explanation, err := r.Explain(t.Context(), path, query)
	must(t, err)
	equal(t, string(explanation.CompositeIndex), `[{"path":"/g","order":"ascending"},{"path":"/\"a b\"/n","order":"descending"}]`)

	r.addCompositeIndex(t, path, explanation.CompositeIndex)
	explanation, err = r.Explain(t.Context(), path, query)
	must(t, err)
	equal(t, []any{explanation.CompositeIndex == nil, explanation.Resumable, len(explanation.Metrics.Indexes.Utilized) > 0}, []any{true, true, true})
}

func (r *rig) addCompositeIndex(t failer, path account.Path, index json.RawMessage) {
	t.Helper()
	container, err := r.Container(t.Context(), path)
	must(t, err)
	definition := rawjson.ParseObject(container)
	indexing := rawjson.ParseObject(definition.Get("indexingPolicy"))
	indexing.Set("compositeIndexes", []json.RawMessage{index})
	definition.Set("indexingPolicy", indexing)
	must(t, r.ReplaceContainer(t.Context(), path, account.Container(definition.Bytes())))
}

func TestACompileErrorPointsIntoTheText(t *testing.T) {
	r := newRig(t)
	_, err := r.Query(t.Context(), r.container(t, byPK), account.Query{Text: `SELECT "é😀", NOSUCH(1) FROM c`})
	failure, _ := errors.AsType[*account.Error](err)
	if failure == nil || failure.Query == nil {
		t.Fatalf("got %#v", err)
	}
	equal(t, failure.Query.Code+" "+failure.Query.Text[failure.Query.Start:][:6], "SC2005 NOSUCH")
}

func TestPlansAreCached(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(5)...)
	requests := r.record()
	for _, pk := range []string{"1", "2", "1"} {
		query := account.Query{Text: "SELECT VALUE c.n FROM c WHERE c.pk = @pk", Parameters: []account.Parameter{{Name: "@pk", Value: rawjson.Quote("k" + pk)}}}
		equal(t, r.rows(t, path, query), []string{pk})
	}
	equal(t, len(*requests), 5)
}

func TestOnlyMergingAndRoutingNeedTheGatewaysPlan(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, numbered(70)...)
	for _, c := range []struct {
		query account.Query
		rows  int
		asks  bool
	}{
		{account.Query{Text: "SELECT * FROM c WHERE c.g = 3"}, 10, false},
		{account.Query{Text: "SELECT TOP 4 c.id FROM c"}, 4, false},
		{account.Query{Text: "SELECT * FROM c OFFSET 0 LIMIT 30"}, 30, false},
		{account.Query{Text: "SELECT * FROM c WHERE c.pk = 'k3'", Key: key(`"k3"`)}, 1, false},
		{account.Query{Text: "SELECT * FROM c WHERE c.pk = 'k3'"}, 1, true},
		{account.Query{Text: "SELECT * FROM c OFFSET 65 LIMIT 30"}, 5, true},
		{account.Query{Text: "SELECT DISTINCT c.g FROM c"}, 7, true},
		{account.Query{Text: "SELECT VALUE COUNT(1) FROM c", Key: key(`"k3"`)}, 1, true},
		{account.Query{Text: "SELECT * FROM c ORDER BY c.n"}, 70, true},
	} {
		requests := r.record()
		rows := r.rows(t, path, c.query)
		equal(t, []any{c.query.Text, len(rows), slices.ContainsFunc(*requests, asksForPlan)}, []any{c.query.Text, c.rows, c.asks})
	}
}

func asksForPlan(request *http.Request) bool { return request.Header.Get(wire.HeaderPlanRequest) != "" }

func TestAScanLooksAheadOnlyAsFarAsItsRowsTake(t *testing.T) {
	r := newRigOf(t, local.Options{Partitions: 16})
	path := r.container(t, byPK, numbered(3200)...) // about 200 in each partition
	for want, partitions := range map[int]int{100: 1, 300: 2, 700: 4} {
		requests, query := r.record(), account.Query{Text: "SELECT c.id FROM c", Want: want}
		rows, _ := r.page(t, path, query, want-1)
		visited := map[string]bool{}
		for _, request := range *requests {
			visited[request.Header.Get(wire.HeaderRangeID)] = true
		}
		equal(t, []int{len(rows), len(visited)}, []int{want - 1, partitions})
	}
}
