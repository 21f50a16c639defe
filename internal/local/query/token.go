package query

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"iter"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// maxTokenKey keeps a token within the 1 KB that clients may ask for, however long a sort key is.
const maxTokenKey = 512

// token says where a page starts. It names no partition and no index,
// so it holds after a split, with another page size, and in another process.
type token struct {
	At index.Position `json:"at,omitempty"`
	// Digest is that of the whole position, when At holds only the start of a long key.
	Digest []byte `json:"digest,omitempty"`
	// Skip is how many rows to pass over first: of that item, or without one, of the whole result.
	Skip int64 `json:"skip,omitempty"`
	// Counted is how many rows count towards OFFSET and LIMIT so far.
	Counted int64 `json:"counted,omitempty"`
	// Dense records that no index narrows the query enough to be worth asking again.
	Dense bool `json:"dense,omitempty"`
	// Batch is how many items to aggregate for a page.
	Batch int `json:"batch,omitempty"`
}

func parseToken(text string) (token, error) {
	var t token
	if text == "" {
		return t, nil
	}
	err := json.Unmarshal([]byte(text), &t)
	if err != nil || len(t.At) < 8 && (t.At != nil || t.Digest != nil || t.Skip == 0) || t.Skip < 0 || t.Counted < 0 || t.Batch < 0 {
		return t, fault.BadContinuation()
	}
	return t, nil
}

func (t token) String() string {
	if t.At != nil && len(t.At.Key()) > maxTokenKey {
		t.At, t.Digest = index.At(slices.Clone(t.At[:maxTokenKey]), t.At.Ref()), digest(t.At)
	}
	return string(rawjson.From(t))
}

func digest(p index.Position) []byte {
	sum := sha256.Sum256(p)
	return sum[:12]
}

// remaining returns the positions from the token's on. Fetch finds items by their refs.
func (p *page) remaining(fetch index.Fetch, descending bool) index.Bounds {
	if p.from.At == nil {
		return index.Bounds{}
	}
	if p.from.Digest != nil {
		p.restoreKey(fetch(slices.Values([]int64{p.from.At.Ref()})), descending)
	}
	return index.From(p.from.At, descending)
}

// restoreKey gives a shortened position its key back from its item. If that has changed since,
// the page starts at the first key that begins alike, which may repeat rows but loses none.
func (p *page) restoreKey(found iter.Seq[store.Item], descending bool) {
	start := p.from.At
	for position := range p.positions(found) {
		if bytes.Equal(digest(position), p.from.Digest) {
			p.from.At = slices.Clone(position)
			return
		}
	}
	if p.from.At = start.Key(); descending {
		p.from.At = index.Past(start.Key())
	}
}
