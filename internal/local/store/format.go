package store

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
)

const (
	applicationID = "1129530189" // "CSCM"
	// format is the version of the tables, and of the keys and records that the packages above put in them.
	// Every transaction reads it, so raising it is all that it takes to stop an older cosmosshell, running or not.
	// For that, every later format has to keep the application id and the header table.
	format = "1"

	schema = `
		BEGIN;
		PRAGMA application_id=` + applicationID + `;
		CREATE TABLE header(format INTEGER NOT NULL, revision INTEGER NOT NULL);
		INSERT INTO header VALUES(` + format + `, 0);
		CREATE TABLE resources(id INTEGER PRIMARY KEY AUTOINCREMENT,
			kind TEXT NOT NULL, parent INTEGER NOT NULL, name TEXT NOT NULL, body BLOB NOT NULL, UNIQUE(parent, kind, name));
		CREATE TABLE tallies(owner INTEGER PRIMARY KEY, lsn INTEGER NOT NULL, items INTEGER NOT NULL, bytes INTEGER NOT NULL);
		CREATE TABLE items(ref INTEGER PRIMARY KEY, record BLOB NOT NULL);
		CREATE TABLE entries(key BLOB PRIMARY KEY, ref INTEGER NOT NULL) WITHOUT ROWID;
		COMMIT`
)

// start reads the header. It returns the statement, which holds a snapshot until it finishes.
func (tx *Tx) start() *statement {
	header := tx.query(`SELECT format > ` + format + `, revision FROM header`)
	switch {
	case !header.next():
		tx.fail(sqlite3.CORRUPT)
	case header.ColumnBool(0):
		tx.fail(ErrNewerFormat)
	default:
		tx.revision = header.ColumnInt64(1)
	}
	return header
}

// connectChecked connects to a file that has to be a store of our format.
func connectChecked(uri, settings string) (*conn, error) {
	c, err := connect(uri, settings)
	if err != nil {
		return nil, err
	}
	tx := &Tx{conn: c}
	if !tx.query(`SELECT 1 FROM pragma_application_id WHERE application_id = ` + applicationID).next() {
		tx.fail(sqlite3.NOTADB)
	}
	tx.start()
	if c.finishAll(); tx.err != nil {
		return nil, errors.Join(tx.err, c.close())
	}
	return c, nil
}
