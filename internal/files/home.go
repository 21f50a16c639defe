package files

import (
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome replaces the ~ of a name such as ~/data with the home folder, where there is one.
func ExpandHome(name string) string {
	if !StartsAtHome(name) {
		return name
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return name
	}
	return home + name[1:]
}

// StartsAtHome reports whether [ExpandHome] would read a name as being in the home folder.
func StartsAtHome(name string) bool {
	return name == "~" || strings.HasPrefix(filepath.ToSlash(name), "~/")
}
