package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	// busyTimeout is how long a write waits for another process.
	busyTimeout = 30 * time.Second
	// maxMemory is address space, of which a transaction uses as much as the pages that it may have to restore.
	maxMemory = 512 << 20
)

// conn is a connection with its prepared statements.
type conn struct {
	db *sqlite3.Conn
	// prepared holds several statements for one text when cursors over it are open together.
	prepared map[string][]*statement
	running  []*statement
	scratch  []byte
}

type statement struct {
	*sqlite3.Stmt
	tx *Tx // nil while the statement is free
}

// openDatabase turns the library's panic, when it cannot reserve its memory, into an error.
func openDatabase(uri string) (_ *sqlite3.Conn, err error) {
	defer func() {
		if fault := recover(); fault == syscall.ENOMEM {
			err = fmt.Errorf("the system refused another %d MiB of address space; raise ulimit -v", maxMemory>>20)
		} else if fault != nil {
			panic(fault)
		}
	}()
	return sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), uri)
}

func connect(uri, settings string) (*conn, error) {
	db, err := openDatabase(uri)
	if err != nil {
		return nil, err
	}
	if err = db.BusyTimeout(busyTimeout); err == nil {
		err = db.Exec(`PRAGMA temp_store=MEMORY; PRAGMA foreign_keys=0;` + settings)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &conn{db: db, prepared: map[string][]*statement{}}, nil
}

func (c *conn) close() error {
	for _, statements := range c.prepared {
		for _, s := range statements {
			s.Close()
		}
	}
	return c.db.Close()
}

// finishAll frees the statements that a transaction left open.
func (c *conn) finishAll() {
	for len(c.running) > 0 {
		c.running[len(c.running)-1].finish()
	}
}

// query starts a statement. After a failure it returns nil, which acts as a statement without rows.
func (tx *Tx) query(sql string, args ...any) *statement {
	if tx.err != nil {
		return nil
	}
	c := tx.conn
	statements := c.prepared[sql]
	free := slices.IndexFunc(statements, func(s *statement) bool { return s.tx == nil })
	if free < 0 {
		stmt, _, err := c.db.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT)
		if tx.fail(err) {
			return nil
		}
		free, statements = len(statements), append(statements, &statement{Stmt: stmt})
		c.prepared[sql] = statements
	}
	s := statements[free]
	s.tx, c.running = tx, append(c.running, s)
	for i, arg := range args {
		tx.fail(s.bind(i+1, arg))
	}
	return s
}

func (s *statement) bind(position int, arg any) error {
	switch arg := arg.(type) {
	case int64:
		return s.BindInt64(position, arg)
	case string:
		return s.BindText(position, arg)
	case []byte:
		return s.BindBlob(position, arg)
	default:
		return fmt.Errorf("cannot bind argument %d of %s", position, s.SQL())
	}
}

// exec runs a statement to its end.
func (tx *Tx) exec(sql string, args ...any) {
	s := tx.query(sql, args...)
	s.next()
	s.finish()
}

func (s *statement) next() bool {
	if s == nil || s.tx.err != nil {
		return false
	}
	if s.Step() {
		return true
	}
	s.tx.fail(s.Err())
	return false
}

func (s *statement) finish() {
	if s == nil {
		return
	}
	tx, at := s.tx, slices.Index(s.tx.conn.running, s)
	s.tx, tx.conn.running = nil, slices.Delete(tx.conn.running, at, at+1)
	_ = tx.protect(func(*Tx) error { // Reset repeats the failure of the last step, a panic too.
		tx.fail(s.Reset())
		return nil
	})
}
