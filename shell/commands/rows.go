package commands

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

type rowStream = iter.Seq2[json.RawMessage, error]

// firstRows ends a stream after so many rows, unless that is 0.
func firstRows(rows rowStream, most int) rowStream {
	return func(yield func(json.RawMessage, error) bool) {
		n := 0
		for row, err := range rows {
			if n++; !yield(row, err) || n == most {
				return
			}
		}
	}
}

// pipedRows yields the rows or the JSON that is piped in. It warns of a listing that ends at its limit, as ls does unasked.
func pipedRows(c *shell.Call) rowStream {
	return func(yield func(json.RawMessage, error) bool) {
		rows := c.Input.Rows
		if rows == nil {
			for _, row := range render.RowsOf(c.Input.JSON) {
				if !yield(row, nil) {
					return
				}
			}
			return
		}
		for row, err := range rows.All {
			if !yield(row, err) || err != nil {
				return
			}
		}
		if rows.Page != nil && rows.Page() != (result.Page{}) {
			c.Warnf("the piped listing ended at its limit, so %s gets only those rows; for all, give the listing --max 0", c.Command.Name)
		}
	}
}

// pipedJSON returns the input of a command that cannot do without one.
func pipedJSON(c *shell.Call) (json.RawMessage, error) {
	if c.Input.IsZero() {
		return nil, shell.Usagef("%s has no input; pipe some in, as in ls | %[1]s", c.Command.Name)
	}
	return c.JSON("")
}

// fieldOf returns a row's property by its name or path. A row that is not an object is its own "value".
func fieldOf(row json.RawMessage, field string) json.RawMessage {
	if field == "value" && rawjson.KindOf(row) != rawjson.Obj {
		return row
	}
	if found := rawjson.Get(row, field); found != nil {
		return found
	}
	return valueAt(row, criteria.Names(field))
}

// valueAt follows names. From one such as items[], it gives an array of what the rest leads to in each element.
func valueAt(value json.RawMessage, names []string) json.RawMessage {
	for i, name := range names {
		name, each := strings.CutSuffix(name, "[]")
		if value = rawjson.Get(value, name); each && rawjson.KindOf(value) == rawjson.Array {
			var parts []json.RawMessage
			for element := range rawjson.Elements(value) {
				if part := valueAt(element, names[i+1:]); part != nil {
					parts = append(parts, part)
				}
			}
			return rawjson.Join(parts)
		}
	}
	return value
}

// requireField refuses a field that no row has, which is most likely mistyped.
func requireField(rows []json.RawMessage, field string) error {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row json.RawMessage) bool { return fieldOf(row, field) != nil }) {
		return nil
	}
	return shell.Usagef("no row has the field %q; choose from %s", field, suggest.List(columnsOf(rows).Names))
}

func columnsOf(rows []json.RawMessage) *render.Columns {
	var columns render.Columns
	for _, row := range rows {
		columns.Split(row)
	}
	return &columns
}

// picker returns a function that keeps the given properties of a row. A dotted path gives a flat column of that name.
func picker(fields []string) func(json.RawMessage) json.RawMessage {
	names := commaSeparated(fields)
	return func(row json.RawMessage) json.RawMessage {
		if len(names) == 0 || rawjson.KindOf(row) != rawjson.Obj {
			return row
		}
		var picked rawjson.Object
		for _, name := range names {
			if value := fieldOf(row, name); value != nil {
				picked.Set(name, value)
			}
		}
		return picked.Bytes()
	}
}

// commaSeparated returns the names that an option was given, one at a time or in lists, which models also send as JSON in a string.
func commaSeparated(lists []string) (names []string) {
	for _, list := range lists {
		var array []string
		if json.Unmarshal([]byte(list), &array) == nil && array != nil {
			list = strings.Join(array, ",")
		}
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
