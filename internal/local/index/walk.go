package index

import (
	"bytes"
	"iter"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/store"
)

// Bounds are the positions from Low up to, but not including, High. An empty High is the end.
type Bounds struct {
	Low, High []byte
}

// Narrow returns what two bounds share.
func (b Bounds) Narrow(other Bounds) Bounds {
	if bytes.Compare(other.Low, b.Low) > 0 {
		b.Low = other.Low
	}
	if len(b.High) == 0 || len(other.High) > 0 && bytes.Compare(other.High, b.High) < 0 {
		b.High = other.High
	}
	return b
}

// From returns the bounds of a position and of all that follow it in one direction.
func From(p Position, descending bool) Bounds {
	if descending {
		return Bounds{High: append(slices.Clip(p), 0)}
	}
	return Bounds{Low: p}
}

// Past appends to the start of a key what sorts after all that can follow it.
func Past(start []byte) []byte { return append(start, bytes.Repeat([]byte{0xFF}, 8)...) }

func (b Bounds) contains(p Position) bool {
	return bytes.Compare(p, b.Low) >= 0 && (len(b.High) == 0 || bytes.Compare(p, b.High) < 0)
}

// Range returns the index's entries for one owner's items within bounds.
func (ix *Index) Range(owner int64, b Bounds) store.Range {
	r := store.Range{From: append(ix.prefix(owner), b.Low...), To: ix.prefix(owner + 1)}
	if len(b.High) > 0 {
		r.To = append(ix.prefix(owner), b.High...)
	}
	return r
}

// Walk yields in order the positions of the owners' items. Each lasts for its turn of the loop.
func (ix *Index) Walk(tx *store.Tx, owners []int64, b Bounds, descending bool) iter.Seq[Position] {
	type head struct {
		store.Cursor
		position Position
	}
	skip, compare := len(ix.prefix(0)), comparison(descending)
	return func(yield func(Position) bool) {
		var heads []head // sorted by position
		advance := func(cursor store.Cursor) {
			if cursor.Next() {
				next := head{cursor, cursor.Key()[skip:]}
				at, _ := slices.BinarySearchFunc(heads, next, func(a, b head) int { return compare(a.position, b.position) })
				heads = slices.Insert(heads, at, next)
			}
		}
		for _, owner := range owners {
			r := ix.Range(owner, b)
			r.Descending = descending
			cursor := tx.Entries(r)
			defer cursor.Close()
			advance(cursor)
		}
		for len(heads) > 0 && yield(heads[0].position) {
			cursor := heads[0].Cursor
			heads = slices.Delete(heads, 0, 1)
			advance(cursor)
		}
	}
}

// Sort does what [Index.Walk] does, without an index and in bounded memory.
// It makes one pass over the unsorted positions for each batch, the first of the given size.
func Sort(unsorted iter.Seq[Position], b Bounds, descending bool, batch int) iter.Seq[Position] {
	const maxBatch = 1 << 16
	compare := comparison(descending)
	return func(yield func(Position) bool) {
		for size, b := min(max(batch, 2), maxBatch), b; ; size = min(size*4, maxBatch) {
			var best []Position
			var cutoff Position // the first position that did not fit
			trim := func() {
				if slices.SortFunc(best, compare); len(best) > size {
					cutoff, best = best[size], best[:size]
				}
			}
			for p := range unsorted {
				if b.contains(p) && (cutoff == nil || compare(p, cutoff) < 0) {
					if best = append(best, slices.Clone(p)); len(best) > 2*size {
						trim()
					}
				}
			}
			trim()
			for _, p := range best {
				if !yield(p) {
					return
				}
			}
			if cutoff == nil {
				return
			}
			b = b.Narrow(From(cutoff, descending))
		}
	}
}

// Fetch yields the items with some refs, as [store.Tx.Fetch] does.
type Fetch func(refs iter.Seq[int64]) iter.Seq[store.Item]

// Items yields the items at some positions.
func Items(fetch Fetch, positions iter.Seq[Position]) iter.Seq2[Position, store.Item] {
	return func(yield func(Position, store.Item) bool) {
		var current Position
		refs := func(yield func(int64) bool) {
			for current = range positions {
				if !yield(current.Ref()) {
					return
				}
			}
		}
		for item := range fetch(refs) {
			if !yield(current, item) {
				return
			}
		}
	}
}

func comparison(descending bool) func(a, b Position) int {
	if descending {
		return func(a, b Position) int { return bytes.Compare(b, a) }
	}
	return func(a, b Position) int { return bytes.Compare(a, b) }
}
