package commands

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareAggregate) }

// havingField is a column that is read and not shown: how many items of a group have the field.
const havingField = "havingField"

func declareAggregate(*Services) shell.Command {
	return shell.Command{
		Name:     "aggregate",
		Group:    shell.Items,
		Summary:  "Count, sum, average or bound a property, by groups, over a structured filter.",
		Examples: []shell.Example{{Line: "aggregate sum total --group-by status"}},
		Args: []shell.Param{
			{Name: "function", Required: true, Help: "What to compute.", Choices: shell.Choices("count", "sum", "avg", "min", "max")},
			{Name: "field", Help: "Property, such as total. count needs none."},
		},
		Options: []shell.Param{
			filterOption,
			{Name: "group-by", Many: true, Help: "Properties to group by."},
			{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Help: "Most groups to return."},
		},
		Formats: true,
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantFilters,
		Run:     runAggregate,
	}
}

func runAggregate(ctx context.Context, c *shell.Call) (result.Result, error) {
	function, operand := c.Text("function"), "1"
	if c.Has("field") {
		names, err := criteria.Single(c.Text("field"))
		if err != nil {
			return result.Result{}, shell.Usage(err)
		}
		operand = criteria.Property("c", names)
	} else if function != "count" {
		return result.Result{}, shell.Usagef("%s needs a field", function)
	}
	var columns, groups []string
	taken, fields := []string{function, havingField}, commaSeparated(c.Texts("group-by"))
	for i, field := range fields {
		names, err := criteria.Single(field)
		if err != nil {
			return result.Result{}, shell.Usage(err)
		}
		alias := strings.Join(names, "_")
		if !syntax.IsName(alias) || slices.Contains(taken, alias) {
			alias = fmt.Sprintf("group%d", i+1)
		}
		property := criteria.Property("c", names)
		taken, groups, columns = append(taken, alias), append(groups, property), append(columns, property+" AS "+alias)
	}
	columns = append(columns, fmt.Sprintf("%s(%s) AS %s", strings.ToUpper(function), operand, function), "COUNT("+operand+") AS "+havingField)
	var rest string
	if len(groups) > 0 {
		rest = " GROUP BY " + strings.Join(groups, ", ")
	}
	output, err := listFiltered(ctx, c, strings.Join(columns, ", "), rest)
	if err == nil {
		output.Rows.All = warnOfGaps(c, output.Rows.All, fields, taken[2:])
	}
	return output, err
}

// warnOfGaps explains what the service passes over in silence: a misspelt field sums to 0, and an undefined column is left out.
func warnOfGaps(c *shell.Call, rows rowStream, groupFields, aliases []string) rowStream {
	return func(yield func(json.RawMessage, error) bool) {
		function, field := c.Text("function"), c.Text("field")
		present, count, valued, undefined := map[string]bool{}, 0, 0, 0
		for row, err := range rows {
			members := rawjson.ParseObject(row)
			if string(members.Get(havingField)) != "0" {
				if valued++; members.Get(function) == nil {
					undefined++
				}
			}
			if members.Delete(havingField); !yield(members.Bytes(), err) || err != nil {
				return
			}
			count++
			for _, member := range members {
				present[member.Name] = true
			}
		}
		const missing = "none of these items has %s; check its name and letter case with schema"
		for i, alias := range aliases {
			if count > 0 && !present[alias] {
				c.Warnf(missing, groupFields[i])
			}
		}
		if count > 0 && valued == 0 && field != "" {
			c.Warnf(missing, field)
		}
		if undefined > 0 {
			c.Warnf("%s is undefined in %s, as some values of %s are of the wrong type; see the types with schema, and leave those items out with --filter",
				function, render.Count(undefined, "row"), field)
		}
	}
}
