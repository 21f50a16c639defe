package store

import (
	"errors"
	"math/rand/v2"
)

// MaxResourceID keeps the refs of items within the 60 bits that an item's _rid has for them.
const MaxResourceID = 1<<24 - 1

// Resource is an entry of the catalog, such as a database, a container or an index.
// IDs rise, and are never used again.
type Resource struct {
	ID     int64
	Kind   string
	Parent int64 // 0 at the top
	Name   string
	Body   []byte
}

const selectResources = `SELECT id, kind, parent, name, body FROM resources WHERE `

// Resource finds a child of parent by name.
func (tx *Tx) Resource(parent int64, kind, name string) (Resource, bool) {
	found := tx.resources(selectResources+`parent = ? AND kind = ? AND name = ?`, parent, kind, name)
	if len(found) == 0 {
		return Resource{}, false
	}
	return found[0], true
}

// Children lists the children of parent, oldest first.
func (tx *Tx) Children(parent int64) []Resource {
	return tx.resources(selectResources+`parent = ? ORDER BY id`, parent)
}

// Resources lists the children of parent that are of one kind, oldest first.
func (tx *Tx) Resources(parent int64, kind string) []Resource {
	return tx.resources(selectResources+`parent = ? AND kind = ? ORDER BY id`, parent, kind)
}

// AllResources lists the resources of one kind under any parent, oldest first.
func (tx *Tx) AllResources(kind string) []Resource {
	return tx.resources(selectResources+`kind = ? ORDER BY id`, kind)
}

func (tx *Tx) resources(sql string, args ...any) []Resource {
	s := tx.query(sql, args...)
	defer s.finish()
	var found []Resource
	for s.next() {
		found = append(found, Resource{s.ColumnInt64(0), s.ColumnText(1), s.ColumnInt64(2), s.ColumnText(3), s.ColumnBlob(4, nil)})
	}
	return found
}

// AddResource adds a resource with an empty body, which often needs the ID that this gives it.
func (tx *Tx) AddResource(parent int64, kind, name string) Resource {
	tx.exec(`INSERT INTO resources(parent, kind, name, body) VALUES(?, ?, ?, '{}')`, parent, kind, name)
	added := Resource{ID: tx.conn.db.LastInsertRowID(), Kind: kind, Parent: parent, Name: name}
	if added.ID > MaxResourceID {
		tx.fail(errors.New("it has used up its resource ids; export the data into a new account"))
	}
	tx.resourcesChanged()
	return added
}

// SaveResource replaces the kind and body of a resource.
func (tx *Tx) SaveResource(r Resource) {
	tx.exec(`UPDATE resources SET kind = ?, body = ? WHERE id = ?`, r.Kind, r.Body, r.ID)
	tx.resourcesChanged()
}

func (tx *Tx) resourcesChanged() {
	tx.revision = rand.Int64()
	tx.exec(`UPDATE header SET revision = ?`, tx.revision)
}

// Tally counts what a resource holds.
type Tally struct {
	LSN   int64 // the number of writes so far
	Items int64
	Bytes int64
}

// Tally returns the counts of a resource.
func (tx *Tx) Tally(owner int64) Tally {
	t, known := tx.tallies[owner]
	if !known && tx.group != nil {
		t, known = tx.group.tallies[owner]
	}
	if known {
		return t
	}
	s := tx.query(`SELECT lsn, items, bytes FROM tallies WHERE owner = ?`, owner)
	defer s.finish()
	if s.next() {
		t = Tally{s.ColumnInt64(0), s.ColumnInt64(1), s.ColumnInt64(2)}
	}
	return t
}

// NextLSN counts one more write of a resource, and returns its number, which fits in a [Ref].
func (tx *Tx) NextLSN(owner int64) int64 {
	lsn := tx.Count(owner, Tally{LSN: 1}).LSN
	if lsn >= 1<<serialBits {
		tx.fail(errors.New("a container has used up the numbers for its writes; copy the items into a new container"))
	}
	return lsn
}

// Count adds to the counts of a resource, and returns the sums. They are written once for each commit.
func (tx *Tx) Count(owner int64, more Tally) Tally {
	t := tx.Tally(owner)
	t = Tally{t.LSN + more.LSN, t.Items + more.Items, t.Bytes + more.Bytes}
	if tx.tallies == nil {
		tx.tallies = map[int64]Tally{}
	}
	tx.tallies[owner] = t
	return t
}
