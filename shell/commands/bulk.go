package commands

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareBulk) }

func declareBulk(*Services) shell.Command {
	const stateful = "MCP calls share no queue between them; give every operation to the subcommand run"
	return shell.Command{
		Name:    "bulk",
		Group:   shell.Transfer,
		Summary: "Run many independent writes, or patch or delete the items that match a predicate.",
		Help: `An operation is as in batch, with "partitionKey" where it has no item. They come from the argument, a JSON or JSON Lines file, ` +
			"or a pipe, and those on one item keep their order. patch and delete select with --where, and leave alone an item that no longer " +
			"matches when its turn comes. With --where, --journal needs --save, and 'bulk run PLAN --journal FILE' resumes.",
		ToolHint: "Not atomic. Operations as in batch, plus partitionKey. Try dry-run first: it needs no approval.",
		Examples: []shell.Example{
			{Line: `bulk delete --where "c.total < 20" --dry-run`, Note: "The count and a sample."},
			{Line: `bulk patch --where "c.total > 900" --operations [{"op": "set", "path": "/review", "value": true}] --backup before.jsonl --yes`},
			{Line: `bulk run [{"op": "upsert", "item": {"id": "a", "customerId": "c0001"}}, {"op": "delete", "id": "a", "partitionKey": "c0001"}] --yes`},
		},
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Help: "What to do.", Choices: []shell.Choice{
				{Name: "run", Effect: shell.Writes, Help: "Run the given operations now."},
				{Name: "patch", Effect: shell.Writes, Help: "Apply --operations to each item that matches --where."},
				{Name: "delete", Effect: shell.Writes, Help: "Delete each item that matches --where."},
				{Name: "begin", Effect: shell.Writes, TerminalOnly: stateful, Help: "Open a queue for this container."},
				{Name: "add", TerminalOnly: stateful, Help: "Queue operations."},
				{Name: "execute", Aliases: []string{"exec", "commit"}, TerminalOnly: stateful, Help: "Run the queued operations."},
				{Name: "cancel", Aliases: []string{"abort"}, TerminalOnly: stateful, Help: "Drop the queue."},
				{Name: "status", TerminalOnly: stateful, Help: "Summarize the queue."},
				{Name: "show", TerminalOnly: stateful, Help: "Print the queued operations."},
			}},
			{Name: "data", Kind: shell.JSON, Help: "Operations, or a file of them.", Complete: shell.FileName},
		},
		Options: append([]shell.Param{
			{Name: "where", Help: "SQL predicate on c, such as c.total < 20.", Needs: shell.GrantSQL},
			{Name: "operations", Kind: shell.JSON, Help: "1-10 patch steps: [{op,path,value}]."},
			partitionKeyOption,
			{Name: "max-items", Kind: shell.Int, NotNull: true, Help: "Most items to select."},
			dryRunOption,
			skipQuestionOption,
			{Name: "etag", Kind: shell.Bool, Help: "Fail an item that changed after it was selected."},
			fileOption("backup", "New file for the items as they were."),
			fileOption("save", "New file for the selected operations."),
			{Name: "retry-uncertain", Kind: shell.Bool, Help: "Repeat the journal's uncertain writes."},
			{Name: "sole-writer", Kind: shell.Bool, Help: "No other client writes these items, so one that shows an unanswered write has had it."},
		}, writerOptions...),
		Target: shell.ContainerLevel,
		Effect: shell.Local,
		Needs:  shell.GrantWrites,
		Assess: assessBulk,
		Run:    runBulk,
	}
}

func assessBulk(ctx context.Context, c *shell.Call) (_ string, err error) {
	stake, err := assessOverwrite(c, rejectsOption.Name)
	if err != nil || c.Bool(dryRunOption.Name) {
		return strings.TrimSpace(stake), err
	}
	b, ctx, err := startBulk(ctx, c)
	if err != nil {
		return "", err
	}
	defer b.end(&err)
	if !b.selects() {
		if err := b.readOperations(ctx); err != nil {
			return "", err
		}
		return stake + fmt.Sprintf("It runs %s in %s.", b.tally, b.target.Path), c.Permit(b.target, slices.Sorted(maps.Keys(b.tally))...)
	}
	verb, does := account.Patch, "patches"
	if c.Text("subcommand") == "delete" {
		verb, does = account.Delete, "deletes"
	}
	if err := c.Permit(b.target, verb); err != nil {
		return "", err
	}
	selection, _, err := b.selection()
	if err != nil {
		return "", err
	}
	count, err := countSelected(ctx, b.target, selection)
	if c.Has("max-items") {
		count = fmt.Sprintf("at most %d of %s", c.Int("max-items"), count)
	}
	return stake + fmt.Sprintf("It %s %s in %s."+asOfNow, does, count, b.target.Path), err
}

func runBulk(ctx context.Context, c *shell.Call) (_ result.Result, err error) {
	switch c.Text("subcommand") {
	case "run", "patch", "delete", "execute":
	default:
		return runBulkQueue(ctx, c)
	}
	b, ctx, err := startBulk(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	defer b.end(&err)
	return b.run(ctx)
}
