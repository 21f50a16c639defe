package mcpserver_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/commands"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// awkwardText leans towards what the script language gives a meaning.
var awkwardText = rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"", " ", `"`, "'", `\`, "$x", "$(pwd)", "{", "}", "(", ";", "|", ">", "2>", "#", "-", "--max", "=", ":", "*", "~",
	"\n", "\r", "\t", "\x00", "\x1b[2J", "\u0085", "\u2028", "\u202e", "😀", "true", "null", "1e3", "if",
}), 0, 4), func(parts []string) string { return strings.Join(parts, "") }))

func drawValue(t *rapid.T, param shell.Param) any {
	text := awkwardText.AsAny()
	anyJSON := rapid.OneOf(text, rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.SliceOfN(text, 0, 2).AsAny(), rapid.MapOfN(awkwardText, text, 0, 2).AsAny())
	value := map[shell.Kind]*rapid.Generator[any]{
		shell.Text: text, shell.Bool: rapid.Bool().AsAny(), shell.Int: rapid.Int64().AsAny(), shell.Number: rapid.Float64Range(-1e18, 1e18).AsAny(),
		shell.JSON: anyJSON, shell.Key: anyJSON, shell.Pairs: rapid.MapOfN(rapid.StringMatching(`@?[a-z]{1,3}`), anyJSON, 0, 3).AsAny(),
	}[param.Kind]
	var choices []string
	for _, choice := range param.Choices {
		if choice.TerminalOnly == "" {
			choices = append(append(choices, choice.Name), choice.Aliases...)
		}
	}
	if choices != nil {
		value = rapid.SampledFrom(choices).AsAny()
	}
	if param.Complete == shell.FileName {
		value = value.Filter(func(v any) bool { return !files.StartsAtHome(fmt.Sprint(v)) })
	}
	if param.Many && param.Kind != shell.Pairs {
		value = rapid.SliceOfN(value, 1, 3).AsAny()
	}
	return value.Draw(t, param.Name)
}

// harmless returns parameters that read no account, and whose choices need no approval.
func harmless(params []shell.Param) []shell.Param {
	params = slices.Clone(params)
	for i := range params {
		if params[i].MeansString != nil {
			params[i].MeansString = func(_ context.Context, _ *shell.Call, text string) bool { return len(text)%2 == 0 }
		}
		params[i].Choices = slices.Clone(params[i].Choices)
		for j := range params[i].Choices {
			params[i].Choices[j].Effect = shell.Reads
		}
	}
	return params
}

func TestEveryEchoedLineParsesBackToItsCall(t *testing.T) {
	t.Parallel()
	// The real declarations, each doing nothing but note what it was given.
	ran := make(chan *shell.Call, 10)
	declared := commands.All(&commands.Services{})
	for i := range declared {
		declared[i].Effect, declared[i].Assess = shell.Reads, nil
		declared[i].Args, declared[i].Options = harmless(declared[i].Args), harmless(declared[i].Options)
		declared[i].Run = func(_ context.Context, c *shell.Call) (result.Result, error) {
			ran <- c
			return result.Result{}, nil
		}
	}
	f := withCommands(t, declared...)
	client := f.connect(mcptest.Modern, "")
	console := shell.NewConsole(strings.NewReader(""), io.Discard, io.Discard, func(string) string { return "" })

	describe := func(c *shell.Call) string {
		text := c.Command.Name
		for _, param := range c.Command.Params() {
			if !param.ToolOnly {
				text += fmt.Sprintf(" %s=%q", param.Name, c.Texts(param.Name))
			}
		}
		return text
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, tool := range f.shell.Tools() {
			arguments, gap := object{}, false
			for _, param := range f.shell.ToolParams(tool) {
				if param.Required || (!gap || !param.Positional()) && rapid.Bool().Draw(t, "give "+param.Name) {
					arguments[param.NameForTools()] = drawValue(t, param)
				} else {
					gap = gap || param.Positional()
				}
			}
			client.Do(tool.Name, arguments)
			called := <-ran
			if strings.ContainsFunc(called.Line(), unicode.IsControl) {
				t.Fatalf("%q has a control character", called.Line())
			}
			if err := f.shell.Run(t.Context(), console, shell.Source{Text: called.Line()}); err != nil || len(ran) != 1 {
				t.Fatalf("%s made %d calls: %v", called.Line(), len(ran), err)
			}
			if got, want := describe(<-ran), describe(called); got != want {
				t.Fatalf("%s\n got %s\nwant %s", called.Line(), got, want)
			}
		}
	})
}

func TestAFileThatWouldReplayFromTheHomeFolderIsRefusedUnechoed(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	f.connect(mcptest.Modern, "").Fails("export", object{"file": "~/orders.json"}, "within the MCP root")
	same(t, f.echoed())
}
