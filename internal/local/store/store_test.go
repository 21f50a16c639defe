package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3/vfs"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir, Options{Now: time.Now})
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func count(t *testing.T, s *Store, table string) (rows int) {
	t.Helper()
	check(t, s.View(t.Context(), func(tx *Tx) error {
		if result := tx.query(`SELECT count(*) FROM ` + table); result.next() {
			rows = result.ColumnInt(0)
		}
		return nil
	}))
	return rows
}

// platter copies a file to another folder whenever it is synced, so that folder is what a power cut would leave.
type platter struct {
	disk
	dir string
}

func (p platter) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, flags, err := p.disk.OpenFilename(name, flags)
	if err != nil {
		return nil, flags, err
	}
	return platterFile{file.(diskFile), name.String(), p.dir}, flags, nil
}

type platterFile struct {
	diskFile
	path, dir string
}

func (f platterFile) Sync(vfs.SyncFlag) error {
	data, err := os.ReadFile(f.path)
	return errors.Join(err, os.WriteFile(filepath.Join(f.dir, filepath.Base(f.path)), data, 0o600))
}

func TestAcknowledgedWritesSurviveAPowerCut(t *testing.T) {
	dir, synced := t.TempDir(), t.TempDir()
	check(t, open(t, dir).Close())
	check(t, os.CopyFS(synced, os.DirFS(dir)))
	plain := vfs.Find(diskVFS()).(disk)
	vfs.Register(diskVFS(), platter{plain, synced})
	s := open(t, dir)
	vfs.Register(diskVFS(), plain)

	const writers = 8
	for round := range int64(5) {
		var running sync.WaitGroup
		for w := range int64(writers) {
			running.Go(func() {
				if err := s.Update(t.Context(), func(tx *Tx) error { tx.Put(Item{Ref: round*writers + w}); return nil }); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		afterCut := t.TempDir()
		check(t, os.CopyFS(afterCut, os.DirFS(synced)))
		if got, want := count(t, open(t, afterCut), "items"), int(round+1)*writers; got != want {
			t.Fatalf("%d of %d writes had reached the disk", got, want)
		}
	}
}

func TestWritersInOneGroupFailAlone(t *testing.T) {
	s := open(t, t.TempDir())
	refusal := errors.New("refused")
	var running sync.WaitGroup
	for i := range int64(200) {
		running.Go(func() {
			var want error
			if i%2 == 1 {
				want = refusal
			}
			got := s.Update(t.Context(), func(tx *Tx) error {
				tx.Put(Item{Ref: i})
				tx.Count(1, Tally{Items: 1})
				return want
			})
			if !errors.Is(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	running.Wait()
	check(t, s.View(t.Context(), func(tx *Tx) error {
		if tally := tx.Tally(1); tally.Items != 100 || count(t, s, "items") != 100 {
			return fmt.Errorf("got %+v, want 100 items", tally)
		}
		return nil
	}))
}

func TestAPanicRollsBack(t *testing.T) {
	s := open(t, t.TempDir())
	err := s.Update(t.Context(), func(tx *Tx) error {
		tx.Put(Item{Ref: 1})
		for range tx.Scan(0, 0) {
			panic("out of memory")
		}
		return nil
	})
	if err == nil || count(t, s, "items") != 0 {
		t.Fatalf("the write was kept: %v", err)
	}
	check(t, s.Update(t.Context(), func(tx *Tx) error { tx.Put(Item{Ref: 1}); return nil }))
}

func TestAWaitForAnotherProcessEndsWithItsContext(t *testing.T) {
	dir := t.TempDir()
	holder, waiter := open(t, dir), open(t, dir)
	check(t, holder.Update(t.Context(), func(*Tx) error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if err := waiter.Update(ctx, func(*Tx) error { return nil }); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		return nil
	}))
	check(t, waiter.Update(t.Context(), func(*Tx) error { return nil }))
}

func TestDeletingAResourceFreesWhatItOwns(t *testing.T) {
	s := open(t, t.TempDir())
	var parent Resource
	check(t, s.Update(t.Context(), func(tx *Tx) error {
		parent = tx.AddResource(0, "parent", "")
		child, kept := tx.AddResource(parent.ID, "child", ""), tx.AddResource(0, "kept", "")
		for i := range int64(trashBatch + 5) {
			tx.Put(Item{Ref: Ref(child.ID, i)})
			tx.Link(fmt.Append(Prefix(parent.ID), i), i)
		}
		tx.Put(Item{Ref: Ref(kept.ID, 0)})
		tx.Count(child.ID, Tally{Items: 1})
		return nil
	}))
	check(t, s.Update(t.Context(), func(tx *Tx) error { tx.DeleteResource(parent.ID); return nil }))
	for table, want := range map[string]int{"resources": 1, "items": 1, "entries": 0, "tallies": 0} {
		if got := count(t, s, table); got != want {
			t.Errorf("%s has %d rows, want %d", table, got, want)
		}
	}
}

func TestCloseWaitsForWorkUnderWay(t *testing.T) {
	dir := t.TempDir()
	memory, err := OpenMemory(Options{Now: time.Now})
	check(t, err)
	for _, s := range []*Store{memory, open(t, dir)} {
		var written atomic.Int64
		var running sync.WaitGroup
		for range 8 {
			running.Go(func() {
				var err error
				for err == nil {
					err = s.Update(t.Context(), func(tx *Tx) error { tx.Put(Item{Ref: tx.Count(1, Tally{LSN: 1}).LSN}); return nil })
					if err == nil && written.Add(1) == 100 {
						err = s.Close()
					}
					err = cmp.Or(err, s.View(t.Context(), func(tx *Tx) error { tx.Tally(1); return nil }))
				}
				if !errors.Is(err, ErrClosed) {
					t.Error(err)
				}
			})
		}
		if running.Wait(); s != memory && int64(count(t, open(t, dir), "items")) != written.Load() {
			t.Errorf("the store does not hold the %d writes that it acknowledged", written.Load())
		}
	}
}

func TestWritesStopBeforeTheirRefsReachAnotherOwner(t *testing.T) {
	s := open(t, t.TempDir())
	var last int64
	check(t, s.Update(t.Context(), func(tx *Tx) error {
		tx.Count(2, Tally{LSN: 1<<serialBits - 2})
		last = tx.NextLSN(2)
		return nil
	}))
	if err := s.Update(t.Context(), func(tx *Tx) error { tx.NextLSN(2); return nil }); err == nil || Owner(Ref(2, last)) != 2 {
		t.Errorf("write %d was not the last: %v", last, err)
	}
}

func TestFetchFindsExactlyWhatIsThere(t *testing.T) {
	s := open(t, t.TempDir())
	check(t, s.Update(t.Context(), func(tx *Tx) error {
		for _, ref := range []int64{1, 2, 4, 5, 20} {
			tx.Put(Item{Ref: ref})
		}
		var got []int64
		for item := range tx.Fetch(slices.Values([]int64{0, 1, 3, 4, 4, 5, 6, 20, 21, 22, math.MaxInt64, 2, -1, 5})) {
			got = append(got, item.Ref)
		}
		if want := []int64{1, 4, 4, 5, 20, 2, 5}; !slices.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	}))
}
