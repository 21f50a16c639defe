package store

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"

	"github.com/ncruces/go-sqlite3"
)

// The ways in which a store fails. A failed transaction changes nothing.
var (
	ErrFull        = errors.New("the disk is full")
	ErrReadOnly    = errors.New("the local account cannot be written")
	ErrDamaged     = errors.New("the local account is damaged")
	ErrNewerFormat = errors.New("the local account was written by a newer cosmosshell")
	ErrBusy        = errors.New("another process is holding the local account")
	ErrClosed      = errors.New("the local account is closed")
)

// explain turns one of SQLite's errors into a cause and a next step.
func (s *Store) explain(err error) error {
	is := func(targets ...error) bool {
		for _, target := range targets {
			if errors.Is(err, target) {
				return true
			}
		}
		return false
	}
	switch {
	case err == nil, is(ErrClosed):
		return err
	case is(sqlite3.FULL, sqlite3.IOERR_SHMSIZE, syscall.ENOSPC):
		return fmt.Errorf("%w, so nothing was written to %s; free some space and try again", ErrFull, s.place)
	case is(sqlite3.READONLY_DBMOVED):
		return fmt.Errorf("%w: %s was deleted or moved while it was open; start cosmosshell again", ErrReadOnly, s.place)
	case is(sqlite3.READONLY):
		return fmt.Errorf("%w: %s or its folder is read-only; allow writing there, or use a copy of the folder", ErrReadOnly, s.place)
	case is(sqlite3.CORRUPT, sqlite3.NOTADB, sqlite3.IOERR_DATA, sqlite3.IOERR_SHORT_READ):
		return fmt.Errorf("%w: %s does not hold what was written to it; restore its folder from a backup, or move the folder away to start empty", ErrDamaged, s.place)
	case is(ErrNewerFormat):
		return fmt.Errorf("%w: %s; upgrade cosmosshell to open it", ErrNewerFormat, s.place)
	case is(sqlite3.IOERR_SHMMAP) && runtime.GOOS == "windows":
		return fmt.Errorf("cannot map the log of %s into memory; use Windows 10 version 1803, Server 2019 or later, or connect to memory", s.place)
	case is(sqlite3.BUSY):
		return fmt.Errorf("%w in %s; try again when it has finished", ErrBusy, s.place)
	default:
		return fmt.Errorf("cannot use the local account in %s: %w", s.place, err)
	}
}
