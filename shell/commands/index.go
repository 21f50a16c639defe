package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareIndex) }

// indexLists are the members of an indexing policy that list paths, with their labels.
var indexLists = []struct{ member, label string }{
	{"includedPaths", "Included"},
	{"excludedPaths", "Excluded"},
	{"compositeIndexes", "Composite"},
	{"spatialIndexes", "Spatial"},
	{"vectorIndexes", "Vector"},
	{"fullTextIndexes", "Full text"},
}

func declareIndex(*Services) shell.Command {
	return shell.Command{
		Name:    "index",
		Aliases: []string{"indexpolicy"},
		Group:   shell.Resources,
		Summary: "Show or change a container's indexing policy.",
		Help: "A path ends in /? for one value or /* for everything below it, and a JSON array is a composite index. " +
			"set takes a policy as JSON, as a file or from the pipe, and keeps the vector and full-text indexes unless the policy names them. " +
			"The service rebuilds the index in the background, which uses RUs.",
		ToolHint: "paths: /a/? or /a/*, a composite index as a JSON array, or for set one policy as JSON.",
		Examples: []shell.Example{
			{Line: "index show"},
			{Line: "index add /status/? /address/*"},
			{Line: `index add '[{"path":"/status"},{"path":"/total","order":"descending"}]'`, Note: "A composite index."},
			{Line: `index set '{"includedPaths":[{"path":"/status/?"}],"excludedPaths":[{"path":"/*"}]}'`, Note: "Index one property alone."},
		},
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Choices: []shell.Choice{
				{Name: "show"},
				{Name: "add", Help: "Include paths, and stop excluding them.", Effect: shell.Writes},
				{Name: "remove", Help: "Take paths off both lists.", Effect: shell.Destroys},
				{Name: "set", Help: "Replace the policy, or change its mode.", Effect: shell.Destroys},
			}},
			{Name: "paths", Many: true, Help: "Paths, or the policy."},
		},
		Options: []shell.Param{
			{Name: "mode", Aliases: []string{"m"}, Choices: shell.Choices("consistent", "none"), Help: "For set."},
			{Name: "automatic", Aliases: []string{"a"}, Choices: shell.Choices("true", "false"), Bare: "true", Help: "For set."},
		},
		Target: shell.ContainerLevel,
		Needs:  shell.GrantManagement,
		Assess: assessIndex,
		Run:    runIndex,
	}
}

func assessIndex(ctx context.Context, c *shell.Call) (string, error) {
	if _, err := indexEdit(c); err != nil || c.Effect() != shell.Destroys {
		return "", err
	}
	target, err := c.Container(ctx)
	return fmt.Sprintf("It changes the indexing policy of %s. Queries that rely on a dropped index will cost more or fail.", target.Path), err
}

func runIndex(ctx context.Context, c *shell.Call) (result.Result, error) {
	change, err := indexEdit(c)
	if err != nil {
		return result.Result{}, err
	}
	var edit containerEdit
	var listed int
	if change != nil {
		edit = func(definition *rawjson.Object) error {
			policy := rawjson.ParseObject(definition.Get("indexingPolicy"))
			listed = customEntries(policy)
			err := change(&policy)
			definition.Set("indexingPolicy", policy)
			return err
		}
	}
	container, err := editContainer(ctx, c, edit)
	if err != nil {
		return result.Result{}, err
	}
	policy := indexingPolicyOf(container)
	if lost := listed - customEntries(policy); lost > 0 && c.Text("mode") == "none" {
		c.Warnf("this mode drops the policy's %s, which turning indexing on again does not bring back; 'changes' shows them", render.Count(lost, "listed path"))
	}
	output := result.Of(policy)
	output.View = func(canvas result.Canvas) { drawIndexes(canvas, policy) }
	return output, nil
}

// customEntries counts what a policy lists besides what every new one does.
func customEntries(policy rawjson.Object) (count int) {
	for _, list := range indexLists {
		for entry := range rawjson.Elements(policy.Get(list.member)) {
			if name := indexEntry(entry).String(); name != "/*" && name != `/"_etag"/?` {
				count++
			}
		}
	}
	return count
}

// indexEdit checks the arguments and returns the change to the policy, which is nil for show.
func indexEdit(c *shell.Call) (containerEdit, error) {
	subcommand := c.Text("subcommand")
	switch {
	case subcommand == "show":
		return nil, takesNo(c, "paths", "mode", "automatic")
	case subcommand == "set":
		return setIndexes(c)
	case !c.Has("paths"):
		return nil, shell.Usagef("index %s needs at least one path, such as /name/?", subcommand)
	}
	var entries []indexEntry
	for _, text := range c.Texts("paths") {
		entry, err := parseIndexEntry(text)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	apply := indexEntry.addTo
	if subcommand == "remove" {
		apply = indexEntry.removeFrom
	}
	return func(policy *rawjson.Object) error {
		for _, entry := range entries {
			if err := apply(entry, policy); err != nil {
				return err
			}
		}
		return nil
	}, takesNo(c, "mode", "automatic")
}

func setIndexes(c *shell.Call) (containerEdit, error) {
	given, err := objectArgument(c, "paths", indexSettings)
	switch {
	case err != nil:
		return nil, err
	case len(c.Texts("paths")) > 1:
		return nil, shell.Usagef("index set takes one policy; put its JSON in single quotes")
	case given == nil && !c.Has("mode") && !c.Has("automatic"):
		return nil, shell.Usagef("index set needs a policy as JSON, or --mode or --automatic")
	}
	return func(policy *rawjson.Object) error {
		if given != nil {
			policy.Delete("indexingMode", "automatic", "includedPaths", "excludedPaths", "compositeIndexes", "spatialIndexes")
			for name, value := range rawjson.Members(given) {
				policy.Set(name, value)
			}
		}
		mode := strings.ToLower(cmp.Or(c.Text("mode"), rawjson.Text(policy.Get("indexingMode")), "consistent"))
		policy.Set("indexingMode", mode)
		if c.Has("mode") || policy.Get("automatic") == nil {
			policy.Set("automatic", mode != "none")
		}
		if c.Has("automatic") {
			policy.Set("automatic", c.Bool("automatic"))
		}
		if c.Text("mode") == "none" {
			policy.Delete("includedPaths", "excludedPaths", "compositeIndexes", "spatialIndexes") // The service refuses them in this mode.
		}
		return nil
	}, nil
}

// indexEntry is a path or a composite index, as one element of a policy's lists.
type indexEntry json.RawMessage

func parseIndexEntry(text string) (indexEntry, error) {
	if rawjson.KindOf([]byte(text)) == rawjson.Array {
		composite, err := rawjson.Compact([]byte(text))
		if err != nil {
			return nil, shell.Usagef("the composite index is not valid JSON: %w", err)
		}
		return indexEntry(composite), nil
	}
	if !strings.HasPrefix(text, "/") || !strings.HasSuffix(text, "/?") && !strings.HasSuffix(text, "/*") {
		name := strings.Trim(text, "/")
		return nil, shell.Usagef("%q is not an index path; write /%s/? for its value, or /%[2]s/* for everything below it", text, name)
	}
	return indexEntry(rawjson.From(map[string]string{"path": text})), nil
}

// String names the entry, in the same way however its JSON is spelled.
func (e indexEntry) String() string {
	if rawjson.KindOf(e) != rawjson.Array {
		return rawjson.Text(rawjson.Get(e, "path"))
	}
	var columns []string
	for column := range rawjson.Elements(e) {
		order := " ASC"
		if strings.EqualFold(rawjson.Text(rawjson.Get(column, "order")), "descending") {
			order = " DESC"
		}
		columns = append(columns, indexEntry(column).String()+order)
	}
	return strings.Join(columns, ", ")
}

func (e indexEntry) list() string {
	if rawjson.KindOf(e) == rawjson.Array {
		return "compositeIndexes"
	}
	return "includedPaths"
}

func (e indexEntry) matches(other json.RawMessage) bool {
	return indexEntry(other).String() == e.String()
}

func (e indexEntry) addTo(policy *rawjson.Object) error {
	if strings.EqualFold(rawjson.Text(policy.Get("indexingMode")), "none") {
		return errors.New("indexing is off for this container; run 'index set --mode consistent' first")
	}
	e.dropFrom(policy, "excludedPaths")
	if entries := slices.Collect(rawjson.Elements(policy.Get(e.list()))); !slices.ContainsFunc(entries, e.matches) {
		policy.Set(e.list(), rawjson.Join(append(entries, json.RawMessage(e))))
	}
	return nil
}

func (e indexEntry) removeFrom(policy *rawjson.Object) error {
	if e.String() == "/*" {
		return errors.New("a policy must list /* as included or as excluded; 'index add /*' includes it, and 'help index' shows how to exclude it")
	}
	if included, excluded := e.dropFrom(policy, e.list()), e.dropFrom(policy, "excludedPaths"); !included && !excluded {
		return fmt.Errorf("the policy does not list %s, so nothing was changed; 'index show' has what it does list", e)
	}
	return nil
}

func (e indexEntry) dropFrom(policy *rawjson.Object, list string) bool {
	entries := slices.Collect(rawjson.Elements(policy.Get(list)))
	if !slices.ContainsFunc(entries, e.matches) {
		return false
	}
	policy.Set(list, rawjson.Join(slices.DeleteFunc(entries, e.matches)))
	return true
}

// indexingPolicyOf returns the policy as results spell it: its mode with a capital, and every list present.
func indexingPolicyOf(container account.Container) rawjson.Object {
	policy := rawjson.ParseObject(rawjson.Get(container, "indexingPolicy"))
	mode := cmp.Or(rawjson.Text(policy.Get("indexingMode")), "consistent")
	policy.Set("indexingMode", strings.ToUpper(mode[:1])+mode[1:])
	for _, list := range indexLists {
		if rawjson.KindOf(policy.Get(list.member)) != rawjson.Array {
			policy.Set(list.member, rawjson.Join(nil))
		}
	}
	return policy
}

func drawIndexes(canvas result.Canvas, policy rawjson.Object) {
	var sheet factSheet
	sheet.add("Mode", "%s", rawjson.Text(policy.Get("indexingMode")))
	sheet.add("Automatic", "%t", string(policy.Get("automatic")) == "true")
	for _, list := range indexLists {
		label := list.label
		for entry := range rawjson.Elements(policy.Get(list.member)) {
			sheet.add(label, "%s", indexEntry(entry))
			label = ""
		}
	}
	sheet.draw(canvas)
}
