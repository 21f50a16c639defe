package commands

import (
	"context"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareMkitem) }

var upsertOption = shell.Param{Name: "force", Aliases: []string{"upsert"}, Kind: shell.Bool, Help: "Replace an item that exists."}

func declareMkitem(*Services) shell.Command {
	return shell.Command{
		Name:    "mkitem",
		Group:   shell.Items,
		Summary: "Create items.",
		Help:    "The items come from the argument or from a pipe, and each needs a string id. For a file, use import.",
		Examples: []shell.Example{
			{Line: `mkitem {"id": "o-new", "customerId": "c0001", "total": 12.5}`},
			{Line: `query "SELECT TOP 2 * FROM c" --container customers | mkitem --container products --force`},
		},
		Args:    []shell.Param{{Name: "data", Kind: shell.JSON, Help: "An item, or an array of items."}},
		Options: []shell.Param{upsertOption, preTriggerOption, postTriggerOption},
		Target:  shell.ContainerLevel,
		Effect:  shell.Writes,
		Run:     func(ctx context.Context, c *shell.Call) (result.Result, error) { return makeItems(ctx, c, "data") },
	}
}

func makeItems(ctx context.Context, c *shell.Call, param string) (result.Result, error) {
	verb := account.Create
	if c.Bool(upsertOption.Name) {
		verb = account.Upsert
	}
	counts, err := writeItems(ctx, c, param, verb)
	if counts == nil {
		return result.Result{}, err
	}
	output := result.Of(struct {
		Type          string  `json:"type"`
		Created       int     `json:"created"`
		Replaced      int     `json:"replaced"`
		Failed        int     `json:"failed"`
		RequestCharge float64 `json:"requestCharge"`
	}{"item", counts.created, counts.replaced, counts.failed, c.Charge()})
	if counts.replaced > 0 {
		return output.Saying("Created %s and replaced %s.", render.Count(counts.created, "item"), render.Count(counts.replaced, "")), err
	}
	return output.Saying("Created %s.", render.Count(counts.created, "item")), err
}
