package local_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// define creates or replaces a script. Its other properties come first.
func (c *client) define(feed, properties, body string) reply {
	c.t.Helper()
	return c.do("POST", coll+"/"+feed, `{`+properties+`,"body":`+string(rawjson.Quote(body))+`}`, wire.HeaderUpsert, "true")
}

// run runs a stored procedure in the partition p.
func (c *client) run(body, arguments string) reply {
	c.t.Helper()
	if r := c.define("sprocs", `"id":"s"`, body); r.status >= 400 {
		return r
	}
	return c.do("POST", coll+"/sprocs/s", arguments, key("p")...)
}

func TestStoredProcedures(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.bulk(`{"id":"a","pk":"p","n":1}`, `{"id":"b","pk":"p","n":2}`, `{"id":"elsewhere","pk":"q","n":4}`).want(200)
	for body, want := range map[string]string{
		`function () {}`: `""`,
		`function main(a, b) { __.response.setBody(twice(a) + b) }; function twice(n) { return 2 * n } // the end`: `5`,
		`function () { __.queryDocuments(__.getSelfLink(), {query: "SELECT VALUE SUM(c.n) FROM c WHERE c.n >= @n", parameters: [{name: "@n", value: 1}]},
			(e, rows) => __.response.setBody(rows)) }`: `[3]`,
		`function () { const page = continuation => __.readDocuments(__.getSelfLink(), {pageSize: 1, continuation},
			(e, rows, more) => { __.response.appendBody(rows[0].id); if (more.continuation) page(more.continuation) }); page() }`: `"ab"`,
		`function () { __.chain().filter(item => item.n > 0).sortByDescending(item => item.n).pluck("id").value() }`: `"[\"b\",\"a\"]"`,
		`function () { class Mine extends Error {}; const e = new Error(409, "taken");
			__.response.setBody([e.number, e.message, e instanceof Error, new Mine("m") instanceof Mine, new TypeError() instanceof Error, Error("x").message]) }`: `[409,"taken",true,true,true,"x"]`,
		`function () { __.response.setBody([new Uint8Array(1) instanceof Uint8Array, new ArrayBuffer(1) instanceof ArrayBuffer]) }`: `[true,true]`,
		`function () { const link = __.getAltLink() + "/docs/a";
			__.readDocument(link, (e, a) => __.readDocument(link, {ifNoneMatch: a._etag}, (e, item, more) => __.response.setBody([item, more.notModified]))) }`: `[null,true]`,
		`function () { __.readDocument(__.getAltLink() + "/docs/elsewhere", e => __.response.setBody(e.number)) }`: `404`,
		`function () { __.createDocument(__.getSelfLink(), {pk: "q"}, e => __.response.setBody(e.number)) }`:       `400`,
		`function () { __.createDocument("dbs/d/colls/other", {pk: "p"}, e => __.response.setBody(e.number)) }`:    `400`,
		`async function () {
			const call = (name, ...args) => new Promise((resolve, reject) => __[name](...args, (e, result) => e ? reject(e) : resolve(result)));
			const made = await call("createDocument", __.getSelfLink(), {pk: "p"});
			await call("replaceDocument", made._self, {...made, n: 9}, {etag: made._etag});
			const stale = await call("replaceDocument", made._self, made, {etag: made._etag}).catch(e => e.number);
			const patched = await call("patchDocument", made._self, [{op: "incr", path: "/n", value: 1}]);
			await call("deleteDocument", made._self);
			__.response.setBody([made.id.length, stale, patched.n]) }`: `[36,412,10]`,
		`function () { __.response.setBody(["ab".repeat(2), new Uint8Array(2).length, Array.from({length: 2}).fill(1).join()]) }`: `["abab",2,"1,1"]`,
		`function () { __.response.setBody([typeof require, typeof fetch, typeof process, typeof setTimeout].join("")) }`:         `"undefinedundefinedundefinedundefined"`,
	} {
		equal(t, string(c.run(body, "[2,1]").want(200).body), want)
	}
	c.run(`function ( {`, "").want(400, "does not compile")
	c.run("function () {\n  1 +* 2 }", "").want(400, "s:2:6")
	c.run("function f() {}\nfunction g() { 1 +* 2 }", "").want(400, "s:2:19")
	c.run(`42`, "").want(400, "not a function")
	c.do("POST", coll+"/sprocs/none", "", key("p")...).want(404)
}

func TestJavaScriptQueries(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.load(1100, func(i int) string { return fmt.Sprintf(`{"id":"%d","pk":"p","n":%[1]d}`, i) })
	c.create(`{"id":"nested","pk":"p","n":-1,"home":{"zip":1},"pets":["cat","dog"]}`).want(201)
	const sizes = `function () { const sizes = []; const next = continuation => QUERY({continuation}, (e, rows, more) => {
		sizes.push(rows.length + " from " + rows[0].n); EACH; more.continuation ? next(more.continuation) : __.response.setBody(sizes) }); next() }`
	paged := func(query, each string) string {
		return strings.NewReplacer("QUERY(", query, "EACH", each).Replace(sizes)
	}
	const answer = `(e, rows) => __.response.setBody(rows)`
	for _, test := range [][2]string{
		{`function () { __.chain().filter(item => item.home.zip == 1).pluck("id").value(` + answer + `) }`, `["nested"]`},
		{`function () { __.unwind(item => item.pets, (item, pet) => item.id + " " + pet, ` + answer + `) }`, `["nested cat","nested dog"]`},
		{`function () { __.chain().pluck("pets").flatten().value(` + answer + `) }`, `["cat","dog"]`},
		{paged(`__.chain().filter(item => item.n >= 950).sortByDescending(item => item.n).value(`, ""), `["100 from 1099","50 from 999"]`},
		{paged(`__.filter(item => item.n % 10 == 0, `, ""), `["100 from 0","10 from 1000"]`},
		{paged(`__.filter(item => item.n % 5 == 0, `, "rows.forEach(row => __.deleteDocument(row._self))"), `["100 from 0","100 from 500","20 from 1000"]`},
	} {
		equal(t, string(c.run(test[0], "").want(200).body), test[1])
	}
	equal(t, c.count(), 881)
}

func TestAFailedScriptChangesNothing(t *testing.T) {
	_, c := memory(t, local.Options{ScriptTime: time.Minute})
	const write = `__.createDocument(__.getSelfLink(), {id: "a", pk: "p"});`
	for ending, cause := range map[string]string{
		"\n" + `throw new Error(400, "no")`: "on line 2: Error: no",
		write:                               "already exists",
		`Promise.reject("unheard")`:         "unheard",
		`(function f() { f() })()`:          "nested more than",
		`new Float64Array(2e8)`:             "more than 256 MB",
		`try { getContext().abort(new Error("stop")) } catch {}`: "stop",
	} {
		c.run("function () {"+write+ending+"}", "").want(400, cause)
	}
	c.run("function () {"+write+write+"}", "").wantHeader(wire.HeaderSubstatus, "409")
	c.run("function () {"+write+`__.response.setBody("x".repeat(5e6)) }`, "").want(413)
	equal(t, c.count(), 0)
}

func TestRunawayScriptsAreStopped(t *testing.T) {
	_, c := memory(t, local.Options{ScriptTime: 50 * time.Millisecond})
	c.run(`function () { __.createDocument(__.getSelfLink(), {id: "a", pk: "p"}); for (;;) try { for (;;); } catch {} }`, "").want(408, "was stopped")
	c.run(`function () { const again = () => Promise.resolve().then(again); again() }`, "").want(408)
	c.create(`{"id":"a","pk":"p"}`).want(201)
	c.define("udfs", `"id":"spin"`, `function () { for (;;); }`).want(201)
	c.page("SELECT VALUE udf.spin() FROM c").want(408)
}

func TestAScriptThatHoardsMemoryIsStopped(t *testing.T) {
	if testing.Short() {
		t.Skip("fills 256 MB")
	}
	_, c := memory(t, local.Options{ScriptTime: time.Minute})
	c.run(`function () { const hoard = []; while (hoard.length < 4000) hoard.push(new ArrayBuffer(1e6)) }`, "").want(400, "memory")

	c.load(2000, numbered)
	c.define("udfs", `"id":"hoard"`, `function () { (globalThis.hoard ??= []).push(new ArrayBuffer(4e5)) }`).want(201)
	c.page("SELECT VALUE COUNT(udf.hoard()) FROM c", wire.HeaderParallelize, "false", wire.HeaderPartitionKey, "[]").want(400, "memory")
}

func TestScriptsCannotReadSourceMaps(t *testing.T) {
	_, c := memory(t, local.Options{})
	path := filepath.Join(t.TempDir(), "map")
	if err := os.WriteFile(path, []byte("not a source map, so reading it would fail"), 0o600); err != nil {
		t.Fatal(err)
	}
	comment := "\n//# sourceMappingURL=file://" + filepath.ToSlash(path)
	c.run("function f(code) { eval(code) };"+comment, "["+string(rawjson.Quote("1"+comment))+"]").want(200)
}

func TestTriggers(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.define("triggers", `"id":"stamp","triggerType":"Pre","triggerOperation":"Create"`,
		`function () { const request = getContext().getRequest(); request.setBody({...request.getBody(), by: request.getOperationType()}) }`).want(201)
	c.define("triggers", `"id":"audit","triggerType":"Post","triggerOperation":"All"`,
		`function () { __.createDocument(__.getSelfLink(), {id: "audit of " + __.response.getBody().id, pk: "p"}) }`).want(201)
	c.define("triggers", `"id":"bad","triggerType":"During","triggerOperation":"All"`, `function () {}`).want(400, "Pre or Post")

	c.create(`{"id":"a","pk":"p"}`, wire.HeaderPreTriggers, "stamp", wire.HeaderPostTriggers, "audit").want(201, `"by":"Create"`)
	c.read("p", "audit of a").want(200)
	c.do("PUT", docs+"/a", `{"id":"a","pk":"p"}`, key("p", wire.HeaderPostTriggers, "audit")...).want(400, "already exists")
	c.read("p", "a").want(200, `"by"`)
	c.do("DELETE", docs+"/a", "", key("p", wire.HeaderPreTriggers, "stamp")...).want(400, "cannot run")
	c.create(`{"id":"b","pk":"p"}`, wire.HeaderPreTriggers, "none").want(400, "does not exist")

	c.define("triggers", `"id":"show","triggerType":"Pre","triggerOperation":"All"`,
		`function () { const item = __.request.getBody(); throw [item.by, item._self].join(" at ") }`).want(201)
	self := c.read("p", "a").get("_self")
	c.do("PUT", docs+"/a", `{"id":"a","pk":"p","by":"me"}`, key("p", wire.HeaderPreTriggers, "show")...).want(400, "me at "+self)
	c.do("DELETE", docs+"/a", "", key("p", wire.HeaderPreTriggers, "show")...).want(400, "Create at "+self)
	c.define("triggers", `"id":"early","triggerType":"Pre","triggerOperation":"All"`, `function () { getContext().getResponse() }`).want(201)
	c.create(`{"id":"b","pk":"p"}`, wire.HeaderPreTriggers, "early").want(400, "no response")
}

func TestUserDefinedFunctions(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.create(`{"id":"a","pk":"p","list":[1,2]}`).want(201)
	c.define("udfs", `"id":"f"`, `function (list, mode) { if (!list) throw "no list"; return mode !== 1 ? {sum: list[0] + list[1]} : undefined }`).want(201)
	equal(t, c.query("SELECT udf.f(c.list, null) AS a, udf.f(c.list, 1) AS b, udf.f(c.none) AS skipped FROM c"), `[{"a":{"sum":3}}]`)
	c.page("SELECT udf.f() FROM c").want(400, "no list")
	c.page("SELECT udf.none() FROM c").want(400, "none")
}
