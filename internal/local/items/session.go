// Package items holds the rules for reading and writing items: ids, ETags,
// unique keys, time to live and the change feed.
package items

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/patch"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Session is one transaction's work on one container.
type Session struct {
	Tx        *store.Tx
	Container *catalog.Container
	// Charge is the sum of the request units so far.
	Charge float64

	// fullest is the partition that held the most bytes when it was written.
	fullest      *catalog.Partition
	fullestBytes int64
	untidy       bool

	lastKey []json.RawMessage
	lastEPK string
}

// Apply does an operation within the logical partition of an effective partition key.
// One that is refused changes nothing that a client can see.
func (s *Session) Apply(epk string, op Operation) (Result, error) {
	before := s.Charge
	result, err := s.apply(epk, op)
	if s.Charge == before {
		s.Charge += charge.Flat
	}
	return result, err
}

func (s *Session) apply(epk string, op Operation) (Result, error) {
	if op.Verb != wire.Read && !s.Tx.Writable() {
		return Result{}, fault.ReadOnly()
	}
	if op.Document != nil {
		if err := s.checkKey(op.Document, epk); err != nil {
			return Result{}, err
		}
	}
	if op.Verb == wire.Create {
		return s.create(epk, op.Document)
	}
	old, err := s.find(epk, op)
	switch {
	case err != nil:
		return Result{}, err
	case old == nil && op.Verb == wire.Upsert:
		return s.create(epk, op.Document)
	case old == nil:
		return Result{}, fault.NotFound("item", op.ID)
	}

	tag := etag(s.Container, *old)
	unwanted := op.IfNoneMatch == tag || op.IfNoneMatch == "*"
	switch {
	case op.Verb == wire.Read && unwanted:
		return Result{Status: http.StatusNotModified, ETag: tag, LSN: old.LSN}, nil
	case op.Verb == wire.Read:
		s.Charge += charge.Read(unstamped(*old))
		return Result{http.StatusOK, old.Body, tag, old.LSN}, nil
	case unwanted:
		return Result{}, fault.New(http.StatusPreconditionFailed, "item %q matches the If-None-Match condition", op.ID)
	}
	if err := fault.CheckETag(op.IfMatch, tag); err != nil {
		return Result{}, err
	}
	switch op.Verb {
	case wire.Delete:
		return s.delete(*old)
	case wire.Patch:
		if op.Document, err = s.patched(*old, op.Patch); err != nil {
			return Result{}, err
		}
	}
	return s.replace(*old, op.Document)
}

// find returns the living item that an operation is about, or nil.
func (s *Session) find(epk string, op Operation) (*store.Item, error) {
	c := s.Container
	var item store.Item
	var found bool
	if !op.ByRID || op.Verb == wire.Upsert {
		item, found = s.Tx.Find(idKey(c, epk, op.ID))
	} else if ref, valid := c.ItemRef(op.ID); !valid {
		return nil, fault.BadRequest("the link names the container by its _rid, and %q is no _rid in it; use names throughout, or the item's _self", op.ID)
	} else if slices.Contains(c.Owners(wire.Span{Min: epk, Max: wire.After(epk)}), store.Owner(ref)) {
		for candidate := range s.Tx.Fetch(slices.Values([]int64{ref})) {
			item, found = candidate.Clone(), candidate.EPK == epk
		}
	}
	switch {
	case !found:
		return nil, nil
	case !c.Expired(item, s.Tx.Now):
		return &item, nil
	case op.Verb == wire.Read:
		return nil, nil
	default:
		return nil, s.remove(item, true)
	}
}

func (s *Session) patched(old store.Item, p patch.Patch) (*Document, error) {
	if p.Condition != "" {
		if err := s.checkCondition(p.Condition, old); err != nil {
			return nil, err
		}
	}
	body, err := p.Apply(append(old.Body[:unstamped(old)-1:unstamped(old)-1], '}'))
	if err != nil {
		return nil, fault.BadRequest("%v", err)
	}
	document, err := NewDocument(body)
	if err != nil {
		return nil, err
	}
	if id := idOf(old); document.ID != id {
		return nil, fault.BadRequest("the id of item %q cannot change in a patch; replace the item", id)
	}
	return document, s.checkKey(document, old.EPK)
}

func (s *Session) checkCondition(text string, item store.Item) error {
	condition, err := nosql.CompileCondition(text)
	if err != nil {
		return fault.BadRequest("the condition of the patch is not valid: %v", err)
	}
	switch holds, err := condition.Matches(s.Tx.Context, item.Body); {
	case err != nil:
		return fault.BadRequest("the condition of the patch failed: %v", err)
	case !holds:
		return fault.New(http.StatusPreconditionFailed, "the item does not meet the condition of the patch")
	}
	return nil
}
