package commands

import (
	"context"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareReplace) }

func declareReplace(*Services) shell.Command {
	return shell.Command{
		Name:     "replace",
		Group:    shell.Items,
		Summary:  "Replace whole items, found by their own id and partition key.",
		Examples: []shell.Example{{Line: `replace {"id": "c0001", "name": "Renamed"} --container customers`}},
		Args:     []shell.Param{{Name: "data", Kind: shell.JSON, Help: "An item, or an array of items."}},
		Options:  []shell.Param{etagOption, preTriggerOption, postTriggerOption},
		Target:   shell.ContainerLevel,
		Effect:   shell.Writes,
		Run:      runReplace,
	}
}

func runReplace(ctx context.Context, c *shell.Call) (result.Result, error) {
	counts, err := writeItems(ctx, c, "data", account.Replace)
	if counts == nil {
		return result.Result{}, err
	}
	return result.Of(struct {
		Type          string  `json:"type"`
		Replaced      int     `json:"replaced"`
		Failed        int     `json:"failed"`
		RequestCharge float64 `json:"requestCharge"`
	}{"item", counts.replaced, counts.failed, c.Charge()}).Saying("Replaced %s.", render.Count(counts.replaced, "item")), err
}
