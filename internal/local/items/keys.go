package items

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const maxKeyBytes = 2048

// A container owns two sorts of keys in the store, told apart by their first byte.
const (
	markID     = 'i'
	markUnique = 'u'
)

// EPK returns the effective partition key for a whole partition key.
func (s *Session) EPK(key []json.RawMessage) (string, error) {
	c := s.Container
	if len(key) == 0 && c.Key.SystemKey {
		key = []json.RawMessage{nil}
	}
	if len(key) != len(c.KeyPaths) {
		return "", fault.BadRequest("the request gives %d of the container's %d partition key values; give one for each of %v",
			len(key), len(c.KeyPaths), c.Key.Paths).With(wire.SubstatusKeyMismatch)
	}
	for _, component := range key {
		if len(component) > maxKeyBytes && len(rawjson.Text(component)) > maxKeyBytes {
			return "", fault.BadRequest("the partition key is longer than %d bytes; shorten it", maxKeyBytes)
		}
	}
	return s.hash(key), nil
}

// hash remembers the last key, because a write names its own twice: in the request and in the item.
func (s *Session) hash(key []json.RawMessage) string {
	if !slices.EqualFunc(key, s.lastKey, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		s.lastKey, s.lastEPK = key, s.Container.Key.EPK(key)
	}
	return s.lastEPK
}

// checkKey refuses a document that belongs in another logical partition.
func (s *Session) checkKey(d *Document, epk string) error {
	c := s.Container
	key := make([]json.RawMessage, len(c.KeyPaths))
	for i, path := range c.KeyPaths {
		key[i] = rawjson.Get(d.body, path...)
	}
	if s.hash(key) != epk {
		return fault.BadRequest("the partition key in the item differs from that of the request; an item's values at %v cannot change",
			c.Key.Paths).With(wire.SubstatusKeyMismatch)
	}
	return nil
}

func epkKey(c *catalog.Container, epk string) []byte {
	return append(append(store.Prefix(c.ID), markID), epk...)
}

func idKey(c *catalog.Container, epk, id string) []byte {
	return append(append(epkKey(c, epk), 0), id...)
}

// KeyRange returns the entries that point at the items in a span, one for each.
func KeyRange(c *catalog.Container, span wire.Span) store.Range {
	return store.Range{From: epkKey(c, span.Min), To: epkKey(c, span.Max)}
}

// uniqueKeys returns the entries that claim an item's unique values within its logical partition.
func uniqueKeys(c *catalog.Container, item *store.Item) [][]byte {
	if item == nil {
		return nil
	}
	var keys [][]byte
	for i, unique := range c.Unique.Keys {
		values := append([]byte(item.EPK), 0)
		for _, path := range unique.Paths {
			v := value.Parse(item.Body).Path(rawjson.SplitPath(path)...)
			if !v.Defined() {
				v = value.Null
			}
			values = v.AppendKey(values)
		}
		digest := sha256.Sum256(values)
		keys = append(keys, slices.Concat(store.Prefix(c.ID), []byte{markUnique, byte(i)}, digest[:]))
	}
	return keys
}

// checkUnique refuses an item whose unique values another one has.
func (s *Session) checkUnique(item *store.Item) error {
	for i, key := range uniqueKeys(s.Container, item) {
		holder, taken := s.Tx.Find(key)
		switch {
		case !taken || holder.Ref == item.Ref:
		case s.Container.Expired(holder, s.Tx.Now):
			if err := s.remove(holder, true); err != nil {
				return err
			}
		default:
			return fault.New(http.StatusConflict, "unique index constraint violation: another item of this partition key has the same %v",
				s.Container.Unique.Keys[i].Paths)
		}
	}
	return nil
}
