package store

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

// FileName is the store's file in an account's folder.
const FileName = "account.db"

// durableSettings make a commit return only once the log has reached the disk itself, not just the drive's cache.
const durableSettings = `PRAGMA synchronous=FULL; PRAGMA fullfsync=1; PRAGMA wal_autocheckpoint=4000; PRAGMA journal_size_limit=67108864`

// Open opens the store in a folder, and creates both where they are missing.
// A folder that cannot be written opens for reading.
func Open(dir string, options Options) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	s := newStore(fileURI(path, "mode=rw"), path, options)
	if !exists(path) {
		if err := files.Locked(path, func() error { return create(path) }); err != nil {
			return nil, fmt.Errorf("cannot create a local account in %s: %w; choose a folder that you can write to", dir, err)
		}
	}
	if s.writer.conn, err = connectChecked(s.uri, writerSettings+";"+durableSettings); err == nil {
		return s, nil
	}
	if !errors.Is(err, sqlite3.READONLY) && !errors.Is(err, sqlite3.CANTOPEN) {
		return nil, s.explain(err)
	}

	// Without a log there is no writer to coordinate with, and no way to create the files that would do it.
	if s.uri = fileURI(path, "immutable=1&mode=ro"); exists(path + "-wal") {
		s.uri = fileURI(path, "mode=ro")
	}
	reader, err := connectChecked(s.uri, s.readerSettings())
	if err != nil {
		return nil, s.explain(err)
	}
	s.returnReader(reader)
	return s, nil
}

// create builds the file under another name, so that no process ever sees half of it. Another may have been first.
func create(path string) error {
	if exists(path) {
		return nil
	}
	if exists(path + "-wal") {
		return fmt.Errorf("%s is gone but its log %[1]s-wal is still there", FileName)
	}

	draft := path + ".new"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	c, err := connect(fileURI(draft, "mode=rw"), `PRAGMA journal_mode=MEMORY;`+durableSettings)
	if err != nil {
		return err
	}
	if err = c.db.EnableChecksums("main"); err == nil {
		err = c.db.Exec(schema + `; PRAGMA journal_mode=WAL`)
	}
	if err := errors.Join(err, c.close()); err != nil {
		return err
	}
	// SQLite syncs the folder with the first commit, which makes the new name durable too.
	return files.Anywhere.Rename(draft, path)
}

// fileURI also asks for the log files to be as private as the store.
func fileURI(path, options string) string {
	// Separators are escaped too, or SQLite would take the server of \\server\share for a host, and refuse it.
	escaped := strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	return "file:" + escaped + "?vfs=" + diskVFS() + "&" + options + "&modeof=" + escaped
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
