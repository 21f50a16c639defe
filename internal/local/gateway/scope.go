package gateway

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// container returns the container in the path, unless the client means an earlier one of that name.
func (x *exchange) container(tx *store.Tx) (*catalog.Container, error) {
	c, err := catalog.FindContainer(tx, x.path[1], x.path[3])
	if err != nil {
		return nil, fault.From(err).With(wire.SubstatusParentMissing)
	}
	if intended := x.get(wire.HeaderIntendedContainer); intended != "" && intended != c.RID {
		return nil, fault.BadRequest("container %q has been deleted and created again; read it again", c.Name).With(wire.SubstatusStaleContainer)
	}
	return c, nil
}

// session runs work on the items of the container in the path, and charges for it.
func (x *exchange) session(tx *store.Tx, work func(*items.Session) error) error {
	c, err := x.container(tx)
	if err != nil {
		return err
	}
	if x.rules.Throttle {
		x.budget = x.budgetOf(c.Offer, tx.Now)
		if err := x.budget.admit(0); err != nil {
			return err
		}
	}
	s := &items.Session{Tx: tx, Container: c}
	if err = x.checkSessionToken(s); err == nil {
		err = work(s)
	}
	if x.charge = s.Charge; err != nil || !tx.Writable() {
		return err
	}
	return s.Finish(x.settings.PartitionBytes)
}

// transact is a session in a transaction of its own.
func (x *exchange) transact(writes bool, work func(*items.Session) error) error {
	run := func(tx *store.Tx) error { return x.session(tx, work) }
	if writes {
		return x.update(run)
	}
	return x.view(run)
}

// expires reports whether the container in the path has a time to live.
func (x *exchange) expires() (expires bool) {
	_ = x.view(func(tx *store.Tx) error { // The request itself reports what is wrong.
		c, err := x.container(tx)
		expires = err == nil && c.DefaultTTL != nil
		return err
	})
	return expires
}

// sweep deletes the container's expired items on behalf of a read, and may start its history.
// No client can tell, so a read-only endpoint does it too.
func (x *exchange) sweep(keepHistory bool) error {
	return x.store.Repeat(x.request.Context(), func(tx *store.Tx) (bool, error) {
		c, err := x.container(tx)
		s := &items.Session{Tx: tx, Container: c}
		if err == nil && keepHistory {
			err = s.KeepHistory()
		}
		if err != nil {
			return false, err
		}
		return s.Sweep()
	})
}

func decodeKey(text string) ([]json.RawMessage, error) {
	if text == "" {
		return nil, fault.BadRequest("the request has no partition key; give the item's own").With(wire.SubstatusKeyMismatch)
	}
	key, err := wire.DecodeKey(text)
	if err != nil {
		return nil, fault.BadRequest("%v", err).With(wire.SubstatusKeyMismatch)
	}
	return key, nil
}

// inKey is a transaction in the logical partition that the request names.
func (x *exchange) inKey(writes bool, work func(s *items.Session, epk string) error) error {
	key, keyErr := decodeKey(x.get(wire.HeaderPartitionKey))
	return x.transact(writes, func(s *items.Session) error {
		if keyErr != nil {
			return keyErr
		}
		epk, err := s.EPK(key)
		if err != nil {
			return err
		}
		return work(s, epk)
	})
}

// span returns the effective partition keys that a feed request is about.
func (x *exchange) span(s *items.Session) (wire.Span, error) {
	c, span := s.Container, wire.Span{Min: wire.MinEPK, Max: wire.MaxEPK}
	if end := x.get(wire.HeaderEndEPK); end != "" {
		// Equal bounds are how some SDKs name a single key.
		if span = (wire.Span{Min: x.get(wire.HeaderStartEPK), Max: end}); span.Min == span.Max {
			span.Max = wire.After(end)
		}
	}
	if id := x.get(wire.HeaderRangeID); id != "" {
		p, err := c.Range(id)
		if err != nil {
			return span, err
		}
		span, _ = span.Intersect(p.Span)
	}
	text := x.get(wire.HeaderPartitionKey)
	if text == "" {
		return span, nil
	}
	key, err := decodeKey(text)
	if err != nil {
		return span, err
	}
	keyed := c.Key.Span(key)
	if isPrefix := len(key) < len(c.KeyPaths) && (len(key) > 0 || !c.Key.SystemKey); !isPrefix {
		keyed.Min, err = s.EPK(key)
		keyed.Max = wire.After(keyed.Min)
	}
	span, _ = span.Intersect(keyed)
	return span, err
}

// setSessionToken tells the client how far the partition with an effective partition key has got.
func (x *exchange) setSessionToken(c *catalog.Container, epk string, lsn int64) {
	x.set(wire.HeaderSessionToken, c.Locate(epk).ID+":-1#"+strconv.FormatInt(lsn, 10))
}

// checkSessionToken refuses to read for a client that has seen writes which this account has not.
func (x *exchange) checkSessionToken(s *items.Session) error {
	tokens := x.get(wire.HeaderSessionToken)
	if tokens == "" || s.Tx.Writable() {
		return nil
	}
	for token := range strings.SplitSeq(tokens, ",") {
		switch lsn, err := parseSessionToken(token); {
		case err != nil:
			return fault.BadRequest("the session token %q is not valid; send one that the account gave", token)
		case lsn > s.Tx.Tally(s.Container.ID).LSN:
			return fault.New(http.StatusNotFound, "the session token is ahead of this container; read without it").With(wire.SubstatusSessionBehind)
		}
	}
	return nil
}

// parseSessionToken returns the LSN of range:version#lsn#regions, or of the older range:lsn.
func parseSessionToken(token string) (int64, error) {
	_, progress, ok := strings.Cut(token, ":")
	if !ok {
		return 0, errors.New("no range")
	}
	fields := strings.Split(progress, "#")
	return strconv.ParseInt(fields[min(1, len(fields)-1)], 10, 64)
}
