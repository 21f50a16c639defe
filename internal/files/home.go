package files

import (
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome replaces the ~ of a name such as ~/data with the home folder, where there is one.
func ExpandHome(name string) string {
	if !startsAtHome(name) {
		return name
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return name
	}
	return home + name[1:]
}

func startsAtHome(name string) bool {
	return name == "~" || strings.HasPrefix(filepath.ToSlash(name), "~/")
}
