package local_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func TestItemLifecycle(t *testing.T) {
	_, c := memory(t, local.Options{})
	const kept = `{"id":"a b%é","pk":"p","z":1.50,"big":12345678901234567890,"a":"<\u00e9>"`
	created := c.create(kept+`, "_etag": "mine"}`).want(201, kept+`,"_rid":`)
	etag := created.header.Get("Etag")
	equal(t, created.get("_etag"), etag)
	equal(t, string(c.read("p", "a b%é").want(200).wantHeader(wire.HeaderCharge, "1").body), string(created.body))
	c.read("p", "a b%é", "If-None-Match", etag).want(304)
	c.read("other", "a b%é").want(404)
	c.create(kept + "}").want(409)
	c.create(`{"id":"a b%é","pk":"other"}`).want(201)

	const path, changed = docs + "/a b%é", `{"id":"a b%é","pk":"p","n":2}`
	replaced := c.do("PUT", path, changed, key("p", "If-Match", etag)...).want(200)
	equal(t, replaced.get("_rid"), created.get("_rid"))
	c.do("PUT", path, changed, key("p", "If-Match", etag)...).want(412)
	c.create(changed, wire.HeaderUpsert, "true", "If-Match", etag).want(412)
	c.do("DELETE", path, "", key("p", "If-Match", etag)...).want(412)
	equal(t, len(c.create(changed, wire.HeaderUpsert, "true", "Prefer", wire.PreferMinimal).want(200).body), 0)
	c.do("DELETE", path, "", key("p")...).want(204)
	c.do("PUT", path, changed, key("p")...).want(404)
	c.upsert(changed).want(201)
}

func TestItemRefusals(t *testing.T) {
	_, c := memory(t, local.Options{})
	nested := func(depth int) string {
		return `{"id":"deep","pk":"p","v":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"
	}
	for _, test := range []struct {
		item   string
		status int
		cause  string
	}{
		{`{"id":"a","pk":"p"`, 400, "not valid JSON"},
		{`{"id":"a","pk":"p","pk":"p"}`, 400, "duplicate"},
		{`[1]`, 400, "JSON object"},
		{`{"pk":"p"}`, 400, "no id"},
		{`{"id":1,"pk":"p"}`, 400, "no id"},
		{`{"id":"a/b","pk":"p"}`, 400, "choose another"},
		{`{"id":"` + strings.Repeat("x", 1024) + `","pk":"p"}`, 400, "1023"},
		{`{"id":"` + strings.Repeat("x", 1023) + `","pk":"p"}`, 201, ""},
		{`{"id":"a","pk":"q"}`, 400, "differs"},
		{`{"id":"a","pk":"p","n":[-1e999]}`, 400, "too large"},
		{`{"id":"a","pk":"p","n":"1e999 \"[\\","m":1e300}`, 201, ""},
		{nested(129), 400, "nested"},
		{nested(128), 201, ""},
		{`{"id":"big","pk":"p","v":"` + strings.Repeat("x", 2<<20) + `"}`, 413, "2 MB"},
		{`{"id":"big","pk":"p","v":"` + strings.Repeat("x", 2<<20-40) + `"}`, 201, ""},
	} {
		c.do("POST", docs, test.item, key("p")...).want(test.status, test.cause)
	}
	c.do("POST", docs, `{"id":"b","pk":"p"}`).want(400).wantHeader(wire.HeaderSubstatus, "1001")
	c.do("POST", docs, `{"id":"b"}`, wire.HeaderPartitionKey, `[{}]`).want(201)
	c.do("GET", docs+"/b", "", wire.HeaderPartitionKey, `[null]`).want(404)
	c.create(`{"id":"b","pk":"`+strings.Repeat("k", 2049)+`"}`).want(400, "2048")
	c.do("GET", "dbs/d/colls/none/docs/a", "", key("p")...).want(404).wantHeader(wire.HeaderSubstatus, "1003")
	c.read("p", "a", wire.HeaderIntendedContainer, "AAAAAAAAAAA=").want(400).wantHeader(wire.HeaderSubstatus, "1024")
}

func TestPatch(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.create(`{"id":"a","pk":"p","n":1}`).want(201)
	patch := func(condition, operations string) reply {
		return c.do("PATCH", docs+"/a", fmt.Sprintf(`{"condition":%q,"operations":[%s]}`, condition, operations), key("p")...)
	}
	const increment = `{"op":"incr","path":"/n","value":2}`
	patch("from c where c.n = 1", increment).want(200, `"n":3,"_rid"`)
	patch("from c where c.n = 1", increment).want(412)
	patch("where", increment).want(400, "condition")
	patch("", increment+`,{"op":"remove","path":"/none"}`).want(400, "operation 2")
	patch("", `{"op":"set","path":"/id","value":"b"}`).want(400, "cannot change")
	patch("", `{"op":"set","path":"/pk","value":"q"}`).want(400, "cannot change")
	patch("", `{"op":"set","path":"/_ts","value":1}`).want(400, "system")
	c.read("p", "a").want(200, `"n":3,`)

	large := `{"op":"set","path":"/%s","value":"` + strings.Repeat("x", 1<<20+1) + `"}`
	patch("", fmt.Sprintf(large, "first")).want(200)
	patch("", fmt.Sprintf(large, "second")).want(413)
}

func createOperation(id, pk string) string {
	return fmt.Sprintf(`{"operationType":"Create","resourceBody":{"id":%q,"pk":%q}}`, id, pk)
}

func TestBatchIsAtomic(t *testing.T) {
	_, c := memory(t, local.Options{})
	equal(t, c.batch("p", createOperation("a", "p"),
		`{"operationType":"Patch","id":"a","resourceBody":{"operations":[{"op":"set","path":"/n","value":1}]}}`,
		`{"operationType":"Read","id":"a"}`).want(200, `"n":1`).statuses(), "[201 200 200]")

	for failure, status := range map[string]string{
		createOperation("a", "p"):                                 "409",
		createOperation("x", "q"):                                 "400",
		`{"operationType":"Delete","id":"a","ifMatch":"\"old\""}`: "412",
		`{"operationType":"Read","id":"none"}`:                    "404",
	} {
		equal(t, c.batch("p", createOperation("b", "p"), failure, createOperation("c", "p")).want(207).statuses(), "[424 "+status+" 424]")
	}
	equal(t, c.query("SELECT VALUE c.id FROM c"), `["a"]`)
	equal(t, c.count(), 1)

	c.batch("p").want(400, "no operations")
	c.batch("p", strings.Repeat(createOperation("a", "p")+",", 100)+createOperation("a", "p")).want(400, "100")
}

func TestBulkGoesOnAfterARefusal(t *testing.T) {
	_, c := memory(t, local.Options{})
	equal(t, c.bulk(`{"id":"a","pk":1}`, `{"id":"a","pk":1.0}`, `{"pk":2}`, `{"id":"a","pk":true}`).want(207).statuses(), "[201 409 400 201]")

	c.create(`{"id":"big","pk":"p","v":"` + strings.Repeat("x", 1500<<10) + `"}`).want(201)
	const read = `{"operationType":"Read","id":"big"}`
	equal(t, c.batch("p", read, read, read, read).want(207, "3402").statuses(), "[424 424 424 413]")
}

func TestUniqueKeys(t *testing.T) {
	_, c := memory(t, local.Options{}, `"uniqueKeyPolicy":{"uniqueKeys":[{"paths":["/name/first","/n"]}]}`)
	c.create(`{"id":"a","pk":"p","name":{"first":"Ann"},"n":1}`).want(201)
	c.create(`{"id":"b","pk":"p","name":{"first":"Ann"},"n":1.0}`).want(409, "unique")
	c.create(`{"id":"b","pk":"q","name":{"first":"Ann"},"n":1}`).want(201)
	c.create(`{"id":"b","pk":"p","name":{"first":"ann"},"n":1}`).want(201)
	c.create(`{"id":"missing","pk":"p"}`).want(201)
	c.create(`{"id":"null","pk":"p","n":null}`).want(409)
	c.upsert(`{"id":"a","pk":"p","name":{"first":"Ann"},"n":1,"more":true}`).want(200)
	c.upsert(`{"id":"a","pk":"p","name":{"first":"Ann"},"n":2}`).want(200)
	c.upsert(`{"id":"b","pk":"p","name":{"first":"Ann"},"n":1}`).want(200)
	c.do("PUT", coll, `{"id":"c","partitionKey":{"paths":["/pk"],"version":2}}`).want(http.StatusForbidden, "unique keys")
	c.do("POST", "dbs/d/colls", `{"id":"e","partitionKey":{"paths":["/pk"]},"uniqueKeyPolicy":{"uniqueKeys":[{"paths":["/a/[]/b"]}]}}`).want(400, "array")
}

func TestTimeToLive(t *testing.T) {
	var time clock
	_, c := memory(t, local.Options{Now: time.now, Partitions: 1}, `"defaultTtl":10`)
	for _, item := range []string{`"default"`, `"short","ttl":5`, `"never","ttl":-1`, `"renewed"`} {
		c.create(`{"pk":"p","id":` + item + `}`).want(201)
	}
	for _, bad := range []string{"0", "null", "1.5", `"5"`, "2147483648"} {
		c.create(`{"id":"bad","pk":"p","ttl":`+bad+`}`).want(400, "ttl")
	}
	ids := func() []string { return c.query("SELECT VALUE c.id FROM c") }

	time.seconds.Store(5)
	c.read("p", "short").want(404)
	c.upsert(`{"id":"renewed","pk":"p"}`).want(200)
	time.seconds.Store(10)
	equal(t, ids(), `["never" "renewed"]`)
	c.create(`{"id":"short","pk":"p","ttl":1}`).want(201)

	time.seconds.Store(11)
	equal(t, c.count(), 2)
	time.seconds.Store(15)
	c.do("PUT", coll, `{"id":"c","partitionKey":{"paths":["/pk"],"version":2}}`).want(200)
	c.create(`{"id":"ignored","pk":"p","ttl":1}`).want(201)
	time.seconds.Store(1000)
	equal(t, ids(), `["never" "ignored"]`)
}

func TestSessionTokens(t *testing.T) {
	_, c := memory(t, local.Options{Partitions: 1})
	c.create(`{"id":"a","pk":"p"}`).wantHeader(wire.HeaderSessionToken, "0:-1#1")
	c.read("p", "a", wire.HeaderSessionToken, "0:-1#1").want(200)
	c.read("p", "a", wire.HeaderSessionToken, "0:-1#2").want(404).wantHeader(wire.HeaderSubstatus, "1002")
	c.read("p", "a", wire.HeaderSessionToken, "nonsense").want(400)
}

func TestDeleteByPartitionKey(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.load(2100, func(i int) string { return fmt.Sprintf(`{"id":"%d","pk":"%t"}`, i, i == 7) })
	c.do("POST", coll+"/operations/partitionkeydelete", "", key("false")...).want(200)
	equal(t, c.query("SELECT VALUE c.id FROM c"), `["7"]`)
}

func TestLinksDoNotMixNamesAndRIDs(t *testing.T) {
	_, c := memory(t, local.Options{})
	item := c.create(`{"id":"a","pk":"p"}`).want(201)
	c.do("DELETE", docs+"/"+item.get("_rid"), "", key("p")...).want(404)
	c.do("DELETE", c.do("GET", coll, "").get("_self")+"docs/a", "", key("p")...).want(400, "no _rid")
	c.run(`function () { __.deleteDocument(__.getSelfLink() + "docs/a") }`, "").want(400, "no _rid")
	c.do("DELETE", item.get("_self"), "", key("p")...).want(204)
}

func TestReplaceChangesAnID(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.bulk(`{"id":"a","pk":"p"}`, `{"id":"taken","pk":"p"}`).want(200)
	c.do("PUT", docs+"/a", `{"id":"taken","pk":"p"}`, key("p")...).want(409)
	c.do("PUT", docs+"/a", `{"id":"b","pk":"p"}`, key("p")...).want(200)
	c.read("p", "a").want(404)
	c.read("p", "b").want(200)
	equal(t, c.query("SELECT VALUE c.id FROM c", key("p")...), `["b" "taken"]`)
}

func TestARefusedCreateLeavesItsIDFree(t *testing.T) {
	_, c := memory(t, local.Options{}, `"defaultTtl":-1`, `"uniqueKeyPolicy":{"uniqueKeys":[{"paths":["/v"]}]}`)
	statuses := c.bulk(`{"id":"a","pk":"p","v":1}`, `{"id":"b","pk":"p","v":1}`, `{"id":"c","pk":"p","ttl":0}`, `{"id":"d","pk":"p","v":2}`).statuses()
	equal(t, statuses, "[201 409 400 201]")
	c.read("p", "b").want(404)
	c.read("p", "c").want(404)
	equal(t, c.bulk(`{"id":"b","pk":"p","v":3}`, `{"id":"c","pk":"p"}`).statuses(), "[201 201]")
}
