package commands

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// fieldSample is the items in which to look for a field. To search them all could cost more than the call.
const fieldSample = "SELECT TOP 20 * FROM c"

var filterOption = shell.Param{Name: "filter", Kind: shell.JSON, Help: "Structured filter, as for find."}

// filtered is a query with a call's structured filter, and where to run it.
type filtered struct {
	target shell.Target
	query  account.Query
	filter json.RawMessage
}

// newFiltered makes the query "SELECT what FROM c WHERE the call's filter rest".
func newFiltered(ctx context.Context, c *shell.Call, what, rest string) (f filtered, err error) {
	f.filter, err = c.JSON(filterOption.Name)
	if _, isList := render.ListValues(f.filter); isList && !c.Has(filterOption.Name) {
		err = shell.Usagef("%s reads the container, not piped rows; give it --filter, or pipe the rows into filter, as in ls | filter '.values | length'", c.Command.Name)
	}
	if err != nil {
		return f, err
	}
	if f.query, err = criteria.Select(what, f.filter, rest); err != nil {
		return f, shell.Usage(err)
	}
	f.target, err = c.Container(ctx)
	return f, err
}

// warnOfMissingFields speaks up because a field that no item has gives a plausible answer: none, all, or any order.
func (f filtered) warnOfMissingFields(ctx context.Context, c *shell.Call, matched bool) {
	fields := append(criteria.Doubtful(f.filter, matched), c.Texts("order-by")...)
	if len(fields) == 0 {
		return
	}
	sampled := 0
	for item, err := range account.Rows(ctx, f.target, f.target.Path, account.Query{Text: fieldSample, Structured: true}) {
		fields = slices.DeleteFunc(fields, func(field string) bool {
			value := valueAt(item, criteria.Names(field))
			return value != nil && (string(value) != "[]" || !strings.Contains(field, "[]."))
		})
		if sampled++; err != nil || len(fields) == 0 {
			return
		}
	}
	if slices.Sort(fields); sampled > 0 {
		c.Warnf("a sample of %s has no %s; if you expected it, spell it as schema does, without c. and as items[].price within an array",
			render.Count(sampled, "item"), suggest.List(slices.Compact(fields)))
	}
}

func listFiltered(ctx context.Context, c *shell.Call, what, rest string) (result.Result, error) {
	f, err := newFiltered(ctx, c, what, rest)
	if err != nil {
		return result.Result{}, err
	}
	list := &listing{target: f.target, query: f.query}
	list.ended = func() {
		if !c.Has(continuationOption.Name) {
			f.warnOfMissingFields(ctx, c, what == "*" && list.count > 0) // An aggregate of nothing may have a row.
		}
	}
	return result.Result{Rows: list.rows(ctx, c)}, nil
}
