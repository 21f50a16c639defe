package files

import (
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// realPath asks the system, because [filepath.EvalSymlinks] neither follows a junction nor expands the short names beyond one.
func realPath(path string) (string, error) {
	final, err := finalPath(path)
	if err != nil {
		return filepath.EvalSymlinks(path) // Devices and some drivers have no answer.
	}
	if share, remote := strings.CutPrefix(final, `\\?\UNC\`); remote {
		return `\\` + share, nil
	}
	return strings.TrimPrefix(final, `\\?\`), nil
}

func finalPath(path string) (string, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return "", err
	}
	// A handle without access rights is in nobody's way, and the flag lets it be a folder's.
	handle, err := windows.CreateFile(name, 0, 0, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	final := make([]uint16, windows.MAX_LONG_PATH)
	_, err = windows.GetFinalPathNameByHandle(handle, &final[0], uint32(len(final)), 0)
	return windows.UTF16ToString(final), err
}

// barsOpening reports whether an error may come from another handle on the file.
func barsOpening(err error) bool { return errors.Is(err, windows.ERROR_SHARING_VIOLATION) }

// barsReplacing is [barsOpening] for a rename, which any reader of the target prevents.
func barsReplacing(err error) bool {
	return barsOpening(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
