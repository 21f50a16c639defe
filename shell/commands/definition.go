package commands

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareDefinition) }

func declareDefinition(*Services) shell.Command {
	return shell.Command{
		Name:    "definition",
		Group:   shell.Resources,
		Summary: "Show or replace a container's raw JSON.",
		Help: "This is the way to vector, full-text and computed-property policies, and to any setting that has no command. " +
			"set replaces the whole definition, so start from what show prints. It takes JSON, a file or the pipe; " +
			"id and partitionKey may be left out, and properties that start with _ are ignored. It asks where ttl would.",
		ToolHint: "set removes the settings that it is not given.",
		Examples: []shell.Example{
			{Line: "definition show"},
			{Line: "definition show > orders.json; definition set orders.json", Note: "Edit the file in between."},
		},
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Choices: []shell.Choice{{Name: "show"}, {Name: "set", Effect: shell.Destroys}}},
			{Name: "definition", Kind: shell.JSON, Help: "For set: JSON, or a file of it.", Complete: shell.FileName},
		},
		Options: []shell.Param{skipQuestionOption},
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantManagement,
		Assess:  assessDefinition,
		Run:     runDefinition,
	}
}

func assessDefinition(ctx context.Context, c *shell.Call) (string, error) {
	given, err := givenDefinition(c)
	if given == nil {
		return "", err
	}
	current, err := editContainer(ctx, c, nil)
	if err != nil {
		return "", err
	}
	next, err := redefine(rawjson.ParseObject(current), given)
	detail := fmt.Sprintf("It replaces the definition of %s.", current.Name())
	if dropped := droppedSettings(rawjson.ParseObject(current), next); dropped != "" {
		detail += " The new one leaves out " + dropped + "."
	}
	if ttl := next.Get("defaultTtl"); ttl != nil && string(ttl) != string(rawjson.Get(current, "defaultTtl")) {
		detail += fmt.Sprintf(" It sets defaultTtl to %s, which deletes items that have expired.", ttl)
	}
	return detail, err
}

func runDefinition(ctx context.Context, c *shell.Call) (result.Result, error) {
	given, err := givenDefinition(c)
	if err != nil {
		return result.Result{}, err
	}
	var before rawjson.Object
	var edit containerEdit
	if given != nil {
		edit = func(definition *rawjson.Object) (err error) {
			before = *definition
			*definition, err = redefine(before, given)
			return err
		}
	}
	container, err := editContainer(ctx, c, edit)
	if err != nil {
		return result.Result{}, err
	}
	// The service puts a default in the place of some settings, so those count as lost only if they were otherwise.
	lost := slices.DeleteFunc(settingsIn(before.Bytes()), func(m rawjson.Member) bool { return bytes.Equal(m.Value, rawjson.Get(container, m.Name)) })
	if dropped := droppedSettings(lost, rawjson.ParseObject(given)); dropped != "" {
		c.Warnf("%s no longer has its %s; 'changes' shows what was there", container.Name(), dropped)
	}
	return result.Result{JSON: []byte(container)}, nil
}

// givenDefinition returns nil for show.
func givenDefinition(c *shell.Call) (account.Container, error) {
	if c.Text("subcommand") == "show" {
		return nil, takesNo(c, "definition")
	}
	given, err := objectArgument(c, "definition", definitionSettings)
	if err == nil && given == nil {
		err = shell.Usagef("definition set needs JSON or a file; 'definition show > FILE' makes one to edit")
	}
	return given, err
}

// redefine returns the given settings under the current container's name, key and system properties.
func redefine(current rawjson.Object, given account.Container) (rawjson.Object, error) {
	if name := rawjson.Text(current.Get("id")); given.Name() != "" && given.Name() != name {
		return nil, shell.Usagef("this is the definition of %q, not of %q; change or remove its id if it is meant for this container", given.Name(), name)
	}
	next := slices.DeleteFunc(slices.Clone(current), func(m rawjson.Member) bool {
		return m.Name != "id" && m.Name != "partitionKey" && !strings.HasPrefix(m.Name, "_")
	})
	for _, setting := range settingsIn(given) {
		next.Set(setting.Name, setting.Value)
	}
	return next, nil
}

func droppedSettings(before, after rawjson.Object) string {
	var names []string
	for _, member := range before {
		if after.Get(member.Name) == nil {
			names = append(names, member.Name)
		}
	}
	return strings.Join(names, ", ")
}
