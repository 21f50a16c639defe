// Package history keeps the lines that were run, in one owner-only file that several shells share.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

const (
	// MaxEntries is how many entries are kept.
	MaxEntries = 10_000
	// MaxLongBytes is the room that long entries share. They give way to each other, oldest
	// first, so that a few pasted documents cannot push out everything else.
	MaxLongBytes = 16 << 20
	longEntry    = 2 << 10
)

// History is the history file. Its methods are safe for concurrent use, also by several processes.
type History struct {
	path    string
	conceal func(string) (string, error)

	mu      sync.Mutex
	entries []string
	// entries reflects the file that has this header, up to this offset.
	header header
	offset int64
}

// Open returns the history in a config folder. It reads nothing until it is used.
// Every entry passes through conceal, which swaps account keys for references.
func Open(folder string, conceal func(string) (string, error)) *History {
	return &History{path: filepath.Join(folder, "history"), conceal: conceal}
}

// Add appends an entry, which may have several lines. One that cannot be written
// is still among this process's entries.
func (h *History) Add(entry string) error {
	if strings.TrimSpace(entry) == "" {
		return nil
	}
	entry, err := h.conceal(entry)
	switch {
	case err != nil:
		return fmt.Errorf("the line is left out of the history, as its key cannot be put away: %w", err)
	case len(entry) > MaxLongBytes:
		return fmt.Errorf("the line is left out of the history, as it is over %d MiB; keep text of that size in a file", MaxLongBytes>>20)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := files.Locked(h.path, func() error { return h.append(entry) }); err != nil {
		h.entries = newest(append(h.entries, entry))
		return fmt.Errorf("cannot save the history: %w", err)
	}
	return nil
}

// Entries returns every shell's entries, oldest first. With an error, it returns those that it knows.
func (h *History) Entries() ([]string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	err := files.Locked(h.path, h.catchUp)
	if err != nil {
		err = fmt.Errorf("cannot read the history: %w", err)
	}
	return slices.Clone(h.entries), err
}

// Clear removes every entry.
func (h *History) Clear() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.entries = nil
	return files.Locked(h.path, func() error {
		if err := os.Remove(h.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// newest returns the entries that are within the limits. It reuses their slice.
func newest(entries []string) []string {
	first, room := len(entries), MaxLongBytes
	for _, entry := range slices.Backward(entries) {
		if len(entries)-first == MaxEntries {
			break
		}
		if len(entry) > longEntry {
			if room -= len(entry); room < 0 {
				continue
			}
		}
		first--
		entries[first] = entry
	}
	clear(entries[:first])
	return entries[first:]
}
