// Package criteria compiles structured filters to parameterized queries. No text from a
// filter becomes query syntax: values are parameters, and property names are quoted.
package criteria

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Grammar describes a filter in one line.
const Grammar = `{"field":"a.b","op":"eq|ne|gt|gte|lt|lte|in|contains|startsWith|exists","value":…}, ` +
	`or {"and":[…]}, {"or":[…]}, {"not":…}; items[].price matches any element`

// The limits on a filter.
const (
	MaxDepth  = 16
	MaxValues = 1000
)

var comparisons = map[string]string{"eq": "=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}

// Select returns the query "SELECT what FROM c WHERE filter rest". An empty filter matches every item.
func Select(what string, filter json.RawMessage, rest string) (account.Query, error) {
	var c compiler
	text := "SELECT " + what + " FROM c"
	if filter != nil && string(filter) != "{}" {
		condition, err := c.filter(filter, 1)
		if err != nil {
			return account.Query{}, fmt.Errorf("%w; a filter is %s", err, Grammar)
		}
		text += " WHERE " + condition
	}
	return account.Query{Text: text + rest, Parameters: c.parameters, Structured: true}, nil
}

// Doubtful returns the fields of a valid filter that may be misspelt for all that its result shows.
// If some item has matched, that proves the fields which every match needs.
func Doubtful(filter json.RawMessage, matched bool) (fields []string) {
	for name, value := range rawjson.Members(filter) {
		switch op := strings.ToLower(rawjson.Text(rawjson.Get(filter, "op"))); {
		case name == "field" && op != "exists" && (!matched || op == "ne"):
			fields = append(fields, rawjson.Text(value))
		case name == "not":
			fields = append(fields, Doubtful(value, false)...)
		case name == "and" || name == "or":
			for element := range rawjson.Elements(value) {
				fields = append(fields, Doubtful(element, matched && name == "and")...)
			}
		}
	}
	return fields
}

// Names returns the property names in /address/city or address.city.
func Names(field string) []string {
	if strings.HasPrefix(field, "/") {
		return rawjson.SplitPath(field)
	}
	return strings.Split(field, ".")
}

// Single is Names for a property that an item has once, to sort, group or aggregate by.
func Single(field string) ([]string, error) {
	names := Names(field)
	if field == "" || slices.ContainsFunc(names, isSubscripted) {
		return nil, fmt.Errorf("%q is empty or reaches into an array; name a property that an item has once", field)
	}
	return names, nil
}

// isSubscripted reports whether a name ends in [] or a position such as [0]. Taken as a property, it would match nothing.
func isSubscripted(name string) bool {
	before, closed := strings.CutSuffix(name, "]")
	return closed && strings.HasSuffix(strings.TrimRight(before, "0123456789*"), "[")
}

// Property returns a path below an alias as query text.
func Property(alias string, names []string) string {
	text := []byte(alias)
	for _, name := range names {
		text = append(rawjson.AppendQuote(append(text, '['), name), ']')
	}
	return string(text)
}

type compiler struct {
	parameters []account.Parameter
}

func (c *compiler) filter(filter json.RawMessage, depth int) (string, error) {
	members := rawjson.ParseObject(filter)
	switch {
	case depth > MaxDepth || len(c.parameters) > MaxValues:
		return "", fmt.Errorf("the filter nests deeper than %d or has more than %d values", MaxDepth, MaxValues)
	case len(members) != 1 || members[0].Name == "field":
		return c.test(members)
	case members[0].Name == "not":
		condition, err := c.filter(members[0].Value, depth+1)
		return not(condition), err
	case members[0].Name != "and" && members[0].Name != "or":
		return "", fmt.Errorf("the filter has an unknown key %q", members[0].Name)
	}
	var conditions []string
	for element := range rawjson.Elements(members[0].Value) {
		condition, err := c.filter(element, depth+1)
		if err != nil {
			return "", err
		}
		conditions = append(conditions, condition)
	}
	if len(conditions) == 0 {
		return "", fmt.Errorf("%q needs an array of at least one filter", members[0].Name)
	}
	return "(" + strings.Join(conditions, " "+strings.ToUpper(members[0].Name)+" ") + ")", nil
}

// not is also true where the condition is undefined, as it is for a missing property.
func not(condition string) string { return "IIF(" + condition + ", false, true)" }

func (c *compiler) test(members rawjson.Object) (string, error) {
	for _, member := range members {
		if !slices.Contains([]string{"field", "op", "value"}, member.Name) {
			return "", fmt.Errorf("the filter has an unknown key %q", member.Name)
		}
	}
	field, op, value := members.Get("field"), strings.ToLower(rawjson.Text(members.Get("op"))), members.Get("value")
	if rawjson.KindOf(field) != rawjson.String || rawjson.Text(field) == "" {
		return "", errors.New(`a test needs "field"`)
	}
	if value == nil && op != "exists" {
		return "", errors.New(`a test needs "op" and "value"`)
	}
	return c.within("c", Names(rawjson.Text(field)), func(property string) (string, error) { return c.compare(property, op, value) })
}

// within applies test to the property at the end of names, stepping into an array at each name that ends in [].
func (c *compiler) within(alias string, names []string, test func(property string) (string, error)) (string, error) {
	i := slices.IndexFunc(names, isSubscripted)
	if i < 0 {
		return test(Property(alias, names))
	}
	given := names[i]
	if names[i] = strings.TrimSuffix(given, "[]"); isSubscripted(names[i]) {
		return "", fmt.Errorf("the filter cannot address %q, only any element of an array", given)
	}
	element := alias + "e"
	condition, err := c.within(element, names[i+1:], test)
	return fmt.Sprintf("EXISTS(SELECT VALUE 1 FROM %s IN %s WHERE %s)", element, Property(alias, names[:i+1]), condition), err
}

func (c *compiler) compare(property, op string, value json.RawMessage) (string, error) {
	switch op {
	case "ne":
		return not(property + " = " + c.bind(value)), nil
	case "exists":
		if string(value) == "false" {
			return "NOT IS_DEFINED(" + property + ")", nil
		} else if value != nil && string(value) != "true" {
			return "", errors.New(`the value of "exists" must be true or false`)
		}
		return "IS_DEFINED(" + property + ")", nil
	case "startswith":
		return fmt.Sprintf("STARTSWITH(%s, %s)", property, c.bind(value)), nil
	case "contains":
		return fmt.Sprintf("(CONTAINS(%[1]s, %[2]s) OR ARRAY_CONTAINS(%[1]s, %[2]s))", property, c.bind(value)), nil
	case "in":
		var names []string
		for element := range rawjson.Elements(value) {
			names = append(names, c.bind(element))
		}
		if len(names) == 0 || len(c.parameters) > MaxValues {
			return "", fmt.Errorf(`"in" needs an array of 1 to %d values`, MaxValues)
		}
		return property + " IN (" + strings.Join(names, ", ") + ")", nil
	}
	if comparisons[op] == "" {
		return "", fmt.Errorf("the filter has an unknown op %q", op)
	}
	return property + " " + comparisons[op] + " " + c.bind(value), nil
}

func (c *compiler) bind(value json.RawMessage) string {
	name := "@v" + strconv.Itoa(len(c.parameters))
	c.parameters = append(c.parameters, account.Parameter{Name: name, Value: value})
	return name
}
