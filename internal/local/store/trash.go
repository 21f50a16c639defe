package store

import "context"

// A deleted resource goes at once, but what it owns goes in small transactions afterwards.
// Deleting a large container therefore takes little memory, and holds up no other writer.
const (
	trash      = -1 // the parent of deleted resources
	trashBatch = 10_000
	// trashSteps is how many batches a deletion waits for. Only writes need the space, so they free the rest.
	trashSteps = 32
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
	for range trashSteps {
		if more, _ := s.advance(ctx, func(tx *Tx) (bool, error) { return tx.Purge(), nil }); !more {
			return
		}
	}
}

// Purge frees one batch of what deleted resources own, and reports whether there may be more.
func (tx *Tx) Purge() (more bool) {
	left := int64(trashBatch)
	for _, r := range tx.resources(selectResources+`parent = ? LIMIT ?`, int64(trash), left) {
		tx.exec(`DELETE FROM items WHERE ref >= ?1 AND ref < coalesce(
			(SELECT ref FROM items WHERE ref >= ?1 AND ref < ?2 ORDER BY ref LIMIT 1 OFFSET ?3), ?2)`, Ref(r.ID, 0), Ref(r.ID+1, 0), left)
		left -= tx.conn.db.Changes()
		tx.exec(`DELETE FROM entries WHERE key >= ?1 AND key < coalesce(
			(SELECT key FROM entries WHERE key >= ?1 AND key < ?2 ORDER BY key LIMIT 1 OFFSET ?3), ?2)`, Prefix(r.ID), Prefix(r.ID+1), left)
		if left -= tx.conn.db.Changes() + 1; left < 0 {
			return true
		}
		tx.exec(`DELETE FROM tallies WHERE owner = ?`, r.ID)
		tx.exec(`DELETE FROM resources WHERE id = ?`, r.ID)
	}
	return left == 0
}
