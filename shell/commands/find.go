package commands

import (
	"context"

	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareFind) }

func declareFind(*Services) shell.Command {
	return shell.Command{
		Name:     "find",
		Group:    shell.Items,
		Summary:  "Read the items that match a structured filter.",
		Help:     "A filter is " + criteria.Grammar + ". MCP callers get find, count and aggregate under an allowlist.",
		ToolHint: "A filter is " + criteria.Grammar + ". Returns one page; go on while continuationToken is not null.",
		Examples: []shell.Example{
			{Line: `find --filter {"field": "total", "op": "gt", "value": 900} --order-by total --descending --max 3`},
		},
		Options: []shell.Param{
			filterOption,
			{Name: "order-by", Help: "Property to sort by."},
			{Name: "descending", Kind: shell.Bool, Help: "Largest first."},
			{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Help: "Most rows to return."},
			fieldsOption,
			continuationOption,
		},
		Formats: true,
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantFilters,
		Run:     runFind,
	}
}

func runFind(ctx context.Context, c *shell.Call) (result.Result, error) {
	var order string
	if c.Has("order-by") {
		names, err := criteria.Single(c.Text("order-by"))
		if err != nil {
			return result.Result{}, shell.Usage(err)
		}
		if order = " ORDER BY " + criteria.Property("c", names); c.Bool("descending") {
			order += " DESC"
		}
	} else if c.Bool("descending") {
		return result.Result{}, shell.Usagef("--descending needs --order-by, with the property to sort by")
	}
	return listFiltered(ctx, c, "*", order)
}
