// Package notebook keeps small, versioned JSON records about accounts in the config folder.
package notebook

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// unsaved is the endpoint of the account that lasts only as long as the process, as its records do.
const unsaved = "memory"

// Book holds records of one type, by an account's endpoint and a key.
type Book[T any] struct {
	dir     string
	version int

	mu      sync.Mutex
	unsaved map[string][]byte
}

type page[T any] struct {
	Version int `json:"version"`
	Record  T   `json:"record"`
}

// Open returns the book in dir, which is made when it is first written to.
func Open[T any](dir string, version int) *Book[T] {
	return &Book[T]{dir: dir, version: version, unsaved: map[string][]byte{}}
}

// Read returns a record, or the zero value where there is none.
func (b *Book[T]) Read(endpoint, key string) (T, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.read(endpoint, b.path(endpoint, key))
}

// All returns every record of an account.
func (b *Book[T]) All(endpoint string) ([]T, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	paths := slices.Sorted(maps.Keys(b.unsaved))
	if endpoint != unsaved {
		dir := filepath.Dir(b.path(endpoint, ""))
		names, err := fs.Glob(os.DirFS(dir), "*.json")
		if err != nil {
			return nil, err
		}
		paths = nil
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	records := make([]T, len(paths))
	for i, path := range paths {
		var err error
		if records[i], err = b.read(endpoint, path); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Update saves a record if change reports that it changed. Other processes wait meanwhile.
func (b *Book[T]) Update(endpoint, key string, change func(*T) bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	path := b.path(endpoint, key)
	update := func() error {
		record, err := b.read(endpoint, path)
		if err != nil || !change(&record) {
			return err
		}
		text := rawjson.From(page[T]{b.version, record})
		if endpoint == unsaved {
			b.unsaved[path] = text
			return nil
		}
		return files.Write(files.Anywhere, path, text, 0o600)
	}
	if endpoint == unsaved {
		return update()
	}
	return files.Locked(filepath.Join(filepath.Dir(path), "book"), update)
}

// path hashes the names, which can hold anything.
func (b *Book[T]) path(endpoint, key string) string {
	name := func(text string) string {
		digest := sha256.Sum256([]byte(text))
		return hex.EncodeToString(digest[:12])
	}
	return filepath.Join(b.dir, name(endpoint), name(key)+".json")
}

func (b *Book[T]) read(endpoint, path string) (record T, err error) {
	text := b.unsaved[path]
	if endpoint != unsaved {
		text, err = files.ReadText(files.Anywhere, path)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && text == nil {
		return record, nil
	} else if err != nil {
		return record, err
	}
	var stored page[json.RawMessage]
	if err = json.Unmarshal(text, &stored); err == nil && stored.Version > b.version {
		return record, fmt.Errorf("%s has format version %d, and this cosmosshell reads %d; install a newer one", path, stored.Version, b.version)
	}
	if err != nil || json.Unmarshal(stored.Record, &record) != nil {
		return record, fmt.Errorf("%s is damaged; restore it or delete it", path)
	}
	return record, nil
}
