package local_test

import (
	"encoding/json"
	"flag"
	"net/http"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

var asQuery = []string{"Content-Type", wire.ContentTypeQuery}

// fuzzedRequests each have a seed for their body, and for the value of one header.
var fuzzedRequests = []struct {
	method, path        string
	headers             []string
	body, header, value string
}{
	{"POST", docs, nil, `{"id":"a","pk":"p","ttl":1,"n":[1e3,"\\"]}`, wire.HeaderPartitionKey, `["p"]`},
	{"PUT", docs + "/0", key("p0"), `{"id":"z","pk":"p0","n":"\u0000","_ts":1}`, "If-Match", "*"},
	{"PATCH", docs + "/0", key("p0"), `{"condition":"from c where c.n=0","operations":[{"op":"move","from":"/tags/0","path":"/n"}]}`, "Prefer", ""},
	{"GET", docs + "/0", key("p0"), "", wire.HeaderSessionToken, "0:-1#1,1:2"},
	{"POST", docs, key("p", wire.HeaderBatch, "true"), `[` + createOperation("a", "p") + `,{"operationType":"Delete","id":"a"}]`, wire.HeaderBatchAtomic, "false"},
	{"POST", docs, inRange("0", asQuery...), `{"query":"SELECT * FROM c WHERE c.n > @n ORDER BY c.day","parameters":[{"name":"@n","value":1}]}`,
		wire.HeaderContinuation, `{"at":"AAAAAAAAAAAA","digest":"AA==","skip":1}`},
	{"POST", docs, inRange("0", asQuery...), `{"query":"SELECT COUNT(1) FROM c GROUP BY c.day"}`, wire.HeaderContinuation, `{"at":"AAAAAAAAAAA=","batch":1}`},
	{"POST", docs, inRange("0", asQuery...), `{"query":"SELECT t FROM c JOIN t IN c.tags ORDER BY c.n DESC","resumeFilter":{"value":[1],"exclude":true}}`, wire.HeaderMaxItemCount, "2"},
	{"POST", docs, asQuery, `{"query":"SELECT DISTINCT TOP 2 c.day FROM c WHERE c.pk IN ('p0','p1')"}`, wire.HeaderPartitionKey, `["p0"]`},
	{"POST", docs, []string{wire.HeaderPlanRequest, "true"}, `{"query":"SELECT VALUE AVG(c.n) FROM c WHERE c.pk = 'p'"}`, wire.HeaderQueryFeatures, "Aggregate, Top"},
	{"GET", docs, nil, "", wire.HeaderEndEPK, "20"},
	{"GET", docs, []string{wire.HeaderFeedMode, wire.FeedLatest}, "", "If-None-Match", `"2"`},
	{"GET", docs, []string{wire.HeaderFeedMode, wire.FeedAllVersions}, "", "If-None-Match", `"5"`},
	{"POST", "dbs/d/colls", asQuery, `{"query":"SELECT * FROM r ORDER BY r.id"}`, wire.HeaderContinuation, `{"at":"AAAAAAAAAAAA","digest":"AA=="}`},
	{"POST", "dbs", nil, `{"id":"e"}`, wire.HeaderOfferAutoscale, `{"maxThroughput":1000}`},
	{"POST", "dbs/d/colls", nil, `{"id":"x","partitionKey":{"paths":["/a"]},"indexingPolicy":{"includedPaths":[{"path":"/*"}],"excludedPaths":[{"path":"/\"a/b\"/?"}]}}`,
		wire.HeaderOfferThroughput, "400"},
	{"PUT", coll, nil, `{"id":"c","partitionKey":{"paths":["/pk"],"version":2},"defaultTtl":-1,"computedProperties":[{"name":"m","query":"SELECT VALUE -c.n FROM c"}]}`, "If-Match", ""},
}

// FuzzGateway sends any body and header to each kind of request. None may be our fault, or leave an index wrong.
func FuzzGateway(f *testing.F) {
	minimizeBriefly(f)
	for i, r := range fuzzedRequests {
		f.Add(uint8(i), r.body, r.value)
	}
	// Opening an account costs as much as many requests, so one serves until an input changes it.
	var account *local.Account
	discard := func() {
		if account != nil {
			account.Close()
			account = nil
		}
	}
	f.Cleanup(discard)
	f.Fuzz(func(t *testing.T, kind uint8, body, value string) {
		var time clock
		if account == nil {
			account = must(local.OpenMemory(local.Options{Partitions: 1, IndexFrom: 1, Now: time.now}))
			connect(t, account).setUp()
			connect(t, account).load(5, numbered)
			checkIndex(connect(t, account))
		}
		c, r := connect(t, account), fuzzedRequests[int(kind)%len(fuzzedRequests)]
		reply := c.do(r.method, r.path, body, append([]string{r.header, value}, r.headers...)...)
		if reply.status >= http.StatusInternalServerError || len(reply.body) > 0 && !json.Valid(reply.body) {
			t.Fatalf("%d %s", reply.status, reply.body)
		}
		if reads := r.method == "GET" || strings.HasPrefix(r.body, `{"query"`); !reads && reply.status < http.StatusBadRequest {
			defer discard()
			checkIndex(c)
		}
	})
}

// checkIndex compares a filter that uses an index with the same filter where none can help.
func checkIndex(c *client) {
	const all = "SELECT VALUE c.id FROM c WHERE "
	equal(c.t, c.query(all+"c.n >= 0"), c.query(all+"c.n + 0 >= 0"))
}

// minimizeBriefly changes the default of -fuzzminimizetime. Every input that reaches new code is first minimized,
// for up to a minute, and SQLite's paths vary so much that the fuzzer would do nothing else.
func minimizeBriefly(f *testing.F) {
	if option := flag.Lookup("test.fuzzminimizetime"); option.Value.String() == option.DefValue {
		if err := option.Value.Set("10x"); err != nil {
			f.Fatal(err)
		}
	}
}
