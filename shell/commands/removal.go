package commands

import (
	"context"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

var forceArg = shell.Param{Name: "force", Kind: shell.Bool, Help: "Skip the shell's question. Over MCP the user is always asked."}

// mostContainersCounted bounds the reads that size up a database before it is deleted.
const mostContainersCounted = 25

// removalTarget finds the database or container that is to be deleted.
func removalTarget(ctx context.Context, c *shell.Call, kind, name string) (target shell.Target, err error) {
	if name == "" {
		return target, shell.Usagef("give the name of the %s to delete", kind)
	}
	if strings.Contains(name, "/") {
		return target, shell.Usagef("%q is a path; give the %s's name alone, and --database for a container elsewhere", name, kind)
	}
	if kind == "database" {
		target, err = c.Resolve(ctx, "/")
		target.Path.Database = name
	} else {
		target, err = c.Database(ctx)
		target.Path.Container = name
	}
	if err == nil {
		err = c.Permit(target)
	}
	if err != nil {
		return target, err
	}
	return target, mustExist(ctx, target)
}

func assessRemoval(ctx context.Context, c *shell.Call, kind, name string) (string, error) {
	target, err := removalTarget(ctx, c, kind, name)
	if err != nil {
		return "", err
	}
	if c.Bool(dryRunOption.Name) {
		return "It is a dry run, which deletes nothing.", nil
	}
	return "It deletes " + describeLoss(ctx, target) + ".", nil
}

// describeLoss names the target and, as far as a few reads can tell, what it holds.
func describeLoss(ctx context.Context, target shell.Target) string {
	loss, containers := "the container "+target.Path.String()+", with ", []string{target.Path.Container}
	if target.Path.Container == "" {
		var err error
		if containers, err = target.Children(ctx); err != nil {
			return "the database " + target.Path.String() + ", with all that it holds"
		}
		loss = "the database " + target.Path.String() + ", with " + render.Count(len(containers), "container") + " and "
	}
	if len(containers) > mostContainersCounted {
		return loss + "all their items"
	}
	var items int64
	for _, name := range containers {
		usage, err := target.Usage(ctx, account.Path{Database: target.Path.Database, Container: name})
		if err != nil {
			return loss + "every item"
		}
		items += usage.Documents
	}
	return loss + "about " + render.Count(items, "item")
}

func removeResource(ctx context.Context, c *shell.Call, kind, name string) (result.Result, error) {
	type report struct {
		Type    string `json:"type"`
		ID      string `json:"id"`
		Deleted bool   `json:"deleted"`
		DryRun  bool   `json:"dryRun"`
	}
	target, err := removalTarget(ctx, c, kind, name)
	if err != nil {
		return result.Result{}, err
	}
	if c.Bool(dryRunOption.Name) {
		return result.Of(report{kind, name, false, true}).Saying("This would delete %s.", describeLoss(ctx, target)), nil
	}
	if !c.Bool(forceArg.Name) && !c.Approved() {
		yes, err := confirmOn(ctx, c, target, "delete "+describeLoss(ctx, target), "--force")
		if err != nil {
			return result.Result{}, err
		}
		if !yes {
			return result.Of(report{Type: kind, ID: name}).Saying("Nothing was deleted."), nil
		}
	}
	if kind == "database" {
		err = target.DeleteDatabase(ctx, name)
	} else {
		err = target.DeleteContainer(ctx, target.Path)
	}
	if err != nil {
		return result.Result{}, err
	}
	c.Leave(target)
	return result.Of(report{kind, name, true, false}).Saying("Deleted the %s %s.", kind, name), nil
}
