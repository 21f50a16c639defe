package files_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

func TestTheWaitForALockEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path, began := filepath.Join(t.TempDir(), "file"), time.Now()
		err := files.Locked(path, func() error { return files.Locked(path, func() error { return nil }) })
		if err == nil || !strings.Contains(err.Error(), "another shell holds") || time.Since(began) != 10*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
