package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"strings"
	"unsafe"

	"github.com/ncruces/go-sqlite3"
)

const serialBits = 36

// Ref numbers an item. The items of one owner lie together, in the order of their serial numbers.
func Ref(owner, serial int64) int64 { return owner<<serialBits | serial }

// Owner returns the resource that a ref belongs to.
func Owner(ref int64) int64 { return ref >> serialBits }

// Item is a stored document.
//
// An item that an iterator yields points into SQLite's memory, and lasts for that turn of the loop.
type Item struct {
	Ref  int64
	LSN  int64 // the write that made this version
	Time int64 // of that write, in Unix seconds
	TTL  int32 // the item's own, or 0
	EPK  string
	Body []byte
}

// Clone returns a copy that lasts.
func (item Item) Clone() Item {
	item.EPK, item.Body = strings.Clone(item.EPK), bytes.Clone(item.Body)
	return item
}

// A record is LSN, Time, TTL, the length of EPK, then EPK and Body. Scans read one column much faster than five.
const recordHeader = 8 + 8 + 4 + 2

func (tx *Tx) decode(s *statement) (Item, bool) {
	record, order := s.ColumnRawBlob(1), binary.LittleEndian
	if len(record) < recordHeader || len(record) < recordHeader+int(order.Uint16(record[20:])) {
		tx.fail(sqlite3.CORRUPT)
		return Item{}, false
	}
	rest, length := record[recordHeader:], int(order.Uint16(record[20:]))
	return Item{
		Ref:  s.ColumnInt64(0),
		LSN:  int64(order.Uint64(record)),
		Time: int64(order.Uint64(record[8:])),
		TTL:  int32(order.Uint32(record[16:])),
		EPK:  unsafe.String(unsafe.SliceData(rest), length),
		Body: rest[length:len(rest):len(rest)],
	}, true
}

// Put adds an item, or replaces the one with its ref.
func (tx *Tx) Put(item Item) {
	order := binary.LittleEndian
	record := order.AppendUint64(tx.conn.scratch[:0], uint64(item.LSN))
	record = order.AppendUint64(record, uint64(item.Time))
	record = order.AppendUint32(record, uint32(item.TTL))
	record = order.AppendUint16(record, uint16(len(item.EPK)))
	tx.conn.scratch = append(append(record, item.EPK...), item.Body...)
	tx.exec(`INSERT OR REPLACE INTO items VALUES(?, ?)`, item.Ref, tx.conn.scratch)
}

// Delete deletes the items with refs from first to last.
func (tx *Tx) Delete(first, last int64) {
	tx.exec(`DELETE FROM items WHERE ref BETWEEN ? AND ?`, first, last)
}

// Find returns a copy of the item that a key points at.
func (tx *Tx) Find(key []byte) (Item, bool) {
	s := tx.query(`SELECT ref, record FROM entries JOIN items USING(ref) WHERE key = ?`, key)
	defer s.finish()
	if !s.next() {
		return Item{}, false
	}
	item, ok := tx.decode(s)
	return item.Clone(), ok
}

// Scan yields the items of one owner whose refs are at least from, in the order of their refs.
func (tx *Tx) Scan(owner, from int64) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		s := tx.query(`SELECT ref, record FROM items WHERE ref >= ? AND ref < ?`, max(from, Ref(owner, 0)), Ref(owner+1, 0))
		defer s.finish()
		for s.next() {
			if item, ok := tx.decode(s); !ok || !yield(item) {
				return
			}
		}
	}
}

// nearRefs is how far ahead a ref can be for stepping to it to be quicker than seeking it.
const nearRefs = 3

// Fetch yields the items with the given refs. The caller must not write until it has ended.
func (tx *Tx) Fetch(refs iter.Seq[int64]) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		s := tx.query(`SELECT ref, record FROM items WHERE ref >= ?`)
		defer s.finish()
		const nowhere = math.MaxInt64
		at := int64(nowhere)
		step := func() {
			if at = nowhere; s.next() {
				at = s.ColumnInt64(0)
			}
		}
		for ref := range refs {
			if ref < at || ref-at > nearRefs || at == nowhere {
				if s == nil || tx.fail(s.Reset()) || tx.fail(s.BindInt64(1, ref)) {
					return
				}
				step()
			}
			for at < ref {
				step()
			}
			if at != ref || at == nowhere {
				continue
			}
			if item, ok := tx.decode(s); !ok || !yield(item) {
				return
			}
		}
	}
}
