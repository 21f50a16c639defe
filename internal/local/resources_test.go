package local_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func TestSignatures(t *testing.T) {
	_, c := memory(t, local.Options{})
	(&client{t, c.transport, c.endpoint, []byte("another key")}).do("GET", "dbs", "").want(401, "signature")
	c.do("GET", "dbs", "", "Authorization", "type=aad&ver=1.0&sig=token").want(401)
	c.do("GET", "dbs", "", wire.HeaderDate, "today").want(401, "x-ms-date")
	c.do("GET", "dbs", "", wire.HeaderDate, time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat)).want(403, "clock")

	read := c.request("GET", coll, "")
	c.do("DELETE", coll, "", "Authorization", read.Header.Get("Authorization"), wire.HeaderDate, read.Header.Get(wire.HeaderDate)).want(401)
}

func TestPathsByRID(t *testing.T) {
	_, c := memory(t, local.Options{})
	created := c.create(`{"id":"a","pk":"p"}`).want(201)
	date := time.Now().UTC().Format(http.TimeFormat)
	signature := wire.Signature(emulatorKey, "GET", "docs", strings.ToLower(created.get("_rid")), date)
	c.do("GET", created.get("_self"), "", key("p", wire.HeaderDate, date, "Authorization", wire.Authorization(signature))...).want(200, `"id":"a"`)
	c.do("GET", created.get("_self"), "", key("q")...).want(404)
	c.do("DELETE", c.do("GET", coll, "").get("_self"), "").want(204)
	c.do("GET", coll, "").want(404).wantHeader(wire.HeaderSubstatus, "")
}

func TestContainerDefinitions(t *testing.T) {
	_, c := memory(t, local.Options{}, `"future":{"kept":1.0}`)
	read := c.do("GET", coll, "").want(200, `"future":{"kept":1.0}`, `"excludedPaths":[{"path":"/\"_etag\"/?"}]`, `"mode":"LastWriterWins"`)
	c.do("PUT", coll, string(read.body), "If-Match", read.etag()).want(200)
	c.do("PUT", coll, string(read.body), "If-Match", read.etag()).want(412)
	c.do("PUT", coll, `{"id":"c","partitionKey":{"paths":["/other"],"version":2}}`).want(400, "cannot change")
	c.do("POST", "dbs/d/colls", string(read.body)).want(409)
	c.do("POST", "dbs/none/colls", string(read.body)).want(404)

	for setting, cause := range map[string]string{
		`"id":"a?"`: "choose another",
		`"id":"` + strings.Repeat("x", 256) + `"`:                       "255",
		`"partitionKey":null`:                                           "no partition key",
		`"partitionKey":{"paths":["pk"]}`:                               "write it like",
		`"partitionKey":{"paths":["/a","/b"]}`:                          "MultiHash",
		`"defaultTtl":0`:                                                "defaultTtl",
		`"defaultTtl":"1"`:                                              "cannot be a JSON string",
		`"indexingPolicy":{"indexingMode":"eventual"}`:                  "indexing mode",
		`"indexingPolicy":{"includedPaths":[{"path":"/a"}]}`:            "end it with",
		`"indexingPolicy":{"includedPaths":[{"path":"/a/?"}]}`:          "include or exclude /*",
		`"indexingPolicy":{"compositeIndexes":[[{"path":"/a"}]]}`:       "2 to 8",
		`"indexingPolicy":{"vectorIndexes":[{"path":"/v"}]}`:            "no embedding",
		`"indexingPolicy":{"indexingMode":"none"},"defaultTtl":1`:       "needs indexing",
		`"computedProperties":[{"name":"x","query":"SELECT * FROM c"}]`: "computed property",
	} {
		definition := rawjson.ParseObject([]byte(`{"id":"new","partitionKey":{"paths":["/pk"]}}`))
		for name, value := range rawjson.Members([]byte("{" + setting + "}")) {
			definition.Set(name, value)
		}
		c.do("POST", "dbs/d/colls", string(definition.Bytes())).want(400, cause)
	}
	equal(t, c.do("GET", "dbs/d/colls", "").get("_count"), 1)
}

func TestSettingsInAnotherLetterCaseAreUnknown(t *testing.T) {
	var time clock
	_, c := memory(t, local.Options{Now: time.now}, `"defaultTTL":1`)
	c.create(`{"id":"a","pk":"p"}`).want(201)
	time.seconds.Add(2)
	c.read("p", "a").want(200)
}

func TestListsPageByPosition(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "[a b c d e f]",
		"SELECT * FROM r WHERE r.id != 'c'":  "[a b d e f]",
		"SELECT TOP 3 * FROM r":              "[a b c]",
		"SELECT * FROM r ORDER BY r.id DESC": "[e d c b a]",
	} {
		for feed, settings := range map[string]string{"dbs": "", "dbs/d/colls": `,"partitionKey":{"paths":["/pk"]}`, coll + "/udfs": `,"body":"function () {}"`} {
			_, c := memory(t, local.Options{})
			switch feed {
			case "dbs":
				c.do("DELETE", "dbs/d", "").want(204)
			case "dbs/d/colls":
				c.do("DELETE", coll, "").want(204)
			}
			create := func(id rune) { c.do("POST", feed, fmt.Sprintf(`{"id":"%c"%s}`, id, settings)).want(201) }
			for _, id := range "abcde" {
				create(id)
			}
			var ids []string
			for token, first := "", true; first || token != ""; first = false {
				method, body, headers := "GET", "", []string{wire.HeaderMaxItemCount, "2", wire.HeaderContinuation, token}
				if text != "" {
					method, body, headers = "POST", `{"query":"`+text+`"}`, append(headers, "Content-Type", wire.ContentTypeQuery)
				}
				page := c.do(method, feed, body, headers...).want(200)
				for row := range rawjson.Elements(rawjson.ParseObject(page.body)[1].Value) {
					ids = append(ids, rawjson.Text(rawjson.Get(row, "id")))
				}
				if token = page.header.Get(wire.HeaderContinuation); first {
					c.do("DELETE", feed+"/"+ids[0], "").want(204)
					c.do("DELETE", feed+"/"+ids[1], "").want(204)
					create('f')
				}
			}
			equal(t, []any{feed, text, ids}, []any{feed, text, want})
		}
	}
}

func TestOffers(t *testing.T) {
	_, c := memory(t, local.Options{})
	const definition = `{"id":"big","partitionKey":{"paths":["/pk"]}}`
	c.do("POST", "dbs/d/colls", definition, wire.HeaderOfferThroughput, "450").want(400, "steps of 100")
	rid := c.do("POST", "dbs/d/colls", definition, wire.HeaderOfferThroughput, "60000").want(201).get("_rid")
	equal(t, c.do("GET", "dbs/d/colls/big/pkranges", "").get("_count"), 6)
	found := c.do("POST", "offers", fmt.Sprintf(`{"query":"SELECT * FROM c WHERE c.offerResourceId = '%s'"}`, rid), "Content-Type", wire.ContentTypeQuery)
	offer := "offers/" + rawjson.Text(rawjson.Get([]byte(strings.Trim(found.get("Offers"), "[]")), "id"))

	c.do("GET", offer, "").want(200).wantHeader(wire.HeaderMinThroughput, "600")
	c.do("PUT", offer, `{"content":{"offerThroughput":500}}`).want(400, "600")
	c.do("PUT", offer, `{"content":{"offerThroughput":700}}`).want(200)
	c.do("PUT", offer, `{"content":{"offerAutopilotSettings":{"maxThroughput":9000}}}`).want(400, "migrate")
	c.do("PUT", offer, `{}`, wire.HeaderMigrateToAutoscale, "true").want(200, `"maxThroughput":6000`, `"offerThroughput":600`)
	c.do("PUT", offer, `{}`, wire.HeaderMigrateToManual, "true").want(200, `"offerThroughput":6000`)
	c.do("DELETE", "dbs/d", "").want(204)
	equal(t, c.do("GET", "offers", "").get("_count"), 0)
}

func TestRangesAsAChangeFeed(t *testing.T) {
	account, c := memory(t, local.Options{})
	etag := c.do("GET", coll+"/pkranges", "").want(200).etag()
	c.do("GET", coll+"/pkranges", "", "If-None-Match", etag).want(304)
	if err := account.Split(t.Context(), "d", "c", "1"); err != nil {
		t.Fatal(err)
	}
	equal(t, c.do("GET", coll+"/pkranges", "", "If-None-Match", etag).want(200, `"parents":["1"]`).get("_count"), 2)
}

func TestCharges(t *testing.T) {
	_, c := memory(t, local.Options{}, `"indexingPolicy":{"indexingMode":"none"}`)
	const open = `{"id":"a","pk":"p","v":"`
	item := open + strings.Repeat("x", 100<<10-len(open)-2) + `"}`
	c.create(item).wantHeader(wire.HeaderCharge, "50")
	c.read("p", "a").wantHeader(wire.HeaderCharge, "10")
	c.upsert(item).wantHeader(wire.HeaderCharge, "100")
	c.create(item).want(409).wantHeader(wire.HeaderCharge, "1")
}

func TestConflictResolutionIsFixedAtCreation(t *testing.T) {
	_, c := memory(t, local.Options{})
	c.do("PUT", coll, `{"id":"c","partitionKey":{"paths":["/pk"],"version":2},"conflictResolutionPolicy":{"mode":"Custom"}}`).want(400, "cannot change")
}
