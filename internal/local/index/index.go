// Package index keeps ordered indexes over a container's items.
//
// An index is begun when a read first needs it, and every write from then on keeps it up to date,
// in any process. Reads use it once it is complete, and give the same answer with it and without.
//
// An index whose name this program would not have written is foreign: reads ignore it, and the first
// write drops it. A later version can therefore add or change a sort of index within one stored format.
package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
)

const (
	kind = "index"
	// maxIndexes bounds what indexes add to a write. One more replaces the oldest.
	maxIndexes = 32
)

// Index is an index that has been begun.
type Index struct {
	Spec
	id      int64
	foreign bool
}

// prefix starts the entries for one owner's items, so that a partition is read without the others.
func (ix *Index) prefix(owner int64) []byte {
	return binary.BigEndian.AppendUint32(store.Prefix(ix.id), uint32(owner))
}

func (ix *Index) entry(c *catalog.Container, item *store.Item) []byte {
	if item == nil {
		return nil
	}
	return ix.appendPosition(ix.prefix(store.Owner(item.Ref)), c, item)
}

// all returns the container's indexes, oldest first.
func all(tx *store.Tx, c *catalog.Container) ([]*Index, error) {
	return store.Cached(tx, store.CacheKey{Kind: kind, ID: c.ID}, func() ([]*Index, error) {
		var indexes []*Index
		for _, r := range tx.Resources(c.ID, kind) {
			ix, err := load(tx, c, r)
			if err != nil {
				return nil, err
			}
			indexes = append(indexes, ix)
		}
		return indexes, nil
	})
}

// load reads an index from its resource, whose name is its spec.
func load(tx *store.Tx, c *catalog.Container, r store.Resource) (*Index, error) {
	ix := &Index{id: r.ID}
	if ix.foreign = json.Unmarshal([]byte(r.Name), &ix.Spec) != nil || ix.name(tx) != r.Name; ix.foreign {
		return ix, nil
	}
	var err error
	for i := range ix.Columns {
		err = cmp.Or(err, ix.Columns[i].prepare(c))
	}
	return ix, err
}

// find returns an index, or nil if it has not been begun.
func find(tx *store.Tx, c *catalog.Container, spec Spec) (*Index, error) {
	indexes, err := all(tx, c)
	if at := slices.IndexFunc(indexes, func(ix *Index) bool { return !ix.foreign && ix.equal(spec) }); at >= 0 {
		return indexes[at], nil
	}
	return nil, err
}

// DropAll drops a container's indexes, for when its definition changes.
func DropAll(tx *store.Tx, c *catalog.Container) {
	for _, r := range tx.Resources(c.ID, kind) {
		tx.DeleteResource(r.ID)
	}
}

// Update keeps the indexes in step with a write. Before is nil for a create, and after for a delete.
func Update(tx *store.Tx, c *catalog.Container, before, after *store.Item) error {
	indexes, err := all(tx, c)
	for _, ix := range indexes {
		if ix.foreign {
			tx.DeleteResource(ix.id)
			continue
		}
		stale, fresh := ix.entry(c, before), ix.entry(c, after)
		if bytes.Equal(stale, fresh) {
			continue
		}
		if stale != nil {
			tx.Unlink(stale)
		}
		if fresh != nil {
			tx.Link(fresh, after.Ref)
		}
	}
	return err
}
