package store

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// groupSpan bounds how long the first write of a group waits for those behind it.
const groupSpan = 20 * time.Millisecond

// writer lets concurrent writes share one commit. Each takes the lock and works
// inside a savepoint; the first to find nobody else on the way commits for them all.
type writer struct {
	conn    *conn
	waiting atomic.Int32
	mu      sync.Mutex
	open    *group
}

// group is one SQLite transaction.
type group struct {
	Tx
	began time.Time
	done  chan struct{}
}

// Update calls write, and keeps all of its changes if it returns nil and none otherwise.
// It returns once they are durable.
func (s *Store) Update(ctx context.Context, write func(*Tx) error) error {
	if !s.Writable() {
		return s.explain(sqlite3.READONLY)
	}
	tx := &Tx{Context: ctx, store: s, conn: s.writer.conn}
	err := s.join(tx, write)
	s.settle(tx.group)
	// A refusal waits too: it may rest on a write in the group that fails to commit.
	switch <-tx.group.done; {
	case tx.group.err != nil:
		return cmp.Or(context.Cause(ctx), s.explain(tx.group.err))
	case err == nil && tx.trashed:
		s.emptyTrash(ctx)
	}
	return err
}

func (s *Store) join(tx *Tx, write func(*Tx) error) error {
	w := &s.writer
	w.waiting.Add(1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting.Add(-1)

	if w.open == nil {
		w.open = s.begin(tx.Context)
	}
	g := w.open
	tx.group, tx.revision, tx.Now = g, g.revision, s.options.Now()
	defer func() {
		if g.err != nil || time.Since(g.began) > groupSpan {
			s.commit()
		}
	}()
	if err := context.Cause(tx.Context); err != nil {
		return err
	}
	return g.run(tx, write)
}

// settle sees to it that the open group commits: here, or by a writer that is still to come here.
func (s *Store) settle(own *group) {
	runtime.Gosched() // Requests that are ready to run get to join.
	select {
	case <-own.done:
		return
	default:
	}
	if w := &s.writer; w.mu.TryLock() {
		defer w.mu.Unlock()
		if w.open != nil && w.waiting.Load() == 0 {
			s.commit()
		}
	}
}

func (s *Store) begin(ctx context.Context) *group {
	g := &group{Tx: Tx{conn: s.writer.conn, tallies: map[int64]Tally{}}, done: make(chan struct{})}
	if s.turns != nil {
		s.turns.Lock()
	}
	if s.closed.Load() {
		g.err = ErrClosed
		return g
	}
	// The wait for another process ends with the caller's patience.
	previous := g.conn.db.SetInterrupt(ctx)
	g.exec(`BEGIN IMMEDIATE`)
	g.conn.db.SetInterrupt(previous)
	g.start().finish()
	g.began = time.Now()
	return g
}

func (g *group) run(tx *Tx, write func(*Tx) error) error {
	if g.exec(`SAVEPOINT write`); g.err != nil {
		return g.err
	}
	err := tx.protect(write)
	g.conn.finishAll()
	if g.fail(tx.err) || err != nil {
		g.exec(`ROLLBACK TO write`)
	} else {
		g.revision = tx.revision
		maps.Copy(g.tallies, tx.tallies)
	}
	g.exec(`RELEASE write`)
	return err
}

func (s *Store) commit() {
	g := s.writer.open
	_ = g.protect(func(tx *Tx) error {
		for owner, t := range tx.tallies {
			tx.exec(`INSERT OR REPLACE INTO tallies VALUES(?, ?, ?, ?)`, owner, t.LSN, t.Items, t.Bytes)
		}
		tx.exec(`COMMIT`)
		return nil
	})
	g.conn.finishAll()
	if g.err != nil && !g.began.IsZero() && !g.conn.db.GetAutocommit() {
		_ = g.conn.db.Exec(`ROLLBACK`) // The first failure is the one to report.
	}
	if s.turns != nil {
		s.turns.Unlock()
	}
	s.writer.open = nil
	close(g.done)
}

func (s *Store) closeWriter() error {
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open != nil {
		s.commit()
	}
	if w.conn == nil {
		return nil
	}
	return w.conn.close()
}
