package index

import (
	"context"
	"errors"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
)

const (
	// maxBuilds is how many indexes one read may have built.
	maxBuilds = 3
	// maxWait is how long a read waits for them. It is well within the minute after which SDKs give up.
	maxWait = 30 * time.Second
	// itemBytes is the size from which an item costs a scan as much as several do.
	itemBytes = 4 << 10
)

// Picker finds the indexes for a read. The zero Picker makes do with those that exist.
type Picker struct {
	// buildFrom is the size of container from which an index is worth building, or 0.
	buildFrom int64
}

// missing ends a view so that an index can be built.
type missing struct {
	database, container string
	spec                Spec
}

func (*missing) Error() string { return "an index is missing" }

// Pick returns an index, or nil if the read has to do without. Its errors go back to [View].
func (p Picker) Pick(tx *store.Tx, c *catalog.Container, spec Spec) (*Index, error) {
	ix, err := find(tx, c, spec)
	switch {
	case err != nil, ix != nil && ix.progress(tx) == complete:
		return ix, err
	case p.buildFrom > 0 && weight(tx.Tally(c.ID)) >= p.buildFrom:
		return nil, &missing{c.Database, c.Name, spec}
	}
	return nil, nil
}

// weight is the size of a container, in ordinary items.
func weight(tally store.Tally) int64 { return max(tally.Items, tally.Bytes/itemBytes) }

// View is [store.Store.View] for a read that picks indexes. When one is missing from a container
// that weighs at least buildFrom items, it builds that and starts the read again. If the store cannot be
// written, or the build takes too long, the read goes on without, and the next one takes the build up.
func View(ctx context.Context, s *store.Store, buildFrom int64, read func(*store.Tx, Picker) error) error {
	deadline := time.Now().Add(maxWait)
	for range maxBuilds {
		err := s.View(ctx, func(tx *store.Tx) error { return read(tx, Picker{buildFrom}) })
		wanted, ok := errors.AsType[*missing](err)
		if !ok {
			return err
		}
		building, cancel := context.WithDeadline(ctx, deadline)
		err = s.Repeat(building, wanted.build)
		if cancel(); err != nil {
			break
		}
	}
	return s.View(ctx, func(tx *store.Tx) error { return read(tx, Picker{}) })
}

func (m *missing) build(tx *store.Tx) (more bool, _ error) {
	c, err := catalog.FindContainer(tx, m.database, m.container)
	if err != nil {
		return false, err
	}
	ix, err := Build(tx, c, m.spec)
	return ix == nil, err
}
