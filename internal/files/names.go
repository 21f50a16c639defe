package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckName refuses what is left of a Windows path once double quotes have taken its backslashes for escapes.
// Windows would accept C:Datax.json, as a file in that drive's working folder.
func CheckName(name string) error {
	if drive := filepath.VolumeName(name); len(drive) == len("C:") && name != drive && !filepath.IsAbs(name) {
		return fmt.Errorf("%q has no backslash after its drive; put a path in single quotes, because double quotes drop backslashes", name)
	}
	return nil
}

// Same reports whether two resolved paths are one file, or would be on a disk that ignores letter case.
func Same(a, b string) bool {
	if strings.EqualFold(a, b) {
		return true
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// IsRegular reports whether a file is no folder, device or pipe.
// Unlike [fs.FileMode.IsRegular], it counts a Windows file that a filter such as OneDrive manages.
func IsRegular(info fs.FileInfo) bool { return (info.Mode() &^ fs.ModeIrregular).IsRegular() }
