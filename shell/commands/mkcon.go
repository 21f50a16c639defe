package commands

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareMkcon) }

var (
	keyPathArgs = []shell.Param{
		{Name: "partition_key", Help: "Key path, or up to three with commas: /tenant,/user."},
		{Name: "unique_key", Help: "Paths of a unique key, with commas."},
	}
	indexPolicyOption = shell.Param{Name: "index_policy", Aliases: []string{"ip"}, Kind: shell.JSON, Help: "Indexing policy."}
)

func declareMkcon(*Services) shell.Command {
	return shell.Command{
		Name:    "mkcon",
		Group:   shell.Resources,
		Summary: "Create a container, unless it exists.",
		Help: "--definition takes a container's raw JSON, as 'definition show' prints it, which is how to set vector, " +
			"full-text and computed-property policies. The other arguments override what it says. " +
			"With --ru 0 the container shares its database's throughput.",
		Examples: []shell.Example{
			{Line: "mkcon reviews /productId"},
			{Line: "mkcon events /tenant,/user /email --ru 4000", Note: "A hierarchical key, a unique key and autoscale."},
			{Line: "definition show > orders.json; mkcon archive --definition orders.json"},
		},
		Args: append([]shell.Param{{Name: "name", Required: true, Help: "Container name."}}, keyPathArgs...),
		Options: append(slices.Clip(provisionOptions), indexPolicyOption,
			shell.Param{Name: "definition", Kind: shell.JSON, Help: "Raw container JSON, or a file of it.", Complete: shell.FileName}),
		Target: shell.DatabaseLevel,
		Effect: shell.Writes,
		Needs:  shell.GrantManagement,
		Run:    makeContainer,
	}
}

func makeContainer(ctx context.Context, c *shell.Call) (result.Result, error) {
	name := c.Text("name")
	definition, err := newDefinition(c, name)
	if err != nil {
		return result.Result{}, err
	}
	target, err := c.Database(ctx)
	if err != nil {
		return result.Result{}, err
	}
	return provision(c, "container", func(throughput account.Throughput) error {
		err := target.CreateContainer(ctx, target.Path.Database, definition, throughput)
		if account.IsConflict(err) {
			warnOfOtherKey(ctx, c, target, definition)
		}
		return err
	})
}

// warnOfOtherKey speaks up because what is written next would quietly go under the key that the container already has.
func warnOfOtherKey(ctx context.Context, c *shell.Call, target shell.Target, wanted account.Container) {
	path := account.Path{Database: target.Path.Database, Container: wanted.Name()}
	if layout, err := target.Layout(ctx, path); err == nil && !slices.Equal(layout.KeyPaths, wanted.KeyPaths()) {
		c.Warnf("%s exists with the partition key %s, which cannot change; for %s, use another name, as cp --partition-key does",
			path, strings.Join(layout.KeyPaths, ","), strings.Join(wanted.KeyPaths(), ","))
	}
}

func newDefinition(c *shell.Call, name string) (account.Container, error) {
	var definition rawjson.Object
	if c.Has("definition") {
		text, err := objectOrFile(c, c.Text("definition"), definitionSettings)
		if err != nil {
			return nil, err
		}
		definition = settingsIn(text)
	}
	definition.Set("id", name)
	if c.Has("partition_key") {
		key, err := keyDefinition(c.Text("partition_key"))
		if err != nil {
			return nil, err
		}
		definition.Set("partitionKey", key)
	} else if definition.Get("partitionKey") == nil {
		return nil, shell.Usagef("a container needs a partition key path, such as /customerId, after its name")
	}
	if c.Has("unique_key") {
		paths, err := splitPaths(c.Text("unique_key"))
		if err != nil {
			return nil, err
		}
		definition.Set("uniqueKeyPolicy", map[string]any{"uniqueKeys": []any{map[string]any{"paths": paths}}})
	}
	if c.Has(indexPolicyOption.Name) {
		policy, err := c.JSON(indexPolicyOption.Name)
		if err = cmp.Or(err, indexSettings.check(policy)); err != nil {
			return nil, err
		}
		definition.Set("indexingPolicy", policy)
	}
	return account.Container(definition.Bytes()), nil
}

// keyDefinition returns the partitionKey member of a container whose key has the listed paths.
func keyDefinition(list string) (key rawjson.Object, err error) {
	paths, err := splitPaths(list)
	key.Set("paths", paths)
	key.Set("kind", "Hash")
	if len(paths) > 1 {
		key.Set("kind", "MultiHash")
	}
	key.Set("version", 2)
	return key, err
}

func splitPaths(list string) ([]string, error) {
	paths := strings.Split(list, ",")
	for i, path := range paths {
		if paths[i] = strings.TrimSpace(path); len(paths[i]) < 2 || paths[i][0] != '/' {
			return nil, shell.Usagef("%q is not a path; write a slash and then the property, as in /customerId", paths[i])
		}
	}
	return paths, nil
}
