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

// outwait repeats an operation for a moment while busy says that the file is in use.
// On Windows, another shell that reads it is enough, or a virus scanner.
func outwait(busy func(error) bool, operation func() error) error {
	const pause, attempts = 10 * time.Millisecond, 200
	err := operation()
	for tried := 1; busy(err) && tried < attempts; tried++ {
		time.Sleep(pause)
		err = operation()
	}
	return err
}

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
