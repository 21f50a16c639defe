//go:build !windows

package files

import "path/filepath"

func realPath(path string) (string, error) { return filepath.EvalSymlinks(path) }

// An open file stands in nobody's way here.
func barsOpening(error) bool   { return false }
func barsReplacing(error) bool { return false }
