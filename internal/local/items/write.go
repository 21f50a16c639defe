package items

import (
	"net/http"

	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func (s *Session) create(epk string, d *Document) (Result, error) {
	c := s.Container
	// No other item can get this ref: by the time that this one is stored, the LSN has been used.
	ref := store.Ref(c.Locate(epk).Owner, s.Tx.Tally(c.ID).LSN+1)
	if err := s.claim(epk, d.ID, ref); err != nil {
		return Result{}, err
	}
	item, err := s.draft(epk, ref, d)
	if err != nil {
		s.Tx.Unlink(idKey(c, epk, d.ID))
		return Result{}, err
	}
	s.Charge += charge.Write(len(d.body), s.indexed(d.properties))
	return s.put(http.StatusCreated, nil, item, d)
}

func (s *Session) replace(old store.Item, d *Document) (Result, error) {
	item, err := s.draft(old.EPK, old.Ref, d)
	if err != nil {
		return Result{}, err
	}
	if id := idOf(old); id != d.ID {
		if err := s.claim(old.EPK, d.ID, old.Ref); err != nil {
			return Result{}, err
		}
		s.Tx.Unlink(idKey(s.Container, old.EPK, id))
	}
	s.Charge += charge.Replace(len(d.body), s.indexed(d.properties))
	return s.put(http.StatusOK, &old, item, d)
}

// claim points an id at a ref, unless a living item has it. Most are free, so it tries before it looks.
func (s *Session) claim(epk, id string, ref int64) error {
	key := idKey(s.Container, epk, id)
	if s.Tx.Link(key, ref) {
		return nil
	}
	switch holder, err := s.find(epk, Operation{Verb: wire.Create, ID: id}); {
	case err != nil:
		return err
	case holder != nil:
		return fault.Exists("item", id)
	}
	s.Tx.Link(key, ref)
	return nil
}

// draft returns the item that a document makes, without its LSN and system properties, if the container takes it.
func (s *Session) draft(epk string, ref int64, d *Document) (store.Item, error) {
	ttl, err := d.timeToLive(s.Container)
	item := store.Item{Ref: ref, Time: s.Tx.Now.Unix(), TTL: ttl, EPK: epk, Body: d.body}
	if err != nil {
		return item, err
	}
	return item, s.checkUnique(&item)
}

// put stores a draft, in place of old if there is one.
func (s *Session) put(status int, old *store.Item, item store.Item, d *Document) (Result, error) {
	item.LSN = s.nextLSN()
	item.Body = d.stamp(s.Container, item)
	s.Tx.Put(item)
	return Result{status, item.Body, etag(s.Container, item), item.LSN}, s.record(change{before: old, after: &item, lsn: item.LSN})
}

func (s *Session) delete(item store.Item) (Result, error) {
	properties := len(rawjson.ParseObject(item.Body[:unstamped(item)-1]))
	s.Charge += charge.Write(unstamped(item), s.indexed(properties))
	err := s.remove(item, false)
	return Result{Status: http.StatusNoContent, LSN: s.Tx.Tally(s.Container.ID).LSN}, err
}

func (s *Session) remove(item store.Item, expired bool) error {
	s.Tx.Delete(item.Ref, item.Ref)
	s.Tx.Unlink(idKey(s.Container, item.EPK, idOf(item)))
	return s.record(change{before: &item, lsn: s.nextLSN(), expired: expired})
}

func (s *Session) nextLSN() int64 {
	lsn := s.Tx.NextLSN(s.Container.ID)
	s.untidy = s.untidy || lsn%tidyEvery == 0
	return lsn
}

// change is a write. Before is nil for a create, and after for a delete.
type change struct {
	before, after *store.Item
	lsn           int64
	expired       bool
}

// record updates all that follows the items: unique keys, counts, indexes and history.
func (s *Session) record(ch change) error {
	for _, key := range uniqueKeys(s.Container, ch.before) {
		s.Tx.Unlink(key)
	}
	for _, key := range uniqueKeys(s.Container, ch.after) {
		s.Tx.Link(key, ch.after.Ref)
	}
	s.count(ch.before, -1)
	s.count(ch.after, +1)
	if err := index.Update(s.Tx, s.Container, ch.before, ch.after); err != nil {
		return err
	}
	return s.remember(ch)
}

func (s *Session) count(item *store.Item, sign int64) {
	if item == nil {
		return
	}
	more := store.Tally{Items: sign, Bytes: sign * int64(len(item.Body))}
	s.Tx.Count(s.Container.ID, more)
	owner := store.Owner(item.Ref)
	held := s.Tx.Count(owner, more).Bytes
	if p := s.Container.Locate(item.EPK); p.Owner == owner && held > s.fullestBytes {
		s.fullest, s.fullestBytes = p, held
	}
}

func (s *Session) indexed(properties int) int {
	if s.Container.Indexing.Off() {
		return 0
	}
	return properties
}

func idOf(item store.Item) string { return rawjson.Text(rawjson.Get(item.Body, "id")) }
