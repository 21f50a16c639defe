package commands

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/shape"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/shell"
)

// typeSampleSize is how many stored items tell an upsert the types that it has to keep.
const typeSampleSize = 100

// chooseTypes settles the CSV columns that --types does not name. In an upsert, none may change the type of what is stored.
func (im *importer) chooseTypes(ctx context.Context, columns []records.Finding) error {
	stored, err := im.storedTypes(ctx)
	if err != nil {
		return err
	}
	c, auto := im.call, im.input.Types.Rest == records.Auto
	var guessed, kept, lost []records.Column
	var doubts []string
	for _, column := range columns {
		was, doubt := stored[column.Name], doubtOf(column)
		typed := records.Column{Name: column.Name, Type: column.Guessed}
		if column.Blank && was != records.String || was == records.Number && column.Numeric && column.Grouped.Line == 0 {
			typed.Type = was
		}
		keepsType := typed.Type == was || typed.Type == records.DecimalComma && was == records.Number
		switch {
		case column.Type != "":
		case was == records.String:
			if auto && typed.Type != "" {
				kept = append(kept, typed)
			}
		case auto && typed.Type == "" && doubt != "":
			doubts = append(doubts, doubt)
		case was != "" && (!auto || !keepsType):
			lost = append(lost, records.Column{Name: column.Name, Type: was})
		case typed.Type != "":
			guessed = append(guessed, typed)
		}
	}
	switch {
	case len(doubts) > 0 && im.items.Verb == account.Upsert:
		return shell.Usagef("nothing was written, as stored numbers could become strings: %s", doubts[0])
	case len(lost) > 0:
		return shell.Usagef("nothing was written, as stored values would change their type; add %s to --types, or name other types for those columns", listColumns(lost))
	case len(guessed) == 0:
	case auto:
		im.input.Types.Columns = append(im.input.Types.Columns, guessed...)
		c.Noticef("Typed these columns: %s.", listColumns(guessed))
	default:
		c.Noticef("CSV cells are stored as strings, though some columns look numeric or typed; to type them, add --types %s.", listColumns(guessed))
	}
	if len(kept) > 0 {
		c.Warnf("some columns stay strings, as they are in the stored items; to change them, add %s to --types", listColumns(kept))
	}
	for _, doubt := range doubts {
		c.Warnf("a column stays strings: %s", doubt)
	}
	return nil
}

// storedTypes returns the type of each property on which a sample of the items agrees, where an upsert needs to know.
func (im *importer) storedTypes(ctx context.Context) (map[string]records.Type, error) {
	if im.items.Verb != account.Upsert || im.input.Types.Rest == records.String || im.call.Bool(dryRunOption.Name) {
		return nil, nil
	}
	sample, err := shape.Sample(ctx, im.target, im.target.Path, typeSampleSize)
	if errors.Is(err, account.ErrRefused) || account.StatusOf(err) == http.StatusForbidden {
		return nil, nil // One may be allowed to write and not to query.
	}
	types := map[string]records.Type{}
	for _, field := range sample.Members(nil) {
		kinds := slices.DeleteFunc(field.Types, func(kind string) bool { return kind == "null" })
		switch {
		case len(kinds) != 1 || wire.IsSystemProperty(field.Path):
		case kinds[0] == "object" || kinds[0] == "array":
			types[field.Path] = records.JSON
		default:
			types[field.Path] = records.Type(kinds[0])
		}
	}
	return types, err
}

// doubtOf says why a column that looks numeric has not been typed.
func doubtOf(column records.Finding) string {
	odd := fmt.Sprintf("line %d: the column %q is mostly numbers, but %.40q is not a plain one; ", column.Odd.Line, column.Name, column.Odd.Cell)
	switch {
	case column.Grouped.Line > 0:
		return fmt.Sprintf("line %d: the point in %q could mark thousands; add %s:decimal-comma to --types if it does, and %[3]s:number if not",
			column.Grouped.Line, column.Grouped.Cell, column.Name)
	case column.Fits != "":
		return odd + fmt.Sprintf("add %s:%s or %[1]s:string to --types", column.Name, column.Fits)
	case column.Odd.Line > 0:
		return odd + fmt.Sprintf("write it as 1234.5 or leave it empty, or add %s:string to --types", column.Name)
	}
	return ""
}

// listColumns spells columns as --types takes them.
func listColumns(columns []records.Column) string {
	const most = 30
	var entries []string
	for _, column := range columns[:min(len(columns), most)] {
		entries = append(entries, column.String())
	}
	if len(columns) > most {
		entries = append(entries, "…")
	}
	return strings.Join(entries, ",")
}
