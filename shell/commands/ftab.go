package commands

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

func init() { register(declareFtab) }

// maxFtabCells bounds a table, which is held whole. Rows that share no properties make a vast one from little input.
const maxFtabCells = 10_000_000

func declareFtab(*Services) shell.Command {
	return shell.Command{
		Name:    "ftab",
		Group:   shell.Utilities,
		Summary: "Show piped JSON as a table, for the terminal or as Markdown or HTML.",
		Help:    "A field may be a dotted path. The colours of --colorize are the theme's nearest to red, green, yellow, blue, aqua, purple, grey and bold.",
		Examples: []shell.Example{
			{Line: "ls --max 0 | ftab --fields id,status,total --sort total:desc --take 5"},
			{Line: "ls --max 5 | ftab --fields id,status --colorize 'status:shipped:green;status:cancelled:red'"},
			{Line: "ls --max 5 | ftab --fields id,total --format markdown > orders.md"},
		},
		Options: []shell.Param{
			{Name: "fields", Aliases: []string{"f"}, Help: "Columns to show, separated by commas."},
			{Name: "take", Kind: shell.Int, Help: "Most rows to show."},
			{Name: "sort", Help: "field, field:asc or field:desc."},
			{Name: "colorize", Help: "Rules such as field:value:colour, separated by semicolons."},
			{Name: "format", Default: "default", Help: "Kind of table.", Choices: []shell.Choice{
				{Name: "default"}, {Name: "markdown", Aliases: []string{"md"}}, {Name: "html"},
			}},
		},
		TerminalOnly: onlyInPipes,
		Run:          runFtab,
	}
}

func runFtab(_ context.Context, c *shell.Call) (result.Result, error) {
	rules, err := colourRules(c.Text("colorize"))
	switch {
	case err != nil:
		return result.Result{}, err
	case c.Int("take") < 0:
		return result.Result{}, shell.Usagef("--take must be 0 or more")
	case len(rules) > 0 && c.Text("format") != "default":
		return result.Result{}, shell.Usagef("--colorize is for the terminal; leave it out, or leave out --format")
	}
	input, err := pipedJSON(c)
	if err != nil {
		return result.Result{}, err
	}
	rows := render.RowsOf(input)
	if c.Has("sort") {
		if rows, err = sortRows(rows, c.Text("sort")); err != nil {
			return result.Result{}, err
		}
	}
	if c.Has("take") {
		rows = rows[:min(len(rows), c.Int("take"))]
	}
	fields := commaSeparated(c.Texts("fields"))
	for _, field := range fields {
		if err := requireField(rows, field); err != nil {
			c.Warnf("%v", err)
		}
	}
	header, split := ftabColumns(fields, rows)
	if len(rows)*len(header) > maxFtabCells {
		return result.Result{}, fmt.Errorf("the table would have more than %d cells; choose some with --fields or --take", maxFtabCells)
	}
	cells := make([][]result.Span, len(rows))
	for i, row := range rows {
		for column, raw := range split(row) {
			cell := render.Cell(raw)
			if style, ruled := rules[colourRule{header[column], strings.ToLower(cell.Text)}]; ruled {
				cell.Style = style
			}
			cells[i] = append(cells[i], cell)
		}
	}
	switch {
	case len(header) == 0:
		return result.Result{}, nil
	case c.Text("format") == "markdown":
		return result.OfText(markdownTable(header, cells)), nil
	case c.Text("format") == "html":
		return result.OfText(htmlTable(header, cells)), nil
	}
	return drawing(func(canvas result.Canvas) { canvas.Table(header, cells) }), nil
}

// drawing returns a view as a result, with its plain text for files and pipes.
func drawing(view func(result.Canvas)) result.Result {
	text, _ := render.Text(result.Result{View: view}, render.Options{}) // Only rows can fail.
	return result.Result{Text: &text, View: view}
}

// ftabColumns returns the fields or, without any, every property of the rows, and the way to a row's values for them.
func ftabColumns(fields []string, rows []json.RawMessage) (header []string, split func(json.RawMessage) []json.RawMessage) {
	if fields != nil {
		return fields, func(row json.RawMessage) (values []json.RawMessage) {
			for _, field := range fields {
				values = append(values, fieldOf(row, field))
			}
			return values
		}
	}
	columns := columnsOf(rows)
	return columns.Names, columns.Split
}

func sortRows(rows []json.RawMessage, by string) ([]json.RawMessage, error) {
	field, direction, _ := strings.Cut(by, ":")
	if direction = strings.ToLower(direction); field == "" || direction != "" && direction != "asc" && direction != "desc" {
		return nil, shell.Usagef("--sort must be field, field:asc or field:desc")
	}
	keys := make([]value.Value, len(rows))
	for i, row := range rows {
		keys[i] = value.OfJSON(fieldOf(row, field))
	}
	sorted := make([]json.RawMessage, len(rows))
	for i, from := range value.Order(keys, direction == "desc") {
		sorted[i] = rows[from]
	}
	return sorted, requireField(rows, field)
}

type colourRule struct{ field, text string }

var stylesByColour = map[string]result.Style{
	"red": result.Bad, "maroon": result.Bad, "green": result.Good, "lime": result.Good,
	"yellow": result.Warning, "olive": result.Warning, "blue": result.Literal, "navy": result.Literal,
	"aqua": result.Variable, "cyan": result.Variable, "teal": result.Variable,
	"purple": result.Keyword, "fuchsia": result.Container, "magenta": result.Container,
	"grey": result.Muted, "gray": result.Muted, "silver": result.Muted, "dim": result.Muted,
	"bold": result.Heading, "white": result.Heading,
}

func colourRules(text string) (map[colourRule]result.Style, error) {
	rules := map[colourRule]result.Style{}
	for rule := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		field, rest, _ := strings.Cut(strings.TrimSpace(rule), ":")
		colon := strings.LastIndexByte(rest, ':')
		look := strings.ToLower(rest[colon+1:])
		style, known := stylesByColour[look[strings.LastIndexByte(look, ' ')+1:]] // Of "bold red", the colour.
		if colon < 0 || !known {
			return nil, shell.Usagef("the rule %q is not field:value:colour; try status:failed:red", rule)
		}
		rules[colourRule{field, strings.ToLower(rest[:colon])}] = style
	}
	return rules, nil
}

// tableLine joins escaped cells between two edges.
func tableLine(row []result.Span, escape func(string) string, left, between, right string) string {
	texts := make([]string, len(row))
	for i, cell := range row {
		texts[i] = escape(cell.Text)
	}
	return left + strings.Join(texts, between) + right + "\n"
}

func plainSpans(texts []string) []result.Span {
	spans := make([]result.Span, len(texts))
	for i, text := range texts {
		spans[i].Text = text
	}
	return spans
}

func markdownTable(header []string, rows [][]result.Span) string {
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "`", "\\`", "[", `\[`,
		"&", "&amp;", "<", "&lt;", "\r\n", "<br>", "\n", "<br>", "\r", "<br>").Replace
	var text strings.Builder
	rule := slices.Repeat([]string{"---"}, len(header))
	for _, row := range append([][]result.Span{plainSpans(header), plainSpans(rule)}, rows...) {
		text.WriteString(tableLine(row, escape, "| ", " | ", " |"))
	}
	return text.String()
}

func htmlTable(header []string, rows [][]result.Span) string {
	var text strings.Builder
	text.WriteString("<table>\n  <thead>\n")
	text.WriteString(tableLine(plainSpans(header), html.EscapeString, "    <tr><th>", "</th><th>", "</th></tr>"))
	text.WriteString("  </thead>\n  <tbody>\n")
	for _, row := range rows {
		text.WriteString(tableLine(row, html.EscapeString, "    <tr><td>", "</td><td>", "</td></tr>"))
	}
	text.WriteString("  </tbody>\n</table>")
	return text.String()
}
