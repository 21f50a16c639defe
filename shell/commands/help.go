package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/manual"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareHelp) }

func declareHelp(*Services) shell.Command {
	return shell.Command{
		Name:     "help",
		Group:    shell.Utilities,
		Summary:  "Explain a command, statement or topic.",
		Help:     "Any command also takes --help.",
		Examples: []shell.Example{{Line: "help query"}, {Line: "help for"}, {Line: "help pipes"}},
		Args:     []shell.Param{{Name: "command", Help: "Default: list them all.", Complete: shell.CommandName}},
		Options: []shell.Param{
			{Name: "details", Aliases: []string{"d"}, Kind: shell.Bool, TerminalOnly: true, Help: "Explain every command in full."},
			{Name: "plain", Aliases: []string{"no-style"}, Kind: shell.Bool, TerminalOnly: true, Help: "No colour."},
		},
		Run: runHelp,
	}
}

func runHelp(_ context.Context, c *shell.Call) (result.Result, error) {
	help, err := findHelp(c, c.Text("command"))
	if view := help.View; err == nil && c.Bool("plain") {
		help.View = func(canvas result.Canvas) { view(render.Recolour(canvas, nil)) }
	}
	return help, err
}

func findHelp(c *shell.Call, name string) (result.Result, error) {
	commands := c.Shell().Commands()
	if c.Caller().Tool {
		commands = c.Shell().Tools()
	}
	if name == "" {
		return helpIndex(c, commands), nil
	}
	if strings.EqualFold(name, "select") {
		name = "query"
	}
	if command := c.Shell().Command(strings.ToLower(name)); slices.Contains(commands, command) {
		return commandHelp(c, command), nil
	}
	var names []string
	for _, page := range slices.Concat(manual.Statements(), manual.Topics()) {
		if names = append(names, page.Name); page.IsCalled(name) {
			return result.Result{JSON: rawjson.From(page), View: func(canvas result.Canvas) { drawPage(canvas, page) }}, nil
		}
	}
	for _, command := range commands {
		names = append(names, command.Name)
	}
	if near := suggest.Nearest(name, names); near != "" {
		return result.Result{}, shell.Usagef("there is no help on %q; did you mean %s?", name, near)
	}
	return result.Result{}, shell.Usagef("there is no help on %q; 'help' lists what there is", name)
}

// languagePages leaves the script language out for MCP callers, who cannot run scripts.
func languagePages(c *shell.Call, pages []manual.Page) []manual.Page {
	if c.Caller().Tool {
		return []manual.Page{}
	}
	return pages
}

func helpIndex(c *shell.Call, commands []*shell.Command) result.Result {
	type entry struct {
		Command     string `json:"command"`
		Description string `json:"description"`
	}
	index := struct {
		Help       string        `json:"help"`
		Commands   []entry       `json:"commands"`
		Statements []manual.Page `json:"statements"`
		Topics     []manual.Page `json:"topics"`
	}{"Give help a name for details and examples.", nil, languagePages(c, manual.Statements()), languagePages(c, manual.Topics())}
	for _, command := range commands {
		index.Commands = append(index.Commands, entry{command.Name, command.Summary})
	}
	return result.Result{JSON: rawjson.From(index), View: func(canvas result.Canvas) {
		for group, members := range manual.Grouped(commands) {
			canvas.Line(result.Heading.Span(string(group)))
			var rows [][]result.Span
			for _, command := range members {
				if c.Bool("details") {
					canvas.Line()
					drawCommand(canvas, command)
				} else {
					rows = append(rows, helpRow(padded(command.Name), command.Summary))
				}
			}
			canvas.Table(nil, rows)
			canvas.Line()
		}
		canvas.Table(nil, [][]result.Span{
			{result.Heading.Span("Statements"), result.Keyword.Span(pageNames(index.Statements))},
			{result.Heading.Span("Topics"), result.Keyword.Span(pageNames(index.Topics))},
		})
		canvas.Line()
		canvas.Line(result.Muted.Span(index.Help))
	}}
}

// padded lines up the summaries of separate groups.
func padded(name string) string {
	return name + strings.Repeat(" ", max(0, len("connections")-len(name)))
}

func pageNames(pages []manual.Page) string {
	names := make([]string, len(pages))
	for i, page := range pages {
		names[i] = page.Name
	}
	return strings.Join(names, ", ")
}

func commandHelp(c *shell.Call, command *shell.Command) result.Result {
	type parameter struct {
		Name        string   `json:"name"`
		Names       []string `json:"names"`
		Description string   `json:"description"`
		Required    bool     `json:"required"`
	}
	help := struct {
		Command     string        `json:"command"`
		Description string        `json:"description"`
		Aliases     []string      `json:"aliases"`
		ForMCP      string        `json:"additionalDescriptionForMcp"`
		Parameters  []parameter   `json:"parameters"`
		Options     []parameter   `json:"options"`
		Statements  []manual.Page `json:"statements"`
	}{
		command.Name, strings.TrimSpace(command.Summary + " " + command.Help), append([]string{}, command.Aliases...),
		command.ToolHint, []parameter{}, []parameter{}, languagePages(c, manual.Statements()),
	}
	params := manual.Params(command)
	if c.Caller().Tool {
		params = slices.DeleteFunc(c.Shell().ToolParams(command), func(p shell.Param) bool { return p.Hidden })
	}
	for _, param := range params {
		described := parameter{param.Name, append([]string{param.Name}, param.Aliases...), manual.Describe(param), param.Required}
		if param.Positional() {
			help.Parameters = append(help.Parameters, described)
		} else {
			help.Options = append(help.Options, described)
		}
	}
	return result.Result{JSON: rawjson.From(help), View: func(canvas result.Canvas) { drawCommand(canvas, command) }}
}

func helpRow(term, meaning string) []result.Span {
	return []result.Span{result.Command.Span("  " + term), result.Plain.Span(meaning)}
}

func drawCommand(canvas result.Canvas, command *shell.Command) {
	canvas.Line(usageSpans(manual.Usage(command))...)
	drawProse(canvas, strings.TrimSpace(command.Summary+" "+command.Help))
	if len(command.Aliases) > 0 {
		drawProse(canvas, "Also called "+strings.Join(command.Aliases, " and ")+".")
	}
	var rows [][]result.Span
	for _, term := range manual.Terms(command) {
		rows = append(rows, []result.Span{result.HelpName.Span("  " + term.Term), result.Plain.Span(term.Meaning)})
	}
	drawRows(canvas, rows)
	drawExamples(canvas, command.Examples)
}

func drawPage(canvas result.Canvas, page manual.Page) {
	canvas.Line(usageSpans(page.Syntax)...)
	drawProse(canvas, page.Description)
	var rows [][]result.Span
	for _, term := range page.Terms {
		rows = append(rows, helpRow(term.Term, term.Meaning))
	}
	drawRows(canvas, rows)
	if page.Example != "" {
		drawExamples(canvas, []shell.Example{{Line: page.Example}})
	}
}

// usageSpans tells the words to type in a line of usage from those that stand for something.
func usageSpans(usage string) (spans []result.Span) {
	for word := range strings.SplitAfterSeq(usage, " ") {
		style := result.Heading
		switch {
		case strings.HasPrefix(word, "$"):
			style = result.HelpVariable
		case strings.ContainsAny(word, "<[") || word != strings.ToLower(word):
			style = result.Placeholder
		}
		spans = append(spans, style.Span(word))
	}
	return spans
}

func drawRows(canvas result.Canvas, rows [][]result.Span) {
	if rows != nil {
		canvas.Line()
		canvas.Table(nil, rows)
	}
}

func drawProse(canvas result.Canvas, text string) {
	const comfortable = 100
	width := comfortable
	if canvas.Width() > 0 {
		width = min(canvas.Width(), comfortable)
	}
	canvas.Line()
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "`", ""), "\n") {
		for _, line := range render.Wrap(paragraph, width) {
			canvas.Line(result.Plain.Span(line))
		}
	}
}

func drawExamples(canvas result.Canvas, examples []shell.Example) {
	if len(examples) > 0 {
		canvas.Line()
		canvas.Line(result.Heading.Span("Examples"))
	}
	for _, example := range examples {
		if remark := manual.Remark(example); remark != "" {
			canvas.Line(result.Comment.Span("  # " + remark))
		}
		for line := range strings.SplitSeq(example.Line, "\n") {
			canvas.Line(result.Plain.Span("  " + line))
		}
	}
}
