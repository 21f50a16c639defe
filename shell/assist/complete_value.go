package assist

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/manual"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// completeValue returns the values of an argument that match what was typed, which is unquoted.
func (d *Document) completeValue(call *invocation, arg argument, span syntax.Span, typed string) Completion {
	completion := Completion{Span: span}
	switch param := arg.param; {
	case len(param.Choices) > 0:
		for _, choice := range param.Choices {
			completion.Items = append(completion.Items, Item{Label: choice.Name, Detail: choice.Help, Kind: Choice})
		}
	case param.Kind == shell.Bool && (typed != "" || arg.isOption()):
		return Completion{Span: span, Items: matching(typed, words(Literal, "true", "false"))}
	case param.Complete == shell.Location:
		return d.completeLocation(d.placeOf(call), span, typed)
	case param.Complete == shell.FileName:
		return d.completeFile(span, typed, "")
	case param.Complete == shell.DatabaseName:
		completion.Items, completion.Loading = d.children(place{connection: d.placeOf(call).connection})
	case param.Complete == shell.ContainerName:
		if where := d.placeOf(call); where.Database != "" {
			where.Container = ""
			completion.Items, completion.Loading = d.children(where)
		}
	case param.Complete == shell.ConnectionName:
		completion.Items = words(Connection, d.engine.shell.Connections(shell.Caller{})...)
		if param.Secret { // It takes any target, not only a name.
			completion.Items = append(completion.Items, words(Connection, "local", "memory")...)
		}
	case param.Complete == shell.CommandName:
		completion.Items = slices.DeleteFunc(d.statementStarts(), func(item Item) bool { return item.Kind != Command })
		for _, page := range slices.Concat(manual.Statements(), manual.Topics()) {
			completion.Items = append(completion.Items, Item{Label: page.Name, Detail: page.Syntax, Kind: Keyword})
		}
	case param.Complete == shell.QueryText && param.Positional() && span.Start == span.End:
		return Completion{Span: span, Items: []Item{{Label: "SELECT", Text: `"SELECT `, Kind: Keyword, Open: true}}}
	}
	completion.Items = quoted("", matching(typed, completion.Items))
	return completion
}

// children returns the databases of an account or the containers of a database.
func (d *Document) children(where place) (items []Item, loading bool) {
	kind := Container
	if where.Database == "" {
		kind = Database
	}
	known := d.engine.catalog.lookUp(where)
	return words(kind, known.names...), known.loading
}

func (d *Document) completeLocation(here place, span syntax.Span, typed string) Completion {
	if typed == ".." || strings.HasSuffix(typed, "/..") {
		typed += "/"
	}
	split := strings.LastIndexByte(typed, '/') + 1
	parent, name := typed[:split], typed[split:]
	where, exists := here.resolve(parent)
	if exists && where.Container != "" && parent == "" {
		// Nothing is below a container, so those beside it are what can be meant.
		parent, where.Container = "../", ""
	}
	completion := Completion{Span: span}
	if exists && where.Container == "" {
		completion.Items, completion.Loading = d.children(where)
	}
	for i, item := range completion.Items {
		if item.Kind == Database {
			completion.Items[i].Label, completion.Items[i].Open = item.Label+"/", true
		}
	}
	completion.Items = quoted(parent, matching(name, completion.Items))
	for _, connection := range d.engine.shell.Connections(shell.Caller{}) {
		if typed != "" && hasPrefixFold(connection+":", typed) {
			completion.Items = append(completion.Items, quoted("", []Item{{Label: connection + ":/", Kind: Connection, Open: true}})...)
		}
	}
	return completion
}

// completeFile offers folders, and files whose names end in suffix.
func (d *Document) completeFile(span syntax.Span, typed, suffix string) Completion {
	parent, name := filepath.Split(typed)
	dir := files.ExpandHome(parent)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(cmp.Or(d.Dir, "."), dir)
	}
	entries, _ := os.ReadDir(dir) // A folder that cannot be read has nothing to offer.
	var items []Item
	for _, entry := range entries {
		switch {
		case strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, "."):
		case isFolder(dir, entry):
			items = append(items, Item{Label: entry.Name() + "/", Kind: Folder, Open: true})
		case strings.HasSuffix(entry.Name(), suffix):
			items = append(items, Item{Label: entry.Name(), Kind: File})
		}
	}
	return Completion{Span: span, Items: quoted(parent, matching(name, items))}
}

func isFolder(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && info.IsDir()
}

// quoted gives each item the text of one argument: a parent and its label. An open item's quote stays open.
func quoted(parent string, items []Item) []Item {
	for i, item := range items {
		text := syntax.Quote(parent + item.Label)
		if item.Open && isQuoted(text) {
			text = text[:len(text)-1]
		}
		items[i].Text = text
	}
	return items
}
