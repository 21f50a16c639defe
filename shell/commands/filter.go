package commands

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/filter"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

func init() { register(declareFilter) }

func declareFilter(*Services) shell.Command {
	return shell.Command{
		Name:    "filter",
		Group:   shell.Utilities,
		Summary: "Select from and reshape piped JSON.",
		Help: "An expression has paths (`.a`, `.\"a b\"`, `.[0]`, `.[]`, and `?` after any of them for null in place of a type error), " +
			"`|`, `[…]`, `{a, b: e}`, the shell's operators, and `length`, `keys`, `type`, `contains(x)`, `map(f)`, `select(f)` and `sort_by(f)`.\n\n" +
			"Unlike jq it always gives one value: `.values[] | .id` is an array, and `select` takes an array and keeps the elements for which its test is true. " +
			"A missing property is null, which counts as false and is neither above nor below anything. After `watch` without `--max`, it runs on each change as a list of one.",
		Examples: []shell.Example{
			{Line: `ls --max 0 | filter '.values | select(.total > 500) | map({id, total})'`},
			{Line: `query "SELECT c.id FROM c" | filter '.values | length'`},
		},
		Args:         []shell.Param{{Name: "expression", Required: true, Help: "Such as '.values[0].id'."}},
		Formats:      true,
		Verbatim:     true,
		TerminalOnly: onlyInPipes,
		Run:          runFilter,
	}
}

func runFilter(ctx context.Context, c *shell.Call) (result.Result, error) {
	compiled, err := filter.Compile(c.Text("expression"))
	if err != nil {
		return result.Result{}, shell.Usage(err)
	}
	apply := func(input json.RawMessage) (json.RawMessage, error) {
		output, err := compiled.Apply(ctx, value.OfJSON(input))
		if _, unsuited := errors.AsType[*filter.Error](err); unsuited {
			err = shell.Usage(err)
		}
		if err != nil {
			return nil, err
		}
		return output.JSON(), nil
	}
	if c.Input.IsEndless() {
		return result.Result{Rows: c.Input.Rows.Through(func(list json.RawMessage) ([]json.RawMessage, error) {
			output, err := apply(list)
			return render.RowsOf(output), err
		})}, nil
	}
	input, err := pipedJSON(c)
	if err != nil {
		return result.Result{}, err
	}
	output, err := apply(input)
	return result.Result{JSON: output}, err
}
