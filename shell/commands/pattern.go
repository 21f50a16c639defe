package commands

import (
	"fmt"
	"regexp"
	"slices"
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

// matchesItem reports whether a string, number, boolean or null at any of the paths matches. A lone * matches every item.
func (p pattern) matchesItem(item []byte, paths [][]string) bool {
	return p.isAll() || slices.ContainsFunc(paths, func(path []string) bool {
		value := rawjson.Get(item, path...)
		return value != nil && rawjson.KindOf(value) < rawjson.Array && p.matches(rawjson.Text(value))
	})
}

// where returns matchesItem as a WHERE clause on c, which is empty for a lone *.
// Strings are compared in a way that an index can serve.
func (p pattern) where(paths [][]string) (clause string, parameters []account.Parameter) {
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

	var tests []string
	for _, path := range paths {
		property := criteria.Property("c", path)
		tests = append(tests, fmt.Sprintf(test, property))
		if isScalar {
			tests = append(tests, property+" = @scalar")
		} else if !p.isExact() && p.mayMatchNonString() {
			tests = append(tests, fmt.Sprintf("IS_PRIMITIVE(%s) AND "+test, property, "ToString("+property+")"))
		}
	}
	return " WHERE " + strings.Join(tests, " OR "), parameters
}

func (p pattern) mayMatchNonString() bool {
	return strings.Trim(p.text, "*?0123456789.+-eE") == "" || slices.ContainsFunc([]string{"true", "false", "null"}, p.matches)
}

// patternPaths returns the properties that a pattern is matched against: --key, or else each path of the partition key.
func patternPaths(c *shell.Call, layout account.Layout) [][]string {
	if c.Has(patternKeyOption.Name) {
		return [][]string{criteria.Names(c.Text(patternKeyOption.Name))}
	}
	paths := make([][]string, len(layout.KeyPaths))
	for i, path := range layout.KeyPaths {
		paths[i] = rawjson.SplitPath(path)
	}
	return paths
}

const noItemMatches = "No item matches."

// keyMismatch explains a pattern that no partition key matches, since it may have been meant for ids.
func keyMismatch(keyPaths []string) string {
	if slices.Equal(keyPaths, []string{"/id"}) {
		return noItemMatches
	}
	return "No item's partition key, " + strings.Join(keyPaths, ",") + ", matches; to match ids, add --key id."
}
