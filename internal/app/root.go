package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/shell"
)

// toolRoot returns the folder that MCP callers can use, or "" for none.
func (a *App) toolRoot(policy *policy) string {
	if a.options.MCPRoot != "" || a.options.MCP != HTTP || policy.allowlists != nil {
		return a.options.MCPRoot
	}
	dir, err := os.Getwd()
	home, _ := os.UserHomeDir() // Without one, no folder is the home folder.
	if err != nil || dir == filepath.Dir(dir) {
		return ""
	}
	for ; home != filepath.Dir(home); home = filepath.Dir(home) {
		if files.Same(dir, home) {
			return ""
		}
	}
	return dir
}

// filesOf gives each caller its part of the root. Under a scope, one caller's export must not be another's to read.
func (p *policy) filesOf(root files.Confined) func(shell.Caller) files.Scope {
	return func(caller shell.Caller) files.Scope {
		if !p.scoped || caller.Name == "" {
			return root
		}
		return root.Sub(folderFor(caller.Name))
	}
}

// folderFor escapes a name so that no two share a folder, even where letter case does not count.
func folderFor(name string) string {
	var folder []byte
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			folder = append(folder, c)
		} else {
			folder = fmt.Appendf(folder, "%%%02x", c)
		}
	}
	return string(folder)
}

// confine returns root, less our own config, secrets, logs and stores.
func (a *App) confine(root string) (none files.Confined, _ error) {
	var own []string
	for _, path := range []string{a.options.ConfigDir, a.options.ConfigFile, a.options.ConfigFile + ".lock", a.section.Audit, a.options.Telemetry.LogPath} {
		if path != "" && root != "" {
			resolved, err := files.Anywhere.Resolve(path)
			if err != nil {
				return none, err
			}
			own = append(own, resolved)
		}
	}
	scope, err := files.Confine(root, func(path string) bool {
		// The prefix covers the store's journal files, and a store that this process has not opened.
		private := strings.HasPrefix(strings.ToLower(filepath.Base(path)), store.FileName)
		for _, ours := range own {
			private = private || files.Same(path, ours)
		}
		return private
	})
	if err != nil {
		return none, fmt.Errorf("the MCP root must be a folder that exists: %w", err)
	}
	return scope, nil
}
