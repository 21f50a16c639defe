package commands

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
)

var patternKeyOption = shell.Param{Name: "key", Aliases: []string{"k"}, Help: "Property to match. Default: the partition key."}

// pattern matches whole values, in their own letter case: * is any text and ? any one character.
type pattern struct {
	text   string
	regexp *regexp.Regexp
}

func newPattern(text string) pattern {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD")))
	return pattern{text, regexp.MustCompile("(?s)^" + expression + "$")}
}

func (p pattern) matches(text string) bool { return p.regexp.MatchString(text) }

func (p pattern) isExact() bool { return !strings.ContainsAny(p.text, "*?") }

func (p pattern) isAll() bool { return p.text != "" && strings.Trim(p.text, "*") == "" }

// matchesItem reports whether a string, number, boolean or null at the path matches. A lone * matches every item.
func (p pattern) matchesItem(item []byte, path []string) bool {
	if p.isAll() {
		return true
	}
	value := rawjson.Get(item, path...)
	return value != nil && rawjson.KindOf(value) < rawjson.Array && p.matches(rawjson.Text(value))
}

// where returns matchesItem as a WHERE clause on c, which is empty for a lone *.
// Strings are compared in a way that an index can serve.
func (p pattern) where(path []string) (clause string, parameters []account.Parameter) {
	if p.isAll() {
		return "", nil
	}
	like := strings.NewReplacer("*", "%", "?", "_", "%", "!%", "_", "!_", "[", "![", "!", "!!").Replace(p.text)
	test, value := `%s LIKE @pattern ESCAPE "!"`, like
	if p.isExact() {
		test, value = "%s = @pattern", p.text
	}
	parameters = []account.Parameter{{Name: "@pattern", Value: rawjson.Quote(value)}}
	scalar, err := rawjson.Compact([]byte(p.text))
	isScalar := err == nil && rawjson.KindOf(scalar) < rawjson.String && string(scalar) == p.text
	if isScalar {
		parameters = append(parameters, account.Parameter{Name: "@scalar", Value: scalar})
	}

	property := criteria.Property("c", path)
	clause = " WHERE " + fmt.Sprintf(test, property)
	switch {
	case isScalar && isRoundedInQueries(p.text):
		clause += fmt.Sprintf(" OR %s = @scalar AND ToString(%[1]s) = @pattern", property)
	case isScalar:
		clause += fmt.Sprintf(" OR %s = @scalar", property)
	case !p.isExact() && p.mayMatchNonString():
		clause += fmt.Sprintf(" OR IS_PRIMITIVE(%s) AND "+test, property, "ToString("+property+")")
	}
	return clause, parameters
}

// isRoundedInQueries recognises a whole number that floating point cannot tell from its neighbours.
func isRoundedInQueries(number string) bool {
	n, err := strconv.ParseUint(strings.TrimPrefix(number, "-"), 10, 64)
	return n >= 1<<53 || errors.Is(err, strconv.ErrRange)
}

func (p pattern) mayMatchNonString() bool {
	return strings.Trim(p.text, "*?0123456789.+-eE") == "" || slices.ContainsFunc([]string{"true", "false", "null"}, p.matches)
}

// patternPath returns the property that a pattern is matched against: --key, or else the partition key.
// Of a hierarchical key it is the first level, lest tenant 7 take user 7 of every other tenant along.
func patternPath(c *shell.Call, layout account.Layout) []string {
	if c.Has(patternKeyOption.Name) || len(layout.KeyPaths) == 0 {
		return criteria.Names(c.Text(patternKeyOption.Name))
	}
	return rawjson.SplitPath(layout.KeyPaths[0])
}

const noItemMatches = "No item matches."

// keyMismatch explains a pattern that no partition key matches, since it may have been meant for ids.
func keyMismatch(keyPaths []string) string {
	switch {
	case len(keyPaths) > 1:
		return fmt.Sprintf("No item's %s, the first level of the partition key, matches; to match ids, add --key id, or for the next level --key %s.", keyPaths[0], keyPaths[1])
	case len(keyPaths) == 0 || keyPaths[0] == "/id":
		return noItemMatches
	}
	return "No item's partition key, " + keyPaths[0] + ", matches; to match ids, add --key id."
}
