package store

import (
	"path/filepath"
	"runtime"
	"testing"
)

func TestAnyFolderHoldsAStore(t *testing.T) {
	dirs := []string{filepath.Join(t.TempDir(), "a b+c%20&d=é#")}
	if runtime.GOOS == "windows" {
		dirs = append(dirs, `\\?\`+t.TempDir()) // It begins as a network share does.
	}
	for _, dir := range dirs {
		if s := open(t, dir); !s.Writable() || !exists(filepath.Join(dir, FileName+"-wal")) {
			t.Errorf("no store is being written in %s", dir)
		}
	}
}
