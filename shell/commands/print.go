package commands

import (
	"context"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declarePrint) }

func declarePrint(*Services) shell.Command {
	return shell.Command{
		Name:    "print",
		Group:   shell.Items,
		Summary: "Read one item by its id and partition key.",
		Help: `A partition key is JSON if it parses as JSON, and otherwise a string: 7 is a number and '"7"' a string, unless the key is the id. ` +
			`Give a hierarchical key as an array, and {} for an item that has no key.`,
		ToolHint: `Keys are JSON if they parse: 7, "\"7\"", ["a",1], or {} if absent.`,
		Examples: []shell.Example{{Line: "print c0001 c0001 --container customers"}},
		Args: []shell.Param{
			{Name: "id", Required: true, Help: "Item id."},
			{Name: "key", Required: true, Kind: shell.Key, MeansString: isStringKey, Help: "Partition key value."},
		},
		Target: shell.ContainerLevel,
		Run:    runPrint,
	}
}

func runPrint(ctx context.Context, c *shell.Call) (result.Result, error) {
	key, err := c.Key("key")
	if err != nil {
		return result.Result{}, err
	}
	target, err := c.Container(ctx)
	if err != nil {
		return result.Result{}, err
	}
	outcome, err := doItem(ctx, c, target, account.Operation{Verb: account.Read, ID: c.Text("id"), Key: key})
	return result.Result{JSON: outcome.Item}, err
}
