package commands

import (
	"context"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
)

// isStringKey reports whether the call's container has an item whose partition key is text, as a string.
// Where the call names an id, only that item counts.
func isStringKey(ctx context.Context, c *shell.Call, text string) bool {
	target, err := c.Container(ctx)
	if err != nil {
		return false // The command will say why.
	}
	key := account.Key{rawjson.Quote(text)}
	if id := itemNamedBy(c); id != "" {
		_, err := target.Do(ctx, target.Path, account.Operation{Verb: account.Read, ID: id, Key: key})
		return err == nil
	}
	for _, err := range account.Rows(ctx, target, target.Path, account.Query{Text: "SELECT TOP 1 VALUE 1 FROM c", Key: key, Structured: true}) {
		return err == nil
	}
	return false
}

// itemNamedBy returns the one id that a call is about, or "".
func itemNamedBy(c *shell.Call) string {
	if c.Has("pattern") && strings.TrimPrefix(c.Text(patternKeyOption.Name), "/") == "id" && newPattern(c.Text("pattern")).isExact() {
		return c.Text("pattern")
	}
	return c.Text("id")
}

// couldBeString reports whether a key is a number, a boolean or null, which its text would also spell.
func couldBeString(key account.Key) bool {
	return len(key) == 1 && key[0] != nil && rawjson.KindOf(key[0]) < rawjson.String
}

// asStringKey says how a caller writes such a key as a string.
func asStringKey(c *shell.Call, key account.Key) string {
	if c.Caller().Tool {
		return `["` + key.String() + `"]`
	}
	return `'"` + key.String() + `"'`
}

// warnOfStringKey explains that nothing matched the key 42, where items have the key "42".
func warnOfStringKey(ctx context.Context, c *shell.Call, key account.Key) {
	if couldBeString(key) && isStringKey(ctx, c, key.String()) {
		c.Warnf(`the partition key %s is not the string "%[1]s", which some items have; for those, write %s`, key, asStringKey(c, key))
	}
}
