package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Tx is a transaction. It is not safe for concurrent use.
//
// Its methods return no errors. After the first failure they do nothing and find
// nothing, and [Store.View] or [Store.Update] reports that failure in place of any result.
type Tx struct {
	// Now is the time of everything that the transaction does.
	Now time.Time
	// Context ends when the caller no longer waits.
	Context context.Context

	store *Store
	conn  *conn
	err   error
	// revision names the state of the resources. It is random, so a change that was rolled back never returns.
	revision int64
	group    *group // nil in a view
	tallies  map[int64]Tally
	trashed  bool
}

// Writable reports whether the transaction came from [Store.Update].
func (tx *Tx) Writable() bool { return tx.group != nil }

// Program returns [Options.Program].
func (tx *Tx) Program() string { return tx.store.options.Program }

// fail records err, and reports whether the transaction has failed.
func (tx *Tx) fail(err error) bool {
	if tx.err == nil {
		tx.err = err
	}
	return tx.err != nil
}

// protect calls f, and fails the transaction if that panics, as SQLite does when it is out of memory.
func (tx *Tx) protect(f func(*Tx) error) error {
	defer func() {
		if cause := recover(); cause != nil {
			tx.fail(fmt.Errorf("%v", cause))
		}
	}()
	return f(tx)
}

// cache holds what was derived from one revision of the resources.
type cache struct {
	revision int64
	mu       sync.RWMutex
	values   map[CacheKey]any
}

// CacheKey names a value derived from the resources.
type CacheKey struct {
	Kind         string
	ID           int64
	Parent, Name string
}

// Cached returns what load derives from the resources, and remembers it until any process changes one.
func Cached[T any](tx *Tx, key CacheKey, load func() (T, error)) (T, error) {
	c := tx.store.cache.Load()
	if c == nil || c.revision != tx.revision {
		c = &cache{revision: tx.revision, values: map[CacheKey]any{}}
		tx.store.cache.Store(c)
	}
	c.mu.RLock()
	known, ok := c.values[key]
	c.mu.RUnlock()
	if ok {
		return known.(T), nil
	}
	value, err := load()
	if err == nil && !tx.fail(nil) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.values[key] = value
	}
	if tx.err != nil {
		return value, tx.err
	}
	return value, err
}
