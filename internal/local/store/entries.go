package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// Prefix starts every key that a resource owns, with room to append to it.
func Prefix(owner int64) []byte {
	return binary.BigEndian.AppendUint32(make([]byte, 0, 96), uint32(owner))
}

// Link points a key at an item. It reports false, and changes nothing, if the key is taken.
func (tx *Tx) Link(key []byte, ref int64) bool {
	tx.exec(`INSERT OR IGNORE INTO entries VALUES(?, ?)`, key, ref)
	return tx.err != nil || tx.conn.db.Changes() == 1
}

// linkRows is how many keys one statement of [Tx.LinkAll] takes.
const linkRows = 64

// LinkAll is [Tx.Link] for many keys, which it sorts so as to visit each page once.
func (tx *Tx) LinkAll(keys [][]byte, ref func(key []byte) int64) {
	slices.SortFunc(keys, bytes.Compare)
	s := tx.query(`INSERT OR IGNORE INTO entries VALUES(?, ?)` + strings.Repeat(`, (?, ?)`, linkRows-1))
	defer s.finish()
	for ; len(keys) >= linkRows && tx.err == nil; keys = keys[linkRows:] {
		for i, key := range keys[:linkRows] {
			tx.fail(cmp.Or(s.BindBlob(2*i+1, key), s.BindInt64(2*i+2, ref(key))))
		}
		tx.fail(s.Exec())
	}
	for _, key := range keys {
		tx.Link(key, ref(key))
	}
}

// Unlink removes a key.
func (tx *Tx) Unlink(key []byte) {
	tx.exec(`DELETE FROM entries WHERE key = ?`, key)
}

// Range is the keys from From up to, but not including, To.
type Range struct {
	From, To []byte
	// Holding, if set, keeps only the keys that have these bytes in them.
	Holding []byte
	// Descending reads from To down to From.
	Descending bool
}

// Cursor reads a range of keys.
type Cursor struct{ s *statement }

// Entries opens a cursor before the first key of a range.
func (tx *Tx) Entries(r Range) Cursor {
	const within = `SELECT key, ref FROM entries WHERE key >= ? AND key < ? `
	if r.Holding != nil {
		return Cursor{tx.query(within+`AND instr(key, ?)`, r.From, r.To, r.Holding)}
	}
	if r.Descending {
		return Cursor{tx.query(within+`ORDER BY key DESC`, r.From, r.To)}
	}
	return Cursor{tx.query(within+`ORDER BY key`, r.From, r.To)}
}

// Next moves to the next key, and reports whether there is one.
func (c Cursor) Next() bool { return c.s.next() }

// Key returns the current key, which lasts until the cursor moves.
func (c Cursor) Key() []byte { return c.s.ColumnRawBlob(0) }

// Ref returns the item that the current key points at.
func (c Cursor) Ref() int64 { return c.s.ColumnInt64(1) }

// Close ends the cursor.
func (c Cursor) Close() { c.s.finish() }
