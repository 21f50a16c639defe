// Package journal records how far a run of writes has come, so that another can resume it.
//
// A journal is JSON Lines: a [Header], and then entries that are only ever appended.
// A write is recorded as sent, and that is on disk, before its request leaves.
package journal

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/gofrs/flock"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

// Version is the version of the format that this package writes, and the newest that it reads.
const Version = 1

// Header ties a journal to one piece of work.
type Header struct {
	Version  int    `json:"cosmosshellJournal"`
	Endpoint string `json:"endpoint"`
	Target   string `json:"target"`
	// Instance tells the target from another that has had its name.
	Instance string `json:"instance,omitempty"`
	// Plan is a digest of the input, and of the options that decide what is written.
	Plan    string `json:"plan"`
	Records int64  `json:"records"`
	// Seed makes generated ids the same in every run.
	Seed string `json:"seed"`
}

// Entry is one line of a journal. Records are numbered from 1, and the last word on each stands.
type Entry struct {
	// Sent records may have been applied.
	Sent []int64 `json:"sent,omitempty"`
	// Pins go with records in Sent.
	Pins map[int64]Pin `json:"pins,omitempty"`
	// Follows maps a record in Sent to an earlier one on the same item that failed.
	Follows map[int64]int64 `json:"follows,omitempty"`
	// Done records need nothing more.
	Done []int64 `json:"done,omitempty"`
	// Open records were certainly not applied.
	Open []int64 `json:"open,omitempty"`
	// Marks say how far a copy of each named container has come.
	Marks map[string]Mark `json:"marks,omitempty"`
}

func (e Entry) announces() bool {
	for _, mark := range e.Marks {
		if mark.Creating {
			return true
		}
	}
	return len(e.Sent) > 0
}

// Pin is what settles a write that must not be repeated.
type Pin struct {
	// ETag is the version of the item that the write was conditional on.
	ETag string `json:"etag"`
	// Result is a digest of the item as the write would leave it, if that is known.
	Result string `json:"result,omitempty"`
}

// Mark is a place in a query, before which every row has been written.
type Mark struct {
	Instance string `json:"instance,omitempty"` // of the container that is written
	Rows     int64  `json:"rows"`
	Token    string `json:"token,omitempty"`
	Finished bool   `json:"finished,omitempty"`
	// Creating means that the container is being made, and may lack its scripts yet.
	Creating bool `json:"creating,omitempty"`
}

// Journal is an open journal. Its methods are safe for concurrent use, and those of a nil Journal do nothing.
type Journal struct {
	// Seed is that of the run that began the journal.
	Seed string
	// Past is what earlier runs recorded.
	Past Past

	mu     sync.Mutex
	file   *os.File
	err    error
	unlock func()
}

// Open begins a journal for the work that want describes, or resumes the one that the file holds.
func Open(scope files.Scope, name string, want Header) (_ *Journal, err error) {
	j := &Journal{}
	if j.unlock, err = lock(scope, name); err != nil {
		return nil, err
	}
	if j.file, err = scope.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		err = j.load(want)
	}
	if err != nil {
		_ = j.Close()
		return nil, fmt.Errorf("the journal %s cannot be used: %w", name, err)
	}
	files.SyncFolder(scope, name)
	return j, nil
}

// lock keeps a second run from applying the same writes. It locks a file of its own, since on Windows a lock bars reading.
func lock(scope files.Scope, name string) (unlock func(), err error) {
	path, err := scope.Resolve(name)
	if err != nil {
		return nil, err
	}
	if path, err = scope.Resolve(path + ".lock"); err != nil {
		return nil, err
	}
	held := flock.New(path)
	if locked, err := held.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the journal %s: %w", name, err)
	} else if !locked {
		return nil, fmt.Errorf("another run is using the journal %s; wait for it to end", name)
	}
	return func() {
		_ = held.Close()
		if info, err := scope.Stat(path); err == nil && info.Size() == 0 {
			_ = scope.Remove(path)
		}
	}, nil
}

// maxLineBytes is far above any line that is written, and keeps a file of another kind from being read whole.
const maxLineBytes = 4 << 20

func (j *Journal) load(want Header) error {
	lines := bufio.NewReaderSize(j.file, maxLineBytes)
	line, err := lines.ReadSlice('\n')
	if len(line) == 0 && errors.Is(err, io.EOF) {
		want.Version, want.Seed = Version, rand.Text()
		j.Seed = want.Seed
		return errors.Join(j.append(want), j.file.Sync())
	}
	var have Header
	// A newer header may not fit, and still gives its version.
	if err != nil || json.Unmarshal(line, &have) != nil && have.Version <= Version || have.Version < 1 {
		return errors.New("it is a file of another kind; name a new one")
	}
	if err := have.covers(want); err != nil {
		return err
	}
	j.Seed, j.Past = have.Seed, newPast(have.Records)

	whole := int64(len(line))
	for number := 2; ; number++ {
		if line, err = lines.ReadSlice('\n'); errors.Is(err, io.EOF) {
			break // A crash can cut the last line short. Nothing was done on the strength of it.
		} else if err != nil {
			return err
		}
		var entry Entry
		if json.Unmarshal(line, &entry) != nil || !j.Past.add(entry) {
			return fmt.Errorf("line %d is damaged, so there is no telling what was written; check the container, and start a new journal", number)
		}
		whole += int64(len(line))
	}
	if _, err := j.file.Seek(whole, io.SeekStart); err != nil {
		return err
	}
	return j.file.Truncate(whole)
}

func (h Header) covers(want Header) error {
	switch {
	case h.Version > Version:
		return fmt.Errorf("it has version %d, and this cosmosshell reads up to %d; upgrade cosmosshell", h.Version, Version)
	case h.Endpoint != want.Endpoint || h.Target != want.Target:
		return fmt.Errorf("it belongs to %s on %s; go there, or name a new one", h.Target, h.Endpoint)
	case h.Instance != want.Instance:
		return fmt.Errorf("%s has been made anew since it was begun; name a new one", h.Target)
	case h.Plan != want.Plan || h.Records != want.Records:
		return errors.New("it was begun with other input or options; repeat those exactly, or name a new one")
	}
	return nil
}

// Mark returns how far earlier runs came with the copy of a container, and whether they began it.
func (j *Journal) Mark(container string) (mark Mark, begun bool) {
	if j != nil {
		mark, begun = j.Past.marks[container]
	}
	return mark, begun
}

// Record appends an entry. One that announces a change to the account is on disk when Record returns.
func (j *Journal) Record(entry Entry) error {
	if j == nil || len(entry.Sent)+len(entry.Done)+len(entry.Open)+len(entry.Marks) == 0 {
		return nil
	}
	err := j.append(entry)
	if err == nil && entry.announces() {
		err = j.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// append writes nothing after a failure, so that half a line is always the last.
func (j *Journal) append(line any) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err == nil {
		j.err = json.NewEncoder(j.file).Encode(line)
	}
	return j.err
}

// Close puts the rest of the journal on disk, and lets another run use it.
func (j *Journal) Close() error {
	if j == nil {
		return nil
	}
	defer j.unlock()
	return errors.Join(j.file.Sync(), j.file.Close())
}
