package commands

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

var scriptKinds = []account.ScriptKind{account.Procedure, account.Function, account.Trigger}

// scriptCommand is what sproc, udf and trigger have in common.
type scriptCommand struct {
	name     string
	kind     account.ScriptKind
	template string // the body that a new script starts with in the editor
	services *Services
}

func (s scriptCommand) declare(summary string, examples []shell.Example, more []shell.Choice, options ...shell.Param) shell.Command {
	return shell.Command{
		Name:     s.name,
		Group:    shell.Scripts,
		Summary:  summary,
		Help:     "create takes the body from a file, from a pipe, or at the prompt from your editor.",
		Examples: examples,
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Help: "What to do.", Choices: append([]shell.Choice{
				{Name: "list", Aliases: []string{"ls"}, Help: "List them."},
				{Name: "show", Aliases: []string{"cat"}, Help: "Print the body."},
				{Name: "exists", Help: "Give true or false."},
				{Name: "create", Aliases: []string{"set"}, Effect: shell.Writes, Help: "Create one; with --force, replace it."},
				{Name: "edit", Effect: shell.Writes, Help: "Change the body in your editor."},
				{Name: "delete", Aliases: []string{"rm"}, Effect: shell.Destroys, Help: "Delete one."},
			}, more...)},
			{Name: "name", Help: "The script's id."},
			{Name: "value", Help: "For create, the file that holds the body.", Complete: shell.FileName},
		},
		Options:      append([]shell.Param{{Name: "force", Aliases: []string{"f"}, Kind: shell.Bool, Help: "Replace one that exists."}}, options...),
		Target:       shell.ContainerLevel,
		TerminalOnly: "server-side scripts are restricted; ask the user to run the command in the shell",
		Run:          s.run,
	}
}

func (s scriptCommand) run(ctx context.Context, c *shell.Call) (result.Result, error) {
	subcommand, id := c.Text("subcommand"), c.Text("name")
	switch err := account.CheckID(id); {
	case subcommand == "list":
	case id == "":
		return result.Result{}, shell.Usagef("%s %s needs a name; '%[1]s list' shows those in use", s.name, subcommand)
	case err != nil:
		return result.Result{}, shell.Usagef("not a usable %s name: %w", s.name, err)
	}
	if err := takesNo(c, unusedBy(subcommand)...); err != nil {
		return result.Result{}, err
	}
	target, err := c.Container(ctx)
	if err != nil {
		return result.Result{}, err
	}
	switch subcommand {
	case "exec":
		return execProcedure(ctx, c, target)
	case "delete":
		if err := target.DeleteScript(ctx, target.Path, s.kind, id); err != nil {
			return result.Result{}, err
		}
		return verdict(s.name, id, "deleted", true).Saying("Deleted the %s %s.", s.name, id), nil
	}

	scripts, err := target.Scripts(ctx, target.Path, s.kind)
	if err != nil {
		return result.Result{}, err
	}
	i := slices.IndexFunc(scripts, func(script account.Script) bool { return script.ID == id })
	switch {
	case subcommand == "list":
		return s.list(scripts), nil
	case subcommand == "exists":
		return result.Of(i >= 0), nil
	case subcommand == "create" && i < 0:
		return s.create(ctx, c, account.Script{Kind: s.kind, ID: id, Body: s.template}, target.Path, target.CreateScript)
	case subcommand == "create" && c.Bool("force"):
		return s.create(ctx, c, scripts[i], target.Path, target.ReplaceScript)
	case subcommand == "create":
		return result.Result{}, fmt.Errorf("the %s %s exists; add --force to replace it", s.name, id)
	case i < 0:
		return result.Result{}, &account.Error{Status: http.StatusNotFound, Message: fmt.Sprintf("%s has no %s %q", target.Path, s.name, id)}
	case subcommand == "show":
		return result.OfText(scripts[i].Body), nil
	}
	saved, err := s.edit(ctx, c, scripts[i], target.Path, target.ReplaceScript)
	if err != nil {
		return result.Result{}, err
	}
	return edited(s.name, id, saved), nil
}

// unusedBy returns the parameters that a subcommand would ignore.
func unusedBy(subcommand string) []string {
	switch subcommand {
	case "exec":
		return nil
	case "create":
		return []string{partitionKeyOption.Name}
	case "list":
		return []string{"name", "value", "type", "operation", partitionKeyOption.Name}
	}
	return []string{"value", "type", "operation", partitionKeyOption.Name}
}

func (s scriptCommand) list(scripts []account.Script) result.Result {
	type row struct {
		ID               string    `json:"id"`
		TriggerType      string    `json:"triggerType,omitempty"`
		TriggerOperation string    `json:"triggerOperation,omitempty"`
		LastModified     time.Time `json:"lastModified,omitzero"`
		ETag             string    `json:"etag"`
		BodyLength       int       `json:"bodyLength"`
	}
	rows := make([]row, len(scripts))
	for i, script := range scripts {
		rows[i] = row{script.ID, script.TriggerType, script.TriggerOperation, time.Time{}, script.ETag, utf8.RuneCountInString(script.Body)}
		if s.kind == account.Procedure {
			rows[i].LastModified = script.Modified.UTC()
		}
	}
	return result.OfList(s.name, rows)
}

type scriptSaver func(context.Context, account.Path, account.Script) error

func (s scriptCommand) edit(ctx context.Context, c *shell.Call, script account.Script, path account.Path, save scriptSaver) (bool, error) {
	return editText(ctx, c, s.services.ConfigDir, ".js", script.Body, func(body string) error {
		script.Body = body
		return save(ctx, path, script)
	})
}

func (s scriptCommand) create(ctx context.Context, c *shell.Call, script account.Script, path account.Path, save scriptSaver) (_ result.Result, err error) {
	stored := script
	if s.kind == account.Trigger {
		script.TriggerType = cmp.Or(c.Text("type"), script.TriggerType)
		script.TriggerOperation = cmp.Or(c.Text("operation"), script.TriggerOperation, "All")
		if script.TriggerType == "" {
			return result.Result{}, shell.Usagef("a trigger needs --type pre or --type post")
		}
	}
	saved := true
	switch {
	case c.Has("value"):
		if script.Body, err = readBody(c, c.Text("value")); err == nil {
			err = save(ctx, path, script)
		}
	case c.Input.Text != nil:
		script.Body = *c.Input.Text
		err = save(ctx, path, script)
	case c.Interactive():
		retyped := stored.TriggerType != "" && script != stored
		if saved, err = s.edit(ctx, c, script, path, save); err == nil && !saved && retyped {
			saved, err = true, save(ctx, path, script)
		}
	default:
		err = shell.Usagef("%s create needs the body: name its file, or pipe the text in", s.name)
	}
	if err != nil {
		return result.Result{}, err
	}
	if !saved {
		return verdict(s.name, script.ID, "created", false).Saying("The text was not changed, so nothing was saved."), nil
	}
	report := rawjson.ParseObject(verdict(s.name, script.ID, "created", true).JSON)
	if s.kind == account.Trigger {
		report.Set("triggerType", script.TriggerType)
		report.Set("triggerOperation", script.TriggerOperation)
	}
	return result.Of(report).Saying("Saved the %s %s.", s.name, script.ID), nil
}

// readBody refuses text in a legacy encoding, whose accented letters would be saved as U+FFFD.
func readBody(c *shell.Call, name string) (string, error) {
	body, err := files.ReadText(c.Files(), name)
	if err == nil && !utf8.Valid(body) {
		err = shell.Usagef("%s is not UTF-8 text; save it as UTF-8", name)
	}
	return string(body), err
}
