package files

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockPatience keeps a shell that was suspended while it held a lock from stopping the others for ever.
const lockPatience = 10 * time.Second

// Locked runs change while no other process changes the file at path. It makes the file's folder, for its owner alone.
// The lock is a file of its own, because [Write] replaces the one at path.
func Locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Millisecond); ctx.Err() != nil && err != nil {
		return fmt.Errorf("another shell holds %s; resume or end that shell", lock.Path())
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
