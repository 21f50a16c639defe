package query

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
)

// PageOf adds the next rows of the query over some resources, and returns the continuation.
// They page as items do, with their ids for refs, so that a create or delete between two pages moves no other.
func (q *Query) PageOf(tx *store.Tx, resources []catalog.Resource, continuation string, rows *items.Rows) (string, error) {
	p, err := q.newPage(&items.Session{Tx: tx}, Request{Continuation: continuation, MaxItems: math.MaxInt}, rows)
	if err != nil {
		return "", err
	}
	bodies := make(map[int64][]byte, len(resources))
	for _, r := range resources {
		bodies[r.ID] = r.Body
	}
	fetch := func(ids iter.Seq[int64]) iter.Seq[store.Item] {
		return func(yield func(store.Item) bool) {
			for id := range ids {
				if body, exists := bodies[id]; exists && !yield(store.Item{Ref: id, Body: body}) {
					return
				}
			}
		}
	}

	var next *token
	if all := fetch(slices.Values(slices.Sorted(maps.Keys(bodies)))); p.shape.Whole || p.shape.Distinct || p.shape.Limit == 0 {
		next = p.exact(all)
	} else {
		descending := len(p.shape.OrderBy) > 0 && p.shape.OrderBy[0].Descending
		sorted := index.Sort(p.positions(all), p.remaining(fetch, descending), descending, p.wanted()+1)
		next = p.stream(index.Items(fetch, sorted), true)
	}
	switch {
	case p.err != nil:
		return "", q.refuse(p.err)
	case next == nil:
		return "", nil
	}
	return next.String(), nil
}
