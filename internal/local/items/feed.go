package items

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Where a page of any feed ends.
const (
	MaxPageBytes    = 4 << 20
	DefaultPageSize = 100 // rows
)

// Rows is a page of a feed as it is being filled.
type Rows struct {
	// JSON holds the rows with commas between them, after whatever it held to begin with.
	JSON  []byte
	Count int
	Limit int
}

// Fits reports whether the page has room for a row of about this size. An empty page always has.
func (r *Rows) Fits(size int) bool {
	return r.Count == 0 || r.Count < r.Limit && len(r.JSON)+size <= MaxPageBytes
}

// Next starts a row, which the caller appends to JSON.
func (r *Rows) Next() {
	if r.Count++; r.Count > 1 {
		r.JSON = append(r.JSON, ',')
	}
}

// Add adds a row.
func (r *Rows) Add(row json.RawMessage) {
	r.Next()
	r.JSON = append(r.JSON, row...)
}

// FeedRequest asks for a page of changes.
type FeedRequest struct {
	Span  wire.Span
	After int64 // an LSN
	Since int64 // Unix seconds
}

// Latest adds the items that have changed, oldest change first. It returns the LSN to go on after.
func (s *Session) Latest(r FeedRequest, picker index.Picker, rows *Rows) (int64, error) {
	if latest := s.Tx.Tally(s.Container.ID).LSN; r.After >= latest {
		s.Charge += charge.Flat
		return latest, nil
	}
	ix, err := picker.Pick(s.Tx, s.Container, index.Spec{LSN: true})
	if err != nil {
		return 0, err
	}
	bounds := index.Bounds{Low: index.NumberKey(nil, r.After+1)}
	positions := index.Sort(s.byLSN(r.Span), bounds, false, rows.Limit+1)
	if ix != nil {
		positions = ix.Walk(s.Tx, s.Container.Owners(r.Span), bounds, false)
	}
	changed := func(yield func(store.Item) bool) {
		for _, item := range index.Items(s.Tx.Fetch, positions) {
			if s.Visible(item, r.Span) && item.Time >= r.Since && !yield(item) {
				return
			}
		}
	}
	return s.fill(rows, changed, func(item store.Item) {
		body := item.Body
		if bytes.Contains(body, []byte(`"_lsn"`)) { // An item that was copied from a feed has one of its own.
			body = rawjson.Without(body, func(name string) bool { return name == "_lsn" })
		}
		rows.Add(body[:len(body)-1])
		rows.JSON = append(strconv.AppendInt(append(rows.JSON, `,"_lsn":`...), item.LSN, 10), '}')
	}), nil
}

func (s *Session) byLSN(span wire.Span) iter.Seq[index.Position] {
	return func(yield func(index.Position) bool) {
		var key [16]byte
		for item := range s.Scan(span, 0) {
			if !yield(index.At(index.NumberKey(key[:0], item.LSN), item.Ref)) {
				return
			}
		}
	}
}

// fill adds changes until the page is full, and returns the LSN to go on after.
func (s *Session) fill(rows *Rows, changes iter.Seq[store.Item], add func(store.Item)) int64 {
	next := s.Tx.Tally(s.Container.ID).LSN
	for item := range changes {
		if !rows.Fits(len(item.Body)) {
			next = item.LSN - 1
			break
		}
		add(item)
	}
	s.Charge += charge.Page(1, rows.Count, len(rows.JSON))
	return next
}
