package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareExport) }

const everyItem = "SELECT * FROM c"

var sourceQueryOption = shell.Param{Name: "query", Aliases: []string{"q"}, NotNull: true, Help: "Default: every item.", Complete: shell.QueryText}

func declareExport(*Services) shell.Command {
	return shell.Command{
		Name:    "export",
		Group:   shell.Transfer,
		Summary: "Save items or a query's rows to a JSON or CSV file.",
		Help: "Without --format, .json gives an array, .csv and .tsv give CSV, and any other name gives JSON Lines; " +
			"a further .gz compresses, and - is standard output. The file appears whole or not at all. JSON keeps every item exactly. Piped rows stand in for the query.",
		Examples: []shell.Example{
			{Line: "export orders.jsonl.gz"},
			{Line: `export shipped.csv --query "SELECT c.id, c.total FROM c WHERE c.status = @status" --param status=shipped`},
			{Line: "export - --max 2"},
		},
		Args: []shell.Param{{Name: "file", Required: true, Help: "File to write.", Complete: shell.FileName}},
		Options: append([]shell.Param{
			sourceQueryOption,
			parametersOption,
			{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Help: "Most rows to save."},
			{Name: "format", Aliases: []string{"f"}, Help: "Default: by extension.", Choices: fileFormats},
			{Name: "force", Kind: shell.Bool, Help: "Replace the file if it exists."},
		}, budgetOptions...),
		Target: shell.ContainerLevel,
		Effect: shell.Local,
		Needs:  shell.GrantFiles | shell.GrantSQL,
		Assess: assessExport,
		Run:    runExport,
	}
}

func assessExport(_ context.Context, c *shell.Call) (string, error) {
	if !c.Bool("force") {
		return "", nil
	}
	stake, err := assessOverwrite(c, "file")
	return strings.TrimSpace(stake), err
}

// sourceQuery returns --query with its parameters.
func sourceQuery(c *shell.Call) (account.Query, error) {
	if !c.Has(sourceQueryOption.Name) {
		return account.Query{Text: everyItem}, takesNo(c, parametersOption.Name)
	}
	if strings.TrimSpace(c.Text(sourceQueryOption.Name)) == "" {
		return account.Query{}, shell.Usagef("--query is empty; give a query, or leave it out for every item")
	}
	query := account.Query{Text: c.Text(sourceQueryOption.Name), Parameters: queryParameters(c)}
	if unset := unsetParameters(query); unset != nil {
		return query, shell.Usagef("the parameter %s has no value; give it one with --param, in the same letter case", unset[0])
	}
	return query, nil
}

func runExport(ctx context.Context, c *shell.Call) (_ result.Result, err error) {
	m, ctx, err := startMove(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	defer m.end(&err)
	source, err := m.exportSource(ctx)
	if err != nil {
		return result.Result{}, err
	}
	rows := firstRows(source.rows, max(c.Int("max"), 0))

	name := c.Text("file")
	if name == standardStream {
		if c.Console() == nil {
			return result.Result{}, shell.Usagef("MCP callers have no standard output; name a file, or use query")
		}
		return result.Result{Rows: &result.Rows{Type: "item", All: rows, Encode: exportEncoder(c)}}, nil
	}
	hint := "add --force to replace it"
	if c.Bool("force") && (!c.Caller().Tool || c.Approved()) {
		hint = ""
	}
	file, err := m.create(ctx, name, hint)
	if err != nil {
		return result.Result{}, err
	}
	if extension, _ := records.Extension(name); !c.Has("format") && slices.Contains([]string{".xlsx", ".xls", ".ods", ".parquet", ".xml", ".zip"}, extension) {
		c.Warnf("%s gets JSON Lines, as export cannot write %s; name it .csv for a spreadsheet, or .jsonl.gz to compress it", name, extension)
	}
	var exported int64
	if err := exportEncoder(c)(file, m.counting(rows, source.expected, &exported)); err != nil {
		return result.Result{}, err
	}
	if err := file.commit(); err != nil {
		return result.Result{}, err
	}
	return result.Of(struct {
		Type          string  `json:"type"`
		File          string  `json:"file"`
		Exported      int64   `json:"exported"`
		RequestCharge float64 `json:"requestCharge"`
	}{"export", name, exported, c.Charge()}).Saying("Exported %s to %s.", render.Count(exported, "item"), name), nil
}

// exportable is the rows to save, and a way to estimate how many they are.
type exportable struct {
	rows     rowStream
	expected func() int64
}

// exportSource returns what is piped in, or else the rows of the container's query.
func (m *move) exportSource(ctx context.Context) (source exportable, _ error) {
	c := m.call
	if !c.Input.IsZero() {
		if c.Input.Text != nil {
			if strings.TrimSpace(*c.Input.Text) == "" {
				return source, shell.Usagef("the stage before export gave nothing, so no file was written; for an empty one, have it give []")
			}
			rows, err := c.JSON("")
			if err != nil {
				return source, shell.Usagef("export saves rows, and %w; use > to save text", err)
			}
			c.Input = result.Result{JSON: rows}
		}
		if c.Has(sourceQueryOption.Name) {
			return source, shell.Usagef("export saves either piped rows or a query's; leave --query out, or pipe nothing in")
		}
		return exportable{pipedRows(c), func() int64 { return 0 }}, takesNo(c, parametersOption.Name, "connection", "database", "container")
	}
	query, err := sourceQuery(c)
	if err != nil {
		return source, err
	}
	target, err := c.Container(ctx)
	if err != nil {
		return source, err
	}
	warnPartialView(c, target)
	explainAlias(c, query, target.Path)
	query.Want = max(c.Int("max"), 0)
	return exportable{m.Budget.Rows(ctx, target, target.Path, query), func() int64 { return expectedRows(ctx, target, query) }}, nil
}

// counting counts rows as they pass, and reports progress.
func (m *move) counting(rows rowStream, expected func() int64, count *int64) rowStream {
	const between = 64 // rows, so that the clock is not read for each
	return func(yield func(json.RawMessage, error) bool) {
		var total int64
		for row, err := range rows {
			if *count++; *count == between {
				total = expected()
			}
			if *count%between == 0 {
				m.progress("exported", *count, total)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// expectedRows estimates how many rows a query gives, for a progress bar. It is 0 where there is no cheap way to tell.
func expectedRows(ctx context.Context, target shell.Target, query account.Query) int64 {
	if query.Text != everyItem || query.Want > 0 {
		return int64(query.Want)
	}
	usage, _ := target.Usage(ctx, target.Path) // Without it, the bar only lacks the time left.
	return usage.Documents
}

func exportEncoder(c *shell.Call) func(io.Writer, rowStream) error {
	name := c.Text("file")
	format := cmp.Or(records.Format(c.Text("format")), records.FormatOf(name), records.Lines)
	if format != records.CSV {
		return func(w io.Writer, rows rowStream) error { return records.WriteJSON(w, format, rows) }
	}
	options := render.Options{Format: render.CSV}
	if extension, _ := records.Extension(name); extension == ".tsv" {
		options.Separator = "\t"
	} else if separator := csvSeparator(c); separator != 0 {
		options.Separator = string(separator)
	}
	scalarColumn := os.Getenv("COSMOSDB_SHELL_CSV_SCALAR_COLUMN")
	return func(w io.Writer, rows rowStream) error {
		objects := func(yield func(json.RawMessage, error) bool) {
			for row, err := range rows {
				if err == nil && rawjson.KindOf(row) != rawjson.Obj {
					row = rawjson.Object{{Name: scalarColumn, Value: row}}.Bytes()
				}
				if !yield(row, err) {
					return
				}
			}
		}
		return render.Write(w, result.Result{Rows: &result.Rows{All: objects}}, options)
	}
}
