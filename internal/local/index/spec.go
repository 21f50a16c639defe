package index

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Spec says what an index is ordered by.
type Spec struct {
	Columns []Column `json:"columns,omitempty"`
	LSN     bool     `json:"lsn,omitempty"`
	Expiry  bool     `json:"expiry,omitempty"` // holds only the items that expire
}

// name is what an index is stored under. Computed keys are tied to the program that worked them out,
// because a corrected function, or a newer Unicode table, would no longer find the entries to remove.
func (s Spec) name(tx *store.Tx) string {
	name := rawjson.ParseObject(rawjson.From(s))
	if slices.ContainsFunc(s.Columns, func(column Column) bool { return column.Computed }) {
		name.Set("program", tx.Program())
	}
	return string(name.Bytes())
}

// Column is a path into an item.
type Column struct {
	Path       []string `json:"path"`
	Descending bool     `json:"descending,omitempty"`
	Computed   bool     `json:"computed,omitempty"` // the path starts with a computed property

	compute *nosql.Program // sorts by a computed path
}

// prepare compiles what a computed column needs.
func (column *Column) prepare(c *catalog.Container) (err error) {
	if column.Computed {
		text := []byte("SELECT VALUE 1 FROM c ORDER BY c")
		for _, name := range column.Path {
			text = append(rawjson.AppendQuote(append(text, '['), name), ']')
		}
		column.compute, err = nosql.Compile(string(text), nosql.Options{Container: c.Language})
	}
	return err
}

func (column *Column) appendKey(dst, body []byte) []byte {
	if !column.Computed {
		return AppendColumn(dst, value.Parse(body).Path(column.Path...), column.Descending)
	}
	var key value.Value
	// A property that cannot be computed sorts first, and fails the query that reaches it.
	_ = column.compute.NewRunner(context.Background()).Rows(body, func(row nosql.Row) bool {
		key = row.OrderBy[0]
		return false
	})
	return AppendColumn(dst, key, column.Descending)
}

// A Position is an item's place in an order: its key, then its ref.
type Position []byte

// At returns the position of an item with a key, to which it appends.
func At(key []byte, ref int64) Position { return binary.BigEndian.AppendUint64(key, uint64(ref)) }

// Key returns what the item is ordered by.
func (p Position) Key() []byte { return p[:len(p)-8] }

// Ref returns the item.
func (p Position) Ref() int64 { return int64(binary.BigEndian.Uint64(p[len(p)-8:])) }

// NumberKey returns the key of an LSN or an expiry.
func NumberKey(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

// AppendColumn appends the part of a key that one value gives.
func AppendColumn(dst []byte, v value.Value, descending bool) []byte {
	start := len(dst)
	dst = v.AppendKey(dst)
	if descending {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// appendPosition returns nil for an item that the index leaves out.
func (s Spec) appendPosition(dst []byte, c *catalog.Container, item *store.Item) Position {
	switch {
	case s.LSN:
		dst = NumberKey(dst, item.LSN)
	case s.Expiry && c.Expiry(*item) == 0:
		return nil
	case s.Expiry:
		dst = NumberKey(dst, c.Expiry(*item))
	}
	for _, column := range s.Columns {
		dst = column.appendKey(dst, item.Body)
	}
	return At(dst, item.Ref)
}

func (s Spec) equal(other Spec) bool {
	return s.LSN == other.LSN && s.Expiry == other.Expiry && slices.EqualFunc(s.Columns, other.Columns, func(a, b Column) bool {
		return a.Descending == b.Descending && a.Computed == b.Computed && slices.Equal(a.Path, b.Path)
	})
}
