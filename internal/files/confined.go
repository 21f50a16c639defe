package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Confine returns the scope of one folder, less its dot-files and whatever private
// reports, which is asked about the absolute path of each file and of the folders above it.
// With an empty dir, no file can be reached.
func Confine(dir string, private func(path string) bool) (Confined, error) {
	if dir == "" {
		return Confined{}, nil
	}
	given, err := filepath.Abs(dir)
	if err != nil {
		return Confined{}, err
	}
	resolved, err := Anywhere.Resolve(dir)
	if err != nil {
		return Confined{}, err
	}
	root, err := os.OpenRoot(resolved)
	return Confined{root: root, given: given, private: private}, err
}

// Confined is the [Scope] of one folder.
type Confined struct {
	root    *os.Root
	given   string // the root as the user spelled it, links and all
	private func(path string) bool
	sub     string // the part of the root that can be reached
}

// Close lets go of the folder, which Windows cannot move or delete until then.
func (c Confined) Close() error {
	if c.root == nil {
		return nil
	}
	return c.root.Close()
}

// Sub returns the scope of a folder within c, which is made when it is first used.
func (c Confined) Sub(folder string) Confined {
	c.sub = filepath.Join(c.sub, folder)
	return c
}

// admit returns name relative to the root, with links resolved so that none leads to a forbidden file.
func (c Confined) admit(name string) (string, error) {
	if c.root == nil {
		return "", errors.New("MCP callers have no access to files; the user can allow one folder with --mcp-root")
	}
	refusal := fmt.Errorf("%q is out of reach; use a file within the MCP root folder that is not a dot-file or one of cosmosshell's own", name)
	base := filepath.Join(c.root.Name(), c.sub)
	if filepath.IsAbs(name) {
		relative, ok := within(base, name)
		if !ok {
			relative, _ = within(filepath.Join(c.given, c.sub), name)
		}
		name = relative
	}
	if !isPlain(name) {
		return "", refusal
	}
	path, err := Anywhere.Resolve(filepath.Join(base, name))
	if err != nil {
		return "", refusal
	}
	relative, ok := within(base, path)
	if !ok {
		return "", refusal
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if c.private(path) {
			return "", refusal
		}
	}
	if c.sub != "" {
		err = c.root.MkdirAll(c.sub, 0o700)
	}
	return filepath.Join(c.sub, relative), err
}

func within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && isPlain(relative)
}

// isPlain reports whether a relative path stays inside its folder and names no dot-file.
func isPlain(path string) bool {
	return filepath.IsLocal(path) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(filepath.Clean(path)), "/"),
		func(name string) bool { return name != "." && strings.HasPrefix(name, ".") })
}

// Resolve implements [Scope].
func (c Confined) Resolve(name string) (string, error) {
	relative, err := c.admit(name)
	if err != nil {
		return "", err
	}
	return filepath.Join(c.root.Name(), relative), nil
}

// OpenFile implements [Scope].
func (c Confined) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	relative, err := c.admit(name)
	if err != nil {
		return nil, err
	}
	// Opening a pipe or a device could block for ever while the call holds the shell.
	if info, err := c.root.Stat(relative); err == nil && !IsRegular(info) && !info.IsDir() {
		return nil, fmt.Errorf("%q is not a regular file", name)
	}
	return c.root.OpenFile(relative, flag, perm)
}

// Stat implements [Scope].
func (c Confined) Stat(name string) (fs.FileInfo, error) {
	relative, err := c.admit(name)
	if err != nil {
		return nil, err
	}
	return c.root.Stat(relative)
}

// ReadDir implements [Scope], and leaves out what cannot be reached.
func (c Confined) ReadDir(name string) ([]fs.DirEntry, error) {
	relative, err := c.admit(name)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(c.root.FS(), filepath.ToSlash(relative))
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		_, err := c.admit(filepath.Join(c.root.Name(), relative, entry.Name()))
		return err != nil
	}), err
}

// Rename implements [Scope].
func (c Confined) Rename(from, to string) error {
	source, err := c.admit(from)
	if err != nil {
		return err
	}
	target, err := c.admit(to)
	if err != nil {
		return err
	}
	return outwait(barsReplacing, func() error { return c.root.Rename(source, target) })
}

// Remove implements [Scope].
func (c Confined) Remove(name string) error {
	relative, err := c.admit(name)
	if err != nil {
		return err
	}
	return c.root.Remove(relative)
}
