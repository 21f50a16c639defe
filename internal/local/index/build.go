package index

import (
	"bytes"
	"math"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	// One step of a build reads stepItemBytes of items, or makes stepKeyBytes of keys.
	// That bounds its memory, and how long it holds up writers: about a fifth of a second.
	stepItemBytes = 64 << 20
	stepKeyBytes  = 4 << 20
	// complete is the progress of an index that has every item.
	complete = math.MaxInt64
)

// progress returns the ref of the first item that the build has not reached. The LSN of the index's tally holds it.
func (ix *Index) progress(tx *store.Tx) int64 { return tx.Tally(ix.id).LSN }

func begin(tx *store.Tx, c *catalog.Container, spec Spec) (*Index, error) {
	if others := tx.Resources(c.ID, kind); len(others) >= maxIndexes {
		tx.DeleteResource(others[0].ID)
	}
	return load(tx, c, tx.AddResource(c.ID, kind, spec.name(tx)))
}

// Build takes an index one step towards complete. It returns nil until it is.
func Build(tx *store.Tx, c *catalog.Container, spec Spec) (*Index, error) {
	ix, err := find(tx, c, spec)
	if ix == nil && err == nil {
		ix, err = begin(tx, c, spec)
	}
	if err != nil {
		return nil, err
	}
	from := ix.progress(tx)
	if from == complete {
		return ix, nil
	}
	keys, next := ix.collect(tx, c, from)
	tx.LinkAll(keys, func(key []byte) int64 { return Position(key).Ref() })
	if tx.Count(ix.id, store.Tally{LSN: next - from}); next != complete {
		return nil, nil
	}
	return ix, nil
}

// collect returns the keys of one step's items, and the ref at which the next step starts.
func (ix *Index) collect(tx *store.Tx, c *catalog.Container, from int64) (keys [][]byte, next int64) {
	itemBytes, keyBytes := 0, 0
	for _, owner := range c.Owners(wire.Span{Max: wire.MaxEPK}) {
		prefix := ix.prefix(owner)
		for item := range tx.Scan(owner, from) {
			if itemBytes >= stepItemBytes || keyBytes >= stepKeyBytes {
				return keys, item.Ref
			}
			key := ix.appendPosition(prefix, c, &item)
			if key != nil {
				keys = append(keys, bytes.Clone(key))
			}
			itemBytes, keyBytes = itemBytes+len(item.Body), keyBytes+len(key)
		}
	}
	return keys, complete
}
