package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareLs) }

func declareLs(*Services) shell.Command {
	return shell.Command{
		Name:     "ls",
		Group:    shell.Navigation,
		Summary:  "List the databases, containers or items at a location.",
		Help:     "A pattern matches whole values in their own letter case: * is any text and ? any one character. --max 0 lists every item.",
		ToolHint: "Items come one page a call; prefer query for them.",
		Examples: []shell.Example{
			{Line: "ls --max 3"},
			{Line: "ls c000* --max 5", Note: "Items whose partition key starts with c000."},
			{Line: "ls --database demo", Note: "The containers of a database."},
		},
		Args: []shell.Param{{Name: "filter", Default: "*", Help: "Pattern with * and ?."}},
		Options: []shell.Param{
			{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Default: "100", Help: "Most items to return."},
			patternKeyOption,
			fieldsOption,
			continuationOption,
		},
		Formats: true,
		Target:  shell.ContainerLevel,
		Run:     runLs,
	}
}

func runLs(ctx context.Context, c *shell.Call) (result.Result, error) {
	target, err := c.Target(ctx)
	if err != nil {
		return result.Result{}, err
	}
	filter := newPattern(c.Text("filter"))
	if target.Path.Container != "" {
		return listItems(ctx, c, target, filter)
	}
	if c.Has(continuationOption.Name) {
		return result.Result{}, shell.Usagef("only items are paged, and %s is not a container; give the same database and container as before", target.Path)
	}
	names, err := target.Children(ctx)
	if err != nil {
		return result.Result{}, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !filter.matches(name) })
	if len(names) == 0 {
		explainNoMatch(c, filter, "")
	}
	slices.Sort(names)
	if target.Path.Database == "" {
		return result.OfList("database", names), nil
	}
	return result.OfList("container", names), nil
}

func listItems(ctx context.Context, c *shell.Call, target shell.Target, filter pattern) (result.Result, error) {
	layout, err := target.Layout(ctx, target.Path)
	if err != nil {
		return result.Result{}, err
	}
	list := &listing{target: target, lookAhead: true}
	where, parameters := filter.where(patternPath(c, layout))
	list.query.Text, list.query.Parameters = everyItem+where, parameters
	rows := list.rows(ctx, c)
	rows.Trailer = func() rawjson.Object { return rawjson.Object{{Name: "limitReached", Value: rawjson.From(list.more)}} }
	list.ended = func() {
		if list.count == 0 && !c.Has(patternKeyOption.Name) {
			explainNoMatch(c, filter, keyMismatch(layout.KeyPaths))
		}
		if list.more && !c.Caller().Tool && (c.Interactive() || !c.Has("max")) {
			c.Noticef("These are the first %d items; --max 0 lists them all.", c.Int("max"))
		}
	}
	return result.Result{Rows: rows}, nil
}

// explainNoMatch speaks up because a pattern is easily taken for a path or an id. A script may well expect no match.
func explainNoMatch(c *shell.Call, filter pattern, otherwise string) {
	switch {
	case filter.isAll():
	case strings.Contains(filter.text, "/") || filter.text == "." || filter.text == "..":
		c.Noticef("ls takes a pattern, not a path; to list another place, cd there, or give --database and --container.")
	case otherwise != "" && (c.Interactive() || c.Caller().Tool):
		c.Noticef("%s", otherwise)
	}
}
