// Package store keeps a local account in SQLite: a small catalog of resources,
// the items, and one ordered space of keys that point at items.
//
// It knows nothing of Cosmos DB's rules. It gives snapshots to readers, and
// atomic, durable transactions to writers, in this process and in others.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3/vfs/memdb"
)

const (
	writerSettings = `PRAGMA cache_size=-32768`
	// readCacheKiB is shared out among the readers.
	readCacheKiB = 128 << 10
)

// Options say who uses a store.
type Options struct {
	Now func() time.Time
	// Program names this build, for stored things that another might have worked out differently.
	Program string
}

// Store is an open account. It is safe for concurrent use.
type Store struct {
	uri     string
	place   string // names the account in errors
	options Options
	release func()
	closed  atomic.Bool

	slots  chan struct{} // one token for each reader at work
	idleMu sync.Mutex
	idle   []*conn // a stack, so that the warmest page cache goes out first

	writer writer
	// chores keeps one long job from taking the pauses that another leaves.
	chores sync.Mutex
	// turns keeps readers and the writer apart in memory, where SQLite has no write-ahead log.
	turns *sync.RWMutex

	cache atomic.Pointer[cache]
}

func newStore(uri, place string, options Options) *Store {
	readers := min(max(runtime.GOMAXPROCS(0), 4), 8)
	return &Store{uri: uri, place: place, options: options, release: func() {}, slots: make(chan struct{}, readers)}
}

// OpenMemory returns an empty store that lasts until it is closed.
func OpenMemory(options Options) (*Store, error) {
	name := rand.Text()
	memdb.Create(name, nil)
	s := newStore("file:/"+name+"?vfs=memdb", "memory", options)
	s.turns, s.release = new(sync.RWMutex), func() { memdb.Delete(name) }
	var err error
	if s.writer.conn, err = connect(s.uri, writerSettings+";"+schema); err != nil {
		s.release()
		return nil, s.explain(err)
	}
	return s, nil
}

// Writable reports whether [Store.Update] can succeed.
func (s *Store) Writable() bool { return s.writer.conn != nil }

// View calls read with a snapshot of everything committed so far.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.turns != nil {
		s.turns.RLock()
		defer s.turns.RUnlock()
	}
	c, err := s.takeReader()
	if err != nil {
		return s.explain(err)
	}
	defer s.returnReader(c)

	tx := &Tx{Now: s.options.Now(), Context: ctx, store: s, conn: c}
	// A statement that has not finished holds the snapshot, which saves a BEGIN and a COMMIT.
	tx.start()
	if tx.err == nil {
		err = tx.protect(read)
	}
	if tx.err != nil {
		return s.explain(tx.err)
	}
	return err
}

func (s *Store) takeReader() (*conn, error) {
	if s.closed.Load() {
		return nil, ErrClosed
	}
	s.idleMu.Lock()
	defer s.idleMu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		c := s.idle[last]
		s.idle = s.idle[:last]
		return c, nil
	}
	return connect(s.uri, s.readerSettings())
}

func (s *Store) readerSettings() string {
	return `PRAGMA query_only=1; PRAGMA cache_size=-` + strconv.Itoa(readCacheKiB/cap(s.slots))
}

func (s *Store) returnReader(c *conn) {
	c.finishAll()
	s.idleMu.Lock()
	defer s.idleMu.Unlock()
	s.idle = append(s.idle, c)
}

// Close waits for the transactions under way, and releases the store.
func (s *Store) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	defer s.release()
	for range cap(s.slots) {
		s.slots <- struct{}{}
	}
	var errs []error
	for _, c := range s.idle {
		errs = append(errs, c.close())
	}
	for range cap(s.slots) {
		<-s.slots
	}
	return errors.Join(append(errs, s.closeWriter())...)
}
