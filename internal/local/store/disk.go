package store

import (
	"errors"
	"sync"
	"syscall"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

// diskVFS returns the name under which SQLite knows [disk].
var diskVFS = sync.OnceValue(func() string {
	const name = "cosmosshell"
	vfs.Register(name, disk{vfs.Find("os").(vfs.VFSFilename)})
	return name
})

// disk is the operating system's files, with corrections to how go-sqlite3 v0.38 treats them.
type disk struct{ vfs.VFSFilename }

// FullPathname also takes a path that leads through a Windows junction.
func (disk) FullPathname(path string) (string, error) { return files.Anywhere.Resolve(path) }

// OpenFilename opens a log that cannot be written for reading, as SQLite's own file layer does.
func (d disk) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, opened, err := d.VFSFilename.OpenFilename(name, flags)
	if err != nil && flags&vfs.OPEN_WAL != 0 && exists(name.String()) {
		file, opened, err = d.VFSFilename.OpenFilename(name, flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE)|vfs.OPEN_READONLY)
	}
	if err != nil {
		return nil, flags, err
	}
	return diskFile{file}, opened, nil
}

// diskFile offers no memory mapping. With page checksums on, the offer
// makes a checkpoint panic once another connection has written.
type diskFile struct{ vfs.File }

func (f diskFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }

// HasMoved keeps SQLite, as it closes a deleted store, from removing the log of a new one in its place.
func (f diskFile) HasMoved() (bool, error) { return vfsutil.WrapHasMoved(f.File) }

// Sync fails for a file that has been deleted, so that no write to it is acknowledged.
func (f diskFile) Sync(flags vfs.SyncFlag) error {
	if moved, _ := f.HasMoved(); moved {
		return sqlite3.READONLY_DBMOVED
	}
	return f.File.Sync(flags)
}

// WriteAt reports a quota or a limit on file size as a full disk.
func (f diskFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	if errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return n, sqlite3.FULL
	}
	return n, err
}
