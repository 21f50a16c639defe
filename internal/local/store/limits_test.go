package store

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestResourceIDsRunOut(t *testing.T) {
	s := open(t, t.TempDir())
	add := func(name string) error {
		return s.Update(t.Context(), func(tx *Tx) error { tx.AddResource(0, "dbs", name); return nil })
	}
	check(t, add("first"))
	check(t, s.Update(t.Context(), func(tx *Tx) error {
		tx.exec(`UPDATE sqlite_sequence SET seq = 16777214 WHERE name = 'resources'`)
		return nil
	}))
	check(t, add("last"))
	if err := add("more"); err == nil || !strings.Contains(err.Error(), "used up its resource ids") {
		t.Errorf("got %v", err)
	}
}

func TestAWaitForAnotherProcessEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		holder, waiter := open(t, dir), open(t, dir)
		check(t, holder.Update(t.Context(), func(*Tx) error {
			began := time.Now()
			if err := waiter.Update(t.Context(), func(*Tx) error { return nil }); !errors.Is(err, ErrBusy) || time.Since(began).Round(10*time.Second) != 30*time.Second {
				t.Errorf("got %v after %v", err, time.Since(began))
			}
			return nil
		}))
	})
}
