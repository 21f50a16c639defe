package local_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

var update = flag.Bool("update", false, "write the fixture of a new stored format")

// fixture is the current format's. That of a released format never changes.
const fixture = "testdata/format-1"

var (
	// fixtureKeys are values of /pk of every type, as an item and as a header spell them.
	fixtureKeys = map[string]string{
		`"é"`: `"\u00e9"`, `-2.5`: `-2.5`, `true`: `true`, `false`: `false`, `null`: `null`, `{}`: `{}`,
		`"` + strings.Repeat("long", 30) + `"`: `"` + strings.Repeat("long", 30) + `"`,
	}
	// keyedContainers have each sort of partition key, and the header's values after the first.
	keyedContainers = []struct{ name, definition, rest string }{
		{"v1", `{"paths":["/pk"]}`, ""},
		{"v2", `{"paths":["/pk"],"version":2}`, ""},
		{"levels", `{"paths":["/pk","/none"],"kind":"MultiHash"}`, ",{}"},
	}
	// fixtureValues are the values of /v in d/c, by id.
	fixtureValues = map[string]string{"a": `"é\u0000😀ｚ"`, "b": `-1.5`, "c": `true`, "d": `[1,{"k":null}]`}
	fixtureOrders = []struct{ text, want string }{
		{"SELECT VALUE c.id FROM c ORDER BY c.upper", `["a" "b" "c" "e"]`},
		{"SELECT VALUE c.id FROM c ORDER BY c.pk, c.id DESC", `["e" "c" "b" "a"]`},
	}
)

func copyFixture(t *testing.T) (dir, file string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	return dir, filepath.Join(dir, store.FileName)
}

func execute(file, sql string) error {
	db, err := sqlite3.Open(file)
	if err != nil {
		return err
	}
	return errors.Join(db.Exec(sql), db.Close())
}

// writeFixture stores every kind of thing that an account can hold, and returns the file.
func writeFixture(t *testing.T) string {
	var (
		still            clock
		transactionsLeft atomic.Int64
		cancel           context.CancelFunc
	)
	dir := t.TempDir()
	account, c := openDir(t, dir, local.Options{Partitions: 1, IndexFrom: 1, Now: func() time.Time {
		if transactionsLeft.Add(-1) == 0 {
			cancel()
		}
		return still.now()
	}})
	// interrupt ends a request after some transactions, as a kill would.
	interrupt := func(r *http.Request, transactions int64) {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		defer cancel()
		transactionsLeft.Store(transactions + 1)
		if response, err := account.RoundTrip(r.WithContext(ctx)); err == nil {
			response.Body.Close()
		}
	}

	writeMainContainer(c)
	if err := errors.Join(account.Split(t.Context(), "d", "c", "0"), account.Split(t.Context(), "d", "c", "1"), account.Merge(t.Context(), "d", "c", "4")); err != nil {
		t.Fatal(err)
	}

	c.do("POST", "dbs", `{"id":"shared"}`, wire.HeaderOfferAutoscale, `{"maxThroughput":4000}`).want(201)
	for _, keyed := range keyedContainers {
		c.do("POST", "dbs/shared/colls", `{"id":"`+keyed.name+`","partitionKey":`+keyed.definition+`}`).want(201)
		for _, value := range slices.Sorted(maps.Keys(fixtureKeys)) {
			c.do("POST", "dbs/shared/colls/"+keyed.name+"/docs", `{"id":"a","pk":`+value+`}`, wire.HeaderPartitionKey, "["+fixtureKeys[value]+keyed.rest+"]").want(201)
		}
	}

	// An index that is half built: its first step ends with the large values.
	const half = "dbs/d/colls/half/docs"
	c.do("POST", "dbs/d/colls", `{"id":"half","partitionKey":{"paths":["/pk"]}}`).want(201)
	large := strings.Repeat("x", 1_500_000)
	for id, v := range []string{"small", large, large, large, "small"} {
		c.do("POST", half, fmt.Sprintf(`{"id":"%d","pk":"p","v":%q}`, id, v), key("p")...).want(201)
	}
	interrupt(c.request("POST", half, smallQuery, inRange("0", asQuery...)...), 2)
	for _, id := range []string{"1", "2", "3"} {
		c.do("DELETE", half+"/"+id, "", key("p")...).want(204)
	}

	// A container that is deleted, but whose items are still to go.
	c.do("POST", "dbs/d/colls", `{"id":"gone","partitionKey":{"paths":["/pk"]}}`).want(201)
	c.do("POST", "dbs/d/colls/gone/docs", `{"id":"a","pk":"p"}`, key("p")...).want(201)
	interrupt(c.request("DELETE", "dbs/d/colls/gone", ""), 1)

	file := filepath.Join(dir, store.FileName)
	if err := errors.Join(account.Close(), execute(file, `VACUUM`)); err != nil {
		t.Fatal(err)
	}
	return file
}

const smallQuery = `{"query":"SELECT VALUE c.id FROM c WHERE c.v = 'small'"}`

func writeMainContainer(c *client) {
	c.setUp(`"defaultTtl":-1`, `"uniqueKeyPolicy":{"uniqueKeys":[{"paths":["/v"]},{"paths":["/id","/none"]}]}`,
		`"computedProperties":[{"name":"upper","query":"SELECT VALUE UPPER(c.id) FROM c"}]`,
		`"indexingPolicy":{"compositeIndexes":[[{"path":"/pk"},{"path":"/id","order":"descending"}]]}`)
	c.define("udfs", `"id":"twice"`, `function (n) { return 2 * n }`).want(201)
	c.define("sprocs", `"id":"hello"`, `function () { __.response.setBody("hello") }`).want(201)
	c.define("triggers", `"id":"refuse","triggerType":"Pre","triggerOperation":"All"`, `function () { throw "refused" }`).want(201)
	c.create(`{"pk":"p","id":"x"}`).want(201)
	c.changes("*", wire.FeedAllVersions).want(304)
	c.upsert(`{"pk":"p","id":"x","n":1}`).want(200)
	c.do("DELETE", docs+"/x", "", key("p")...).want(204)
	for _, id := range slices.Sorted(maps.Keys(fixtureValues)) {
		c.create(`{"pk":"p","id":"` + id + `","v":` + fixtureValues[id] + `}`).want(201)
	}
	c.create(`{"pk":"p","id":"e","ttl":60}`).want(201)
	c.query("SELECT * FROM c WHERE c.v = 1")
	for _, order := range fixtureOrders {
		c.query(order.text, inRange("0")...)
	}
	c.changes("", wire.FeedLatest).want(200)
}

// dump returns the rows of a store, without what is random or names the program.
func dump(t *testing.T, file string) []string {
	db := must(sqlite3.Open("file:" + filepath.ToSlash(file) + "?immutable=1"))
	defer db.Close()
	s, _, err := db.Prepare(`
		SELECT sql FROM sqlite_schema UNION ALL SELECT 'format ' || format FROM header
		UNION ALL SELECT concat_ws(' ', 'resource', id, kind, parent, name, body) FROM resources
		UNION ALL SELECT concat_ws(' ', 'tally', owner, lsn, items, bytes) FROM tallies
		UNION ALL SELECT concat_ws(' ', 'item', ref, hex(substr(record, 1, 22)), substr(record, 23)) FROM items
		UNION ALL SELECT concat_ws(' ', 'entry', hex(key), ref) FROM entries`)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	// A _rid starts with its database's, which fills six characters.
	rid := regexp.MustCompile(`("(?:_rid|offerResourceId)":"|(?:dbs|colls|docs|pkranges|sprocs|triggers|udfs)/)[\w+-]{6}`)
	random := regexp.MustCompile(`"(_etag|program)":"(\\"|[^"])*"`)
	var rows []string
	for s.Step() {
		row := rid.ReplaceAllString(s.ColumnText(0), "$1")
		if strings.HasPrefix(row, "resource") {
			row = random.ReplaceAllString(row, "$1")
		}
		rows = append(rows, row)
	}
	if err := s.Err(); err != nil {
		t.Fatal(err)
	}
	return rows
}

// A change to how anything is stored fails here. It needs a new format, with a fixture beside the old one.
func TestTheFixtureIsAsThisVersionWritesIt(t *testing.T) {
	written, committed := writeFixture(t), filepath.Join(fixture, store.FileName)
	if _, err := os.Stat(fixture); *update && err != nil {
		if err := errors.Join(os.MkdirAll(fixture, 0o755), os.WriteFile(committed, must(os.ReadFile(written)), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	got, want := dump(t, written), dump(t, committed)
	for i := range min(len(got), len(want)) {
		equal(t, got[i], want[i])
	}
	equal(t, len(got), len(want))
}

func TestTheFixtureOpens(t *testing.T) {
	var time clock
	options := local.Options{IndexFrom: 1, Now: time.now}
	dir, _ := copyFixture(t)
	_, c := openDir(t, dir, options)
	equal(t, len(c.ranges()), 2)
	for id, v := range fixtureValues {
		c.read("p", id).want(200, `"v":`+v)
		page := c.page("SELECT VALUE c.id FROM c WHERE c.v = " + v).want(200)
		equal(t, []any{page.rows(), page.retrieved()}, `[["`+id+`"] 1]`)
		c.create(`{"id":"f","pk":"p","v":`+v+`}`).want(409, "unique")
	}
	equal(t, c.query("SELECT VALUE udf.twice(c.v) FROM c WHERE c.v < 0"), "[-3]")
	c.do("POST", coll+"/sprocs/hello", "", key("p")...).want(200, "hello")
	c.create(`{"id":"f","pk":"q"}`, wire.HeaderPreTriggers, "refuse").want(400, "refused")
	c.do("GET", "offers", "").want(200, `"offerThroughput":400`, `"maxThroughput":4000`)

	equal(t, c.changes(`"6"`, wire.FeedLatest).pluck("id"), "[d e]")
	time.seconds.Store(60)
	c.changes(`"0"`, wire.FeedAllVersions).want(400, "reach back")
	history := c.changes(`"1"`, wire.FeedAllVersions).want(200, `"timeToLiveExpired":true`)
	equal(t, history.pluck("metadata.operationType"), "[replace delete create create create create create delete]")
	equal(t, c.count(), 4)

	for _, keyed := range keyedContainers {
		for value, header := range fixtureKeys {
			c.do("GET", "dbs/shared/colls/"+keyed.name+"/docs/a", "", wire.HeaderPartitionKey, "["+header+keyed.rest+"]").want(200, `"pk":`+value)
		}
	}
	equal(t, c.do("POST", "dbs/d/colls/half/docs", smallQuery, inRange("0", asQuery...)...).want(200).rows(), `["0" "4"]`)
	c.do("GET", "dbs/d/colls/gone", "").want(404)
	c.do("DELETE", "dbs/shared", "").want(204)

	// An entry that a write no longer finds stays behind, and gives its item twice.
	dir, _ = copyFixture(t)
	time.seconds.Store(0)
	_, c = openDir(t, dir, options)
	c.do("DELETE", docs+"/d", "", key("p")...).want(204)
	c.upsert(`{"id":"b","pk":"p","v":2}`).want(200)
	for _, order := range fixtureOrders {
		var rows []string
		for _, r := range c.ranges() {
			rows = append(rows, c.query(order.text, inRange(r.ID)...)...)
		}
		equal(t, rows, order.want)
	}
}
