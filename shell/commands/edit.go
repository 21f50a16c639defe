package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareEdit) }

func declareEdit(services *Services) shell.Command {
	return shell.Command{
		Name:    "edit",
		Group:   shell.Utilities,
		Summary: "Open a file, or with a partition key an item, in your editor.",
		Help: "The editor is VISUAL, or else EDITOR. An item is saved only if nobody changed it meanwhile. " +
			"When it cannot be saved, your text is kept in the config folder, and the error says where.",
		Examples: []shell.Example{
			{Line: "edit report.csh", Requires: "a terminal"},
			{Line: "edit c0001 c0001 --container customers", Requires: "a terminal"},
		},
		Args: []shell.Param{
			{Name: "path", Required: true, Help: "A file, or an item's id.", Complete: shell.FileName},
			{Name: "key", Kind: shell.Key, Help: "The item's partition key value."},
		},
		Options:      []shell.Param{preTriggerOption, postTriggerOption},
		Target:       shell.ContainerLevel,
		Effect:       shell.Writes,
		TerminalOnly: "it opens an editor; use print, then replace or patch",
		Run: func(ctx context.Context, c *shell.Call) (result.Result, error) {
			if !c.Has("key") {
				return result.Result{}, openEditor(ctx, c, c.Text("path"))
			}
			return editItem(ctx, c, services.ConfigDir)
		},
	}
}

func editItem(ctx context.Context, c *shell.Call, configDir string) (result.Result, error) {
	key, err := c.Key("key")
	if err != nil {
		return result.Result{}, err
	}
	target, err := c.Container(ctx)
	if err != nil {
		return result.Result{}, err
	}
	id := c.Text("path")
	stored, err := doItem(ctx, c, target, account.Operation{Verb: account.Read, ID: id, Key: key})
	if err != nil {
		return result.Result{}, err
	}
	var text bytes.Buffer
	if err := json.Indent(&text, account.Content(stored.Item), "", "  "); err != nil {
		return result.Result{}, err
	}

	saved, err := editText(ctx, c, configDir, ".json", text.String()+"\n", func(edited string) error {
		item, err := rawjson.Compact([]byte(edited))
		if err != nil {
			return shell.Usagef("the text is not valid JSON: %w", err)
		}
		if newID, err := account.ItemID(item); err != nil || newID != id {
			return shell.Usagef("the item must keep its id, %q; mkitem makes one with another", id)
		}
		_, err = doItem(ctx, c, target, withTriggers(c, account.Operation{Verb: account.Replace, ID: id, Key: key, Item: item, IfMatch: stored.ETag}))
		if account.StatusOf(err) == http.StatusPreconditionFailed {
			return errors.New("someone else changed the item meanwhile")
		}
		return err
	})
	if err != nil {
		return result.Result{}, err
	}
	return edited("item", id, saved), nil
}

func edited(kind, id string, saved bool) result.Result {
	if !saved {
		return verdict(kind, id, "updated", false).Saying("The %s %s is unchanged.", kind, id)
	}
	return verdict(kind, id, "updated", true).Saying("Saved the %s %s.", kind, id)
}
