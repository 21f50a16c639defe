package commands

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
)

// containerEdit changes a container's raw definition in place, so that whatever it leaves alone survives.
type containerEdit func(definition *rawjson.Object) error

// editContainer applies edit, if any, to the call's container and returns the definition that the
// service then has. The definition's _etag makes it fail rather than undo someone else's change.
func editContainer(ctx context.Context, c *shell.Call, edit containerEdit) (account.Container, error) {
	target, err := c.Container(ctx)
	if err != nil {
		return nil, err
	}
	current, err := target.Container(ctx, target.Path)
	if err != nil || edit == nil {
		return current, err
	}
	definition := rawjson.ParseObject(current)
	before := definition.Bytes()
	if err := edit(&definition); err != nil {
		return nil, err
	}
	if bytes.Equal(before, definition.Bytes()) {
		return current, nil
	}
	if yes, err := agreesToExpiry(ctx, c, target, before, definition.Bytes()); err != nil {
		return nil, err
	} else if !yes {
		c.Noticef("Nothing was changed.")
		return current, nil
	}
	if err := target.ReplaceContainer(ctx, target.Path, account.Container(definition.Bytes())); err != nil {
		return nil, err
	}
	return target.Container(ctx, target.Path)
}

// objectArgument returns the JSON object that a parameter gives, names as a file, or leaves to the pipe.
// It returns nil if there is none.
func objectArgument(c *shell.Call, name string, kind settingsKind) ([]byte, error) {
	if c.Has(name) {
		return objectOrFile(c, c.Text(name), kind)
	}
	piped, err := c.JSON(name)
	if err == nil && piped != nil && rawjson.KindOf(piped) != rawjson.Obj {
		return nil, shell.Usagef("the piped input must be a JSON object")
	}
	return piped, cmp.Or(err, kind.check(piped))
}

// objectOrFile returns the JSON object that text is, or that the file of that name holds.
func objectOrFile(c *shell.Call, text string, kind settingsKind) ([]byte, error) {
	source, content := "the definition", []byte(text)
	if rawjson.KindOf(content) != rawjson.Obj {
		var err error
		if content, err = files.ReadText(c.Files(), text); err != nil {
			return nil, err
		}
		source = text
	}
	object, err := rawjson.Compact(content)
	if err != nil {
		return nil, shell.Usagef("%s is not valid JSON: %w", source, err)
	}
	if rawjson.KindOf(object) != rawjson.Obj {
		return nil, shell.Usagef("%s must hold a JSON object", source)
	}
	return object, kind.check(object)
}

// settingsIn returns a definition without the properties that the service fills in.
func settingsIn(definition []byte) rawjson.Object {
	return slices.DeleteFunc(rawjson.ParseObject(definition), func(m rawjson.Member) bool { return strings.HasPrefix(m.Name, "_") })
}
