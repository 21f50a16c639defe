package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Draft is a file being written beside its target, which stays as it is until Commit.
type Draft struct {
	*os.File
	scope  Scope
	target string
	temp   string // empty once settled, and for a device or a pipe, which is written directly
}

// NewDraft starts a new version of the named file. One that exists keeps its permissions.
// Defer Discard.
func NewDraft(scope Scope, name string, perm fs.FileMode) (*Draft, error) {
	existing, err := scope.Stat(name)
	switch {
	case err == nil && !IsRegular(existing):
		file, err := scope.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return &Draft{File: file}, nil
	case err == nil:
		perm = existing.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	target, err := scope.Resolve(name)
	if err != nil {
		return nil, err
	}
	temp := filepath.Join(filepath.Dir(target), "cosmosshell-"+rand.Text()[:10]+".partial")
	file, err := scope.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // The temporary name would only puzzle the reader.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, err)
	}
	if existing != nil {
		_ = file.Chmod(perm) // The umask may have narrowed them. Not every disk has permissions.
	}
	return &Draft{File: file, scope: scope, target: target, temp: temp}, nil
}

// Commit puts the draft in place of its target.
func (d *Draft) Commit() error {
	if d.temp == "" {
		return d.Close()
	}
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	if err := d.scope.Rename(d.temp, d.target); barsReplacing(err) {
		return fmt.Errorf("%s is open in a program or read-only, and was left as it is; close it there, or name another file", d.target)
	} else if err != nil {
		return err
	}
	d.temp = ""
	SyncFolder(d.scope, d.target)
	return nil
}

// SyncFolder makes a new file's name last through a power cut.
func SyncFolder(scope Scope, name string) {
	if dir, err := Open(scope, filepath.Dir(name)); err == nil {
		_ = dir.Sync() // Not every system can sync a folder.
		_ = dir.Close()
	}
}

// Discard removes the draft unless it was committed.
func (d *Draft) Discard() {
	_ = d.Close()
	if d.temp != "" {
		_ = d.scope.Remove(d.temp)
	}
}

// Write replaces the named file with data, whole or not at all.
func Write(scope Scope, name string, data []byte, perm fs.FileMode) error {
	draft, err := NewDraft(scope, name, perm)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	return draft.Commit()
}
