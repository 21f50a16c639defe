package commands

import (
	"context"
	"slices"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declarePatch) }

func declarePatch(*Services) shell.Command {
	return shell.Command{
		Name:     "patch",
		Group:    shell.Items,
		Summary:  "Change one property of an item.",
		ToolHint: `"7" is a number unless it replaces a string; "\"7\"" is always a string.`,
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
			{Name: "pk", Required: true, Kind: shell.Key, MeansString: isStringKey, Help: "Partition key value."},
			{Name: "path", Required: true, Help: "Such as /address/city."},
			{Name: "value", Kind: shell.JSON, Nullable: true, MeansString: replacesString, Help: "JSON if it parses, else a string."},
		},
		Options: []shell.Param{etagOption, preTriggerOption, postTriggerOption},
		Target:  shell.ContainerLevel,
		Effect:  shell.Writes,
		Run:     runPatch,
	}
}

// replacesString reports whether the patch is of a property that holds a string. Where it can read none to go by, it says what the text becomes.
func replacesString(ctx context.Context, c *shell.Call, text string) bool {
	key, badKey := c.Key("pk")
	target, err := c.Container(ctx)
	if err != nil || badKey != nil || text == "null" || c.Text("op") == "incr" || c.Text("op") == "remove" {
		return false
	}
	stored, _ := target.Do(ctx, target.Path, account.Operation{Verb: account.Read, ID: c.Text("id"), Key: key})
	old := stored.Item
	for _, step := range rawjson.SplitPointer(c.Text("path")) {
		elements := slices.Collect(rawjson.Elements(old))
		if old = rawjson.Get(old, step); len(elements) > 0 {
			i, _ := strconv.Atoi(step) // A new element is like the first.
			old = elements[min(max(i, 0), len(elements)-1)]
		}
	}
	if rawjson.KindOf(old) <= rawjson.Null {
		c.Warnf(`the value "%s" is taken for %[1]s; for the string, give "\"%[1]s\""`, text)
	}
	return rawjson.KindOf(old) == rawjson.String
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
	if _, err := doItem(ctx, c, target, withTriggers(c, op)); err != nil {
		return result.Result{}, err
	}
	return result.Of(struct {
		Type          string  `json:"type"`
		ID            string  `json:"id"`
		Patched       bool    `json:"patched"`
		RequestCharge float64 `json:"requestCharge"`
	}{"item", op.ID, true, c.Charge()}).Saying("Patched %s.", op.ID), nil
}
