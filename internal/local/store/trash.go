package store

import "context"

// A deleted resource goes at once, but what it owns goes in small transactions afterwards.
// Deleting a large container therefore takes little memory, and holds up no other writer.
const (
	trash      = -1 // the parent of deleted resources
	trashBatch = 10_000
)

// DeleteResource deletes a resource, everything below it, and the items, entries and tallies that they own.
func (tx *Tx) DeleteResource(id int64) {
	for _, child := range tx.Children(id) {
		tx.DeleteResource(child.ID)
	}
	tx.exec(`UPDATE resources SET parent = ?, kind = '', name = id, body = '' WHERE id = ?`, int64(trash), id)
	tx.resourcesChanged()
	tx.trashed = true
}

// emptyTrash can ignore a failure, because any later [Tx.Purge] takes up what it leaves.
func (s *Store) emptyTrash(ctx context.Context) {
	for more := true; more; {
		more, _ = s.advance(ctx, func(tx *Tx) (bool, error) { return tx.Purge(), nil })
	}
}

// Purge frees one batch of what deleted resources own, and reports whether there may be more.
func (tx *Tx) Purge() (more bool) {
	left := int64(trashBatch)
	for _, r := range tx.resources(selectResources+`parent = ? LIMIT ?`, int64(trash), left) {
		tx.exec(`DELETE FROM items WHERE ref IN (SELECT ref FROM items WHERE ref >= ? AND ref < ? LIMIT ?)`, Ref(r.ID, 0), Ref(r.ID+1, 0), left)
		left -= tx.conn.db.Changes()
		tx.exec(`DELETE FROM entries WHERE key IN (SELECT key FROM entries WHERE key >= ? AND key < ? LIMIT ?)`, Prefix(r.ID), Prefix(r.ID+1), left)
		if left -= tx.conn.db.Changes() + 1; left < 0 {
			return true
		}
		tx.exec(`DELETE FROM tallies WHERE owner = ?`, r.ID)
		tx.exec(`DELETE FROM resources WHERE id = ?`, r.ID)
	}
	return left == 0
}
