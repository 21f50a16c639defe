package commands

import (
	"context"
	"slices"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareCreate) }

// resourceKindArg is the first argument of create and delete.
var resourceKindArg = shell.Param{Name: "item", Required: true, Help: "Kind of thing.", Choices: []shell.Choice{
	{Name: "item", Aliases: []string{"i"}},
	{Name: "container", Aliases: []string{"c"}},
	{Name: "database", Aliases: []string{"db"}},
}}

func declareCreate(*Services) shell.Command {
	return shell.Command{
		Name:    "create",
		Group:   shell.Resources,
		Summary: "Create an item, a container or a database, as mkitem, mkcon and mkdb do.",
		Examples: []shell.Example{
			{Line: "create container reviews /productId"},
			{Line: `create item {"id": "o-new", "customerId": "c0001"}`},
		},
		Args:    append([]shell.Param{resourceKindArg, {Name: "name", Kind: shell.JSON, Help: "The name, or the item."}}, keyPathArgs...),
		Options: append(slices.Clip(provisionOptions), indexPolicyOption, upsertOption, preTriggerOption, postTriggerOption),
		Target:  shell.ContainerLevel,
		Effect:  shell.Writes,
		Needs:   shell.GrantManagement,
		Run:     runCreate,
	}
}

func runCreate(ctx context.Context, c *shell.Call) (result.Result, error) {
	itemOnly := []string{upsertOption.Name, preTriggerOption.Name, postTriggerOption.Name}
	switch kind := c.Text(resourceKindArg.Name); {
	case kind != "container" && c.Has("partition_key"):
		return result.Result{}, shell.Usagef("only a container has a partition key path; see 'help create'")
	case kind == "item":
		if err := takesNo(c, "scale", "ru", indexPolicyOption.Name); err != nil {
			return result.Result{}, err
		}
		return makeItems(ctx, c, "name")
	case kind == "container":
		if err := takesNo(c, itemOnly...); err != nil {
			return result.Result{}, err
		}
		return makeContainer(ctx, c)
	}
	if err := takesNo(c, append(itemOnly, indexPolicyOption.Name)...); err != nil {
		return result.Result{}, err
	}
	return makeDatabase(ctx, c)
}
