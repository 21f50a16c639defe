package local_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// listed returns n pieces with commas between them. In a piece, # is its number.
func listed(n int, piece string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = strings.ReplaceAll(piece, "#", strconv.Itoa(i))
	}
	return strings.Join(pieces, ",")
}

func TestLimitsOfAContainer(t *testing.T) {
	_, c := memory(t, local.Options{})
	for limit, setting := range map[int]func(n int) string{
		16: func(n int) string { return `"uniqueKeyPolicy":{"uniqueKeys":[{"paths":[` + listed(n, `"/p#"`) + `]}]}` },
		8: func(n int) string {
			return `"indexingPolicy":{"compositeIndexes":[[` + listed(n, `{"path":"/p#"}`) + `]]}`
		},
		4096: func(n int) string {
			return fmt.Sprintf(`"vectorEmbeddingPolicy":{"vectorEmbeddings":[{"path":"/v","dimensions":%d}]}`, n)
		},
	} {
		const definition = `{"id":"%d","partitionKey":{"paths":["/pk"]},%s}`
		c.do("POST", "dbs/d/colls", fmt.Sprintf(definition, limit, setting(limit+1))).want(400, fmt.Sprint("to ", limit))
		c.do("POST", "dbs/d/colls", fmt.Sprintf(definition, limit, setting(limit))).want(201)
	}
	c.do("POST", "dbs", `{"id":"big"}`, wire.HeaderOfferThroughput, "1000100").want(400, "to 1000000")
	c.do("POST", "dbs", `{"id":"big"}`, wire.HeaderOfferThroughput, "1000000").want(201)
	for feed, limit := range map[string]int{"sprocs": 100, "udfs": 50} {
		for i := range limit {
			c.define(feed, fmt.Sprintf(`"id":"s%d"`, i), "function () {}").want(201)
		}
		c.define(feed, `"id":"more"`, "function () {}").want(400, fmt.Sprint("at most ", limit))
	}
}

func TestAScriptsLogIsCut(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.define("sprocs", `"id":"s"`, `function () { for (let i = 0; i < 9; i++) console.log("x".repeat(1000)) }`).want(201)
	c.do("POST", coll+"/sprocs/s", "", key("p", wire.HeaderScriptLogging, "true")...).want(200).wantHeader(wire.HeaderScriptLog, strings.Repeat("x", 4096))
}

func TestAPageEndsAfterEnoughWork(t *testing.T) {
	if testing.Short() {
		t.Skip("takes over two seconds")
	}
	t.Parallel()
	endsEarly := func(c *client, text string, examined int) {
		t.Helper()
		page := c.page(text, inRange("0")...).want(200)
		equal(t, []any{page.retrieved(), page.header.Get(wire.HeaderContinuation) != ""}, []any{examined, true})
	}
	_, c := memory(t, local.Options{Partitions: 1, PageItems: 70})
	c.load(100, numbered)
	endsEarly(c, "SELECT * FROM c WHERE LENGTH(c.id) > 9", 70)

	c.define("udfs", `"id":"slow"`, `function () { for (const end = Date.now() + 35; Date.now() < end;); return false }`).want(201)
	endsEarly(c, "SELECT * FROM c WHERE udf.slow()", 63) // The clock is read for every 64th item.
}

func TestOneIndexTooManyReplacesTheOldest(t *testing.T) {
	var transactions atomic.Int64
	_, c := memory(t, local.Options{Partitions: 1, IndexFrom: 1, Now: func() time.Time {
		transactions.Add(1)
		return time.Now()
	}})
	c.load(10, numbered)
	builds := func(property int) bool {
		transactions.Store(0)
		c.page(fmt.Sprintf("SELECT * FROM c WHERE c.p%d = 1", property)).want(200)
		return transactions.Load() > 1
	}
	for i := range 32 {
		equal(t, builds(i), true)
	}
	equal(t, []bool{builds(0), builds(32), builds(1), builds(0)}, "[false true false true]")
}

func TestAQueryScansWhenItsIndexTakesTooLong(t *testing.T) {
	for delay, examined := range map[time.Duration]int{time.Second: 1, 31 * time.Second: 10} {
		synctest.Test(t, func(t *testing.T) {
			var slow atomic.Bool
			_, c := memory(t, local.Options{Partitions: 1, IndexFrom: 1, Now: func() time.Time {
				if slow.Load() {
					time.Sleep(delay)
				}
				return time.Now()
			}})
			c.load(10, numbered)
			slow.Store(true)
			page := c.page("SELECT VALUE c.n FROM c WHERE c.n = 3").want(200)
			equal(t, []any{page.rows(), page.retrieved()}, []any{[]string{"3"}, examined})
		})
	}
}

func TestAllVersionsReachBackADay(t *testing.T) {
	var time clock
	_, c := memory(t, local.Options{Now: time.now})
	start := c.changes("*", wire.FeedAllVersions).want(304).etag()
	c.create(numbered(0)).want(201)
	for i, step := range []struct {
		seconds int64
		status  int
	}{{24*60*60 - 1, 200}, {2, 400}} {
		time.seconds.Add(step.seconds)
		c.load(100, func(j int) string { return numbered(1 + 100*i + j) }) // Writes do the tidying.
		c.changes(start, wire.FeedAllVersions).want(step.status)
	}
}
