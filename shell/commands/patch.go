package commands

import (
	"context"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declarePatch) }

func declarePatch(*Services) shell.Command {
	return shell.Command{
		Name:     "patch",
		Group:    shell.Items,
		Summary:  "Change one property of an item.",
		ToolHint: `value is JSON if it parses: "7" is a number, "\"7\"" a string.`,
		Examples: []shell.Example{
			{Line: "patch set c0001 c0001 /tier gold --container customers"},
			{Line: "patch incr c0001 c0001 /visits 1 --container customers"},
		},
		Args: []shell.Param{
			{Name: "op", Required: true, Help: "The change.", Choices: []shell.Choice{
				{Name: "set", Help: "Create or overwrite the property."},
				{Name: "add", Help: "As set, but insert into an array; the index - appends."},
				{Name: "replace", Help: "Overwrite a property that exists."},
				{Name: "remove", Help: "Remove a property that exists."},
				{Name: "incr", Aliases: []string{"increment"}, Help: "Add to a number."},
			}},
			{Name: "id", Required: true, Help: "Item id."},
			{Name: "pk", Required: true, Kind: shell.Key, Help: "Partition key value."},
			{Name: "path", Required: true, Help: "Such as /address/city."},
			{Name: "value", Kind: shell.JSON, Nullable: true, Help: "JSON if it parses, else a string."},
		},
		Options: []shell.Param{etagOption, preTriggerOption, postTriggerOption},
		Target:  shell.ContainerLevel,
		Effect:  shell.Writes,
		Run:     runPatch,
	}
}

func runPatch(ctx context.Context, c *shell.Call) (result.Result, error) {
	step := account.PatchStep{Op: c.Text("op"), Path: c.Text("path")}
	// Some MCP clients send null for each argument that they leave out.
	if c.Has("value") && (step.Op != "remove" || c.Text("value") != "null") {
		step.Value = jsonOrString(c.Text("value"))
	}
	if err := step.Check(); err != nil {
		return result.Result{}, shell.Usage(err)
	}
	key, err := c.Key("pk")
	if err != nil {
		return result.Result{}, err
	}
	etag, err := expectedETag(c)
	if err != nil {
		return result.Result{}, err
	}
	target, err := c.Container(ctx)
	if err != nil {
		return result.Result{}, err
	}
	op := account.Operation{Verb: account.Patch, ID: c.Text("id"), Key: key, Patches: []account.PatchStep{step}, IfMatch: etag}
	if _, err := doItem(ctx, target, withTriggers(c, op)); err != nil {
		return result.Result{}, err
	}
	return result.Of(struct {
		Type          string  `json:"type"`
		ID            string  `json:"id"`
		Patched       bool    `json:"patched"`
		RequestCharge float64 `json:"requestCharge"`
	}{"item", op.ID, true, c.Charge()}).Saying("Patched %s.", op.ID), nil
}
