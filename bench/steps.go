//go:build linux

package main

import (
	"strings"

	"github.com/cosmosshell/cosmosshell/shell/render"
)

// growth is how a step's cost may follow the size of the container.
type growth bool

const (
	flat   growth = false
	linear growth = true
)

// step is one job of the wide suite, as a command line and as the arguments of the tool that it starts with.
// In any of its text, #count stands for the number of documents and #key for the first one's partition key.
type step struct {
	growth    growth
	line      string
	arguments string // empty if MCP has no such job
	want      string // in the output, at the prompt as in JSON
}

const (
	newItem    = `{"id":"new","customer":"#key","total":-1}`
	upsertNew  = `[{"op":"upsert","item":` + newItem + `}]`
	markSeen   = `[{"op":"set","path":"/seen","value":true}]`
	totalOfOne = `{"field":"total","op":"eq","value":7919}`
	byTotals   = "SELECT * FROM c ORDER BY c.total"
	addScript  = `function (a, b) { getContext().getResponse().setBody(a + b); }`
)

func querying(g growth, text, want string) step {
	return step{g, `query "` + text + `"`, `{"query":"` + text + `"}`, want}
}

// command returns the name that the line starts with.
func (s step) command() string { return strings.Fields(s.line)[0] }

func (s step) label() string {
	return "`" + strings.ReplaceAll(render.Cut(s.line, 80), "|", `\|`) + "`"
}

// The steps that the summary shows.
var (
	importing    = step{linear, "import items.jsonl", `{"file":"items.jsonl"}`, "#count"}
	printing     = step{flat, "print d0 #key", `{"id":"d0","key":"#key"}`, "city0"}
	seeking      = querying(flat, "SELECT VALUE c.id FROM c WHERE c.total = 7919", "d1")
	scanning     = querying(linear, "SELECT VALUE c.id FROM c WHERE c.total * 2 = 15838", "d1")
	exporting    = step{linear, "export rows.jsonl --force", `{"file":"rows.jsonl","force":true}`, "#count"}
	exportingCSV = step{linear, "export rows.csv --force", `{"file":"rows.csv","force":true}`, "#count"}
	sorting      = step{linear, `export rows.jsonl --force --query "` + byTotals + `"`, `{"file":"rows.jsonl","force":true,"query":"` + byTotals + `"}`, "#count"}
	removing     = step{linear, "rm d*7 --key id --force", `{"pattern":"d*7","key":"id"}`, ""}
	copying      = step{linear, "cp /bench/items /spare/items", `{"source":"/bench/items","destination":"/spare/items"}`, ""}

	mainJobs = []struct {
		name string
		step step
	}{
		{"`print`", printing}, {"Indexed query", seeking}, {"Scan", scanning}, {"`import`", importing}, {"`export`", exporting},
		{"As CSV", exportingCSV}, {"With `ORDER BY`", sorting}, {"`rm` a tenth", removing}, {"`cp`", copying},
	}
)

// steps start in an empty container named items. Every command has one.
var steps = []step{
	importing,
	{flat, "ls --max 10", `{"max":10}`, "city"},
	{flat, "ls #key --max 1", `{"filter":"#key","max":1}`, "city"},
	printing,
	{flat, "mkitem " + newItem, `{"data":` + newItem + `}`, ""},
	{flat, "replace " + newItem, `{"data":` + newItem + `}`, ""},
	{flat, "create item " + newItem + " --force", `{"item":"item","name":` + newItem + `,"force":true}`, ""},
	{flat, "patch incr new #key /total 1", `{"op":"incr","id":"new","pk":"#key","path":"/total","value":1}`, ""},
	{flat, "batch run " + upsertNew + " --pk #key", `{"subcommand":"run","data":` + upsertNew + `,"partition-key":"#key"}`, ""},
	{flat, "bulk run " + upsertNew + " --yes", `{"subcommand":"run","data":` + upsertNew + `}`, ""},
	{flat, "edit new #key", "", "Saved"},
	{flat, "delete item new --key id --pk #key --force", `{"item":"item","pattern":"new","key":"id","partition-key":"#key"}`, "new"},
	{flat, "mkitem " + newItem, `{"data":` + newItem + `}`, ""},
	{flat, "rm new --key id --pk #key --force", `{"pattern":"new","key":"id","partition-key":"#key"}`, "new"},

	// The first query or watch that needs an index builds it.
	{linear, "watch --from-beginning --max 1", "", "city"},
	{flat, "watch --from-beginning --max 10", "", "city"},
	querying(linear, "SELECT VALUE c.id FROM c WHERE c.total = 15838", "d2"),
	seeking,
	querying(flat, "SELECT TOP 10 c.id FROM c ORDER BY c.total", "d0"),
	scanning,
	querying(linear, "SELECT DISTINCT VALUE c.city FROM c", "city7"),
	querying(linear, "SELECT VALUE COUNT(1) FROM (SELECT DISTINCT VALUE c.id FROM c)", "#count"),
	{flat, `query "SELECT * FROM c WHERE c.total = 7919" --explain`, `{"query":"SELECT * FROM c WHERE c.total = 7919","explain":true}`, "total"},
	{flat, "find --filter " + totalOfOne, `{"filter":` + totalOfOne + `}`, "city1"},
	{linear, "count", `{}`, "#count"},
	{linear, "aggregate sum total --group-by city", `{"function":"sum","field":"total","group-by":["city"]}`, "city7"},
	{linear, `query "SELECT c.total FROM c" | filter '.values | length'`, "", "#count"},
	{linear, `query "SELECT c.total FROM c" | jq '.values | length'`, "", "#count"},
	{linear, `query "SELECT c.total FROM c" | chart total --bins 8`, "", ""},
	{linear, `query "SELECT c.id, c.total FROM c" | ftab --sort total --take 5`, "", "d0"},
	// Indented, a nested document is thirty times its size.
	{linear, `query "SELECT * FROM c" --max 100000 > rows.json`, "", ""},

	{flat, "schema --sample 10", `{"sample":10}`, "city"},
	{flat, "catalog", `{}`, "items"},
	{flat, "info", `{}`, "items"},
	{linear, "info --partitions --detailed", `{"partitions":true,"detailed":true}`, "items"},
	{flat, "insight set orders", `{"subcommand":"set","note":"orders"}`, ""},
	{flat, "changes", `{}`, ""},
	{flat, "definition show", `{"subcommand":"show"}`, keyPath},
	{flat, "index show", `{"subcommand":"show"}`, ""},
	{flat, "throughput show", `{"subcommand":"show"}`, ""},
	{flat, "conflict show", `{"subcommand":"show"}`, ""},
	{flat, "ttl show", `{"subcommand":"show"}`, ""},
	{flat, "bucket", `{}`, ""},
	{flat, "can-i write", `{"action":"write"}`, ""},
	{flat, "doctor --query --no-update-check", `{"query":true,"no-update-check":true}`, ""},
	{flat, "sproc list", "", ""},
	{flat, "echo '" + addScript + "' | sproc create add; sproc exec add [40, 2] --pk #key", "", "42"},
	{flat, "udf list", "", ""},
	{flat, "trigger list", "", ""},
	{flat, "cd /bench/items", `{"item":"/bench/items"}`, ""},
	{flat, "pwd", `{}`, "items"},
	{flat, "connect", `{}`, ""},
	{flat, "connections list", `{"subcommand":"list"}`, ""},
	{flat, "whoami", `{}`, ""},
	{flat, "version", `{}`, ""},
	{flat, "help query", `{"command":"query"}`, "partition"},
	{flat, "echo $(6 * 7)", "", "42"},
	{flat, "cat allowlist.json", `{"path":"allowlist.json"}`, "containers"},
	{flat, "dir", `{}`, "items.jsonl"},
	{flat, "history", "", ""},
	{flat, "theme list", "", "monochrome"},
	{flat, "welcome", "", "connect"},
	{flat, "cls", "", ""},

	exporting,
	exportingCSV,
	sorting,
	{linear, `bulk patch --where "c.city = 'city7'" --operations ` + markSeen + " --yes", `{"subcommand":"patch","where":"c.city = 'city7'","operations":` + markSeen + `}`, ""},
	removing,
	{flat, "mkdb spare", `{"name":"spare"}`, ""},
	copying,
	{linear, "rmdb spare true", `{"name":"spare"}`, ""},
	{linear, "rmcon items true", `{"name":"items"}`, ""},
	{flat, "mkcon items /customer", `{"name":"items","partition_key":"/customer"}`, ""},
	{flat, "disconnect", `{}`, "isconnected"},
	{flat, "connect " + wideAccount, `{"connectionString":"` + wideAccount + `"}`, "onnected"},
	{flat, "exit", "", ""},
}
