// Package files decides which files a caller can reach, and writes them whole or not at all.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Scope is the set of files that a caller can reach. Its methods are those of package os.
type Scope interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	Rename(from, to string) error
	Remove(name string) error
	// Resolve returns the absolute path that name leads to, through any links.
	// The file itself need not exist.
	Resolve(name string) (string, error)
}

// Open opens a file for reading.
func Open(scope Scope, name string) (*os.File, error) { return scope.OpenFile(name, os.O_RDONLY, 0) }

// MaxTextBytes is the most that [ReadText] holds in memory.
const MaxTextBytes = 256 << 20

// ReadText returns a whole file, decoded by [Text].
func ReadText(scope Scope, name string) ([]byte, error) {
	file, err := Open(scope, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadWhole(file, name)
}

// ReadWhole is [ReadText] for a file that is open, such as standard input.
func ReadWhole(file *os.File, name string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is larger than %d MiB, the most that is read whole; check that it is the right file", name, MaxTextBytes>>20)
	if info, err := file.Stat(); err == nil && info.Size() > MaxTextBytes {
		return nil, tooLarge
	}
	// A pipe or a device has no size to check.
	text, err := io.ReadAll(io.LimitReader(Text(file), MaxTextBytes+1))
	if len(text) > MaxTextBytes {
		return nil, tooLarge
	}
	return text, err
}

// Exists reports whether there is a file of that name.
func Exists(scope Scope, name string) (bool, error) {
	_, err := scope.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Anywhere is the scope of the person at the prompt.
var Anywhere Scope = anywhere{}

type anywhere struct{}

func (anywhere) OpenFile(name string, flag int, perm fs.FileMode) (file *os.File, err error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	err = outwait(barsOpening, func() error {
		file, err = os.OpenFile(name, flag, perm)
		return err
	})
	return file, err
}

func (anywhere) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (anywhere) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (anywhere) Remove(name string) error                   { return os.Remove(name) }

func (anywhere) Rename(from, to string) error {
	return outwait(barsReplacing, func() error { return os.Rename(from, to) })
}

func (a anywhere) Resolve(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	resolved, err := realPath(path)
	if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return resolved, err
	}
	dir, err := a.Resolve(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	// Writing to a link that leads nowhere yet creates the file at its far end.
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return a.Resolve(target)
	}
	return filepath.Join(dir, filepath.Base(path)), nil
}
