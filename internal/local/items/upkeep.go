package items

import (
	"bytes"
	"math"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Writers do the upkeep, so that an idle account costs nothing: one write in tidyEvery
// also deletes up to tidyBatch expired items, the changes that have been kept long enough,
// and some of what deleted containers and indexes have left.
const (
	tidyEvery = 64
	tidyBatch = 1024
)

// Finish ends a session that wrote. It splits a partition that has grown beyond a size.
func (s *Session) Finish(partitionBytes int64) error {
	if s.fullestBytes > partitionBytes {
		s.Split(s.fullest)
	}
	if !s.untidy {
		return nil
	}
	s.Tx.Purge()
	if _, err := s.Sweep(); err != nil {
		return err
	}
	return s.forget()
}

// Sweep deletes a batch of expired items, and reports whether there may be more.
// Reads hide them anyway; this is for space, for counts and for the feed of all versions.
func (s *Session) Sweep() (more bool, _ error) {
	if s.Container.DefaultTTL == nil {
		return false, nil
	}
	ix, err := index.Build(s.Tx, s.Container, index.Spec{Expiry: true})
	if ix == nil {
		return err == nil, err
	}
	var refs []int64
	due := index.Bounds{High: index.NumberKey(nil, s.Tx.Now.Unix()+1)}
	for position := range ix.Walk(s.Tx, s.Container.Owners(wire.Span{Max: wire.MaxEPK}), due, false) {
		if refs = append(refs, position.Ref()); len(refs) == tidyBatch {
			break
		}
	}
	return len(refs) == tidyBatch, s.removeAll(refs, true)
}

// DeleteKey deletes a batch of the items of a logical partition, and reports whether there are more.
func (s *Session) DeleteKey(epk string) (more bool, _ error) {
	refs, all := Refs(s.Tx, nil, KeyRange(s.Container, wire.Span{Min: epk, Max: wire.After(epk)}), 0, tidyBatch)
	return !all, s.removeAll(refs, false)
}

func (s *Session) removeAll(refs []int64, expired bool) error {
	for one := range slices.Chunk(refs, 1) {
		var item store.Item
		for found := range s.Tx.Fetch(slices.Values(one)) {
			item = found.Clone()
		}
		if item.Body == nil {
			return store.ErrDamaged
		}
		if err := s.remove(item, expired); err != nil {
			return err
		}
	}
	return nil
}

// Split splits a partition at the key of its middle item, as the service does.
func (s *Session) Split(p *catalog.Partition) {
	count, first := s.walkKeys(p.Span, math.MaxInt, 0)
	_, median := s.walkKeys(p.Span, count/2+1, count/2)
	if median == first {
		median = wire.MinEPK
	}
	s.Container.Split(s.Tx, p, median)
}

// CountItems counts the items in a span.
func (s *Session) CountItems(span wire.Span) int {
	count, _ := s.walkKeys(span, math.MaxInt, 0)
	return count
}

// walkKeys counts up to limit items in a span, and returns the effective partition key of one of them.
func (s *Session) walkKeys(span wire.Span, limit, wanted int) (count int, epk string) {
	cursor := s.Tx.Entries(KeyRange(s.Container, span))
	defer cursor.Close()
	for ; count < limit && cursor.Next(); count++ {
		if count == wanted {
			key, _, _ := bytes.Cut(cursor.Key()[len(epkKey(s.Container, "")):], []byte{0})
			epk = string(key)
		}
	}
	return count, epk
}
