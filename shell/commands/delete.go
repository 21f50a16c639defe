package commands

import (
	"context"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareDelete) }

func declareDelete(*Services) shell.Command {
	return shell.Command{
		Name:    "delete",
		Group:   shell.Resources,
		Summary: "Delete items, a container or a database, as rm, rmcon and rmdb do.",
		Examples: []shell.Example{
			{Line: "delete item c0002 --dry-run"},
			{Line: "mkcon scratch /id; delete container scratch --force"},
		},
		Args:    []shell.Param{resourceKindArg, {Name: "pattern", Required: true, Sweeps: true, Help: "The name, or a pattern for the items' partition key."}},
		Options: []shell.Param{patternKeyOption, partitionKeyOption, dryRunOption, unaskedOption},
		Target:  shell.ContainerLevel,
		Effect:  shell.Destroys,
		Needs:   shell.GrantManagement,
		Assess: func(ctx context.Context, c *shell.Call) (string, error) {
			if kind := c.Text(resourceKindArg.Name); kind != "item" {
				return assessRemoval(ctx, c, kind, c.Text("pattern"))
			}
			return assessRm(ctx, c)
		},
		Run: runDelete,
	}
}

func runDelete(ctx context.Context, c *shell.Call) (result.Result, error) {
	kind := c.Text(resourceKindArg.Name)
	if kind == "item" {
		return runRm(ctx, c)
	}
	if err := takesNo(c, patternKeyOption.Name, partitionKeyOption.Name); err != nil {
		return result.Result{}, err
	}
	return removeResource(ctx, c, kind, c.Text("pattern"))
}
