package query

import (
	"cmp"
	"iter"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
)

// Whichever way items are found, they come in one order: by sort key, if there is one,
// and then by ref. That is why an index never changes an answer or spoils a token.

// source returns the items that may give the page's rows, in order.
func (p *page) source() (_ iter.Seq2[index.Position, store.Item], keyPerRow bool, _ error) {
	if len(p.shape.OrderBy) > 0 {
		return p.ordered()
	}
	found, err := p.unordered()
	return func(yield func(index.Position, store.Item) bool) {
		position := make(index.Position, 0, 8)
		for item := range found {
			if !yield(index.At(position, item.Ref), item) {
				return
			}
		}
	}, false, err
}

// unordered returns the items from the token's on, in the order of their refs.
func (p *page) unordered() (iter.Seq[store.Item], error) {
	var from int64
	if p.from.At != nil {
		from = p.from.At.Ref()
	}
	found, _, err := p.candidates(from, nil)
	return found, err
}

func (p *page) ordered() (iter.Seq2[index.Position, store.Item], bool, error) {
	first, tx := p.shape.OrderBy[0], p.session.Tx
	bounds, err := p.resumeBounds()
	if err != nil {
		return nil, false, err
	}
	bounds = bounds.Narrow(p.remaining(tx.Fetch, first.Descending))

	spec, indexable := p.orderSpec()
	var walked []string
	if indexable {
		walked = first.Path
	}
	found, few, err := p.candidates(0, walked)
	var ix *index.Index
	if err == nil && indexable && !few {
		ix, err = p.Picker.Pick(tx, p.container, spec)
	}
	if ix == nil {
		return index.Items(tx.Fetch, index.Sort(p.positions(found), bounds, first.Descending, p.wanted()+1)), true, err
	}

	return func(yield func(index.Position, store.Item) bool) {
		owners := p.container.Owners(p.Span)
		for _, stretch := range p.stretches(first) {
			for position, item := range index.Items(tx.Fetch, ix.Walk(tx, owners, stretch.Narrow(bounds), first.Descending)) {
				if p.session.Visible(item, p.Span) && !yield(position, item) {
					return
				}
			}
		}
	}, false, nil
}

// orderSpec returns the index that has the query's order. Its first column ascends, and is read backwards to descend.
func (p *page) orderSpec() (spec index.Spec, indexable bool) {
	for _, key := range p.shape.OrderBy {
		if key.Path == nil {
			return spec, false
		}
		spec.Columns = append(spec.Columns, index.Column{
			Path: key.Path, Computed: key.Computed, Descending: key.Descending != p.shape.OrderBy[0].Descending,
		})
	}
	return spec, true
}

// stretches returns the parts of the index that the query's filter leaves, in reading order.
func (p *page) stretches(first nosql.SortKey) []index.Bounds {
	at := slices.IndexFunc(p.shape.Filters, func(f nosql.Filter) bool { return slices.Equal(f.Path, first.Path) })
	if at < 0 {
		return []index.Bounds{{}}
	}
	stretches := boundsOf(p.shape.Filters[at])
	if first.Descending {
		slices.Reverse(stretches)
	}
	return stretches
}

// sortKey returns the key that an index would hold for a row's sort values. It lasts until the next call.
func (p *page) sortKey(values []value.Value) []byte {
	p.key = p.key[:0]
	for i, key := range p.shape.OrderBy {
		p.key = index.AppendColumn(p.key, values[i], key.Descending != p.shape.OrderBy[0].Descending)
	}
	return p.key
}

// positions yields, in no order, each different position that the items' rows have.
func (p *page) positions(found iter.Seq[store.Item]) iter.Seq[index.Position] {
	return func(yield func(index.Position) bool) {
		var ref int64
		keys, more := map[string]bool{}, true
		place := func(row nosql.Row) bool {
			if key := p.sortKey(row.OrderBy); !keys[string(key)] {
				keys[string(key)] = true
				p.key = index.At(key, ref)
				more = yield(p.key)
			}
			return more
		}
		for item := range found {
			ref = item.Ref
			clear(keys)
			p.metrics.count(item)
			if p.err = cmp.Or(p.err, p.runner.Rows(item.Body, place)); p.err != nil || !more {
				return
			}
		}
	}
}

// wanted estimates how many rows the page will take.
func (p *page) wanted() int {
	const typicalPage = 5000 // of the largest size
	rows := int64(min(p.rows.Limit, typicalPage))
	if p.shape.Limit >= 0 {
		rows = min(rows, p.shape.Limit)
	}
	return int(min(rows+max(p.shape.Offset-p.from.Counted, 0), maxCandidates))
}
