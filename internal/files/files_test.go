package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

func TestConfine(t *testing.T) {
	top := t.TempDir()
	root := filepath.Join(top, "root")
	for _, name := range []string{"outside", "root/plain", "root/sub/deep", "root/.env", "root/.git/config", "root/own/secrets"} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"to-plain": "plain", "to-outside": "../outside", "to-env": ".env", "to-own": "own", "to-new": ".new"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	scope, err := files.Confine(root, func(path string) bool { return filepath.Base(path) == "own" })
	if err != nil {
		t.Fatal(err)
	}
	defer scope.Close()

	for _, name := range []string{"plain", "./sub/deep", "sub/../plain", "to-plain", filepath.Join(root, "plain")} {
		if _, err := files.ReadText(scope, name); err != nil {
			t.Errorf("read %s: %v", name, err)
		}
		if err := files.Write(scope, name, []byte("new"), 0o600); err != nil {
			t.Errorf("write %s: %v", name, err)
		}
	}
	for _, name := range []string{
		"../outside", filepath.Join(top, "outside"), ".env", ".git/config", "sub/.new", "own/secrets", "own/new",
		"to-outside", "to-env", "to-own/secrets", "to-new", "",
	} {
		if text, err := files.ReadText(scope, name); err == nil {
			t.Errorf("read %q gave %s", name, text)
		}
		if err := files.Write(scope, name, nil, 0o600); err == nil {
			t.Errorf("wrote %q", name)
		}
	}
	if entries, err := scope.ReadDir("."); len(entries) != 3 {
		t.Errorf("listed %v, %v; want plain, sub and to-plain", entries, err)
	}
}

func TestADiscardedDraftLeavesItsTarget(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "target")
	if err := files.Write(files.Anywhere, path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	draft, err := files.NewDraft(files.Anywhere, path, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := draft.WriteString("half"); err != nil {
		t.Fatal(err)
	}
	draft.Discard()
	text, _ := files.ReadText(files.Anywhere, path)
	if entries, _ := os.ReadDir(dir); string(text) != "old" || len(entries) != 1 {
		t.Errorf("the target holds %q, among %v", text, entries)
	}
}

func TestReadTextHasALimit(t *testing.T) {
	name := filepath.Join(t.TempDir(), "large")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, files.MaxTextBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := files.ReadText(files.Anywhere, name); err == nil || !strings.Contains(err.Error(), "larger than 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestANewVersionKeepsThePermissions(t *testing.T) {
	name := filepath.Join(t.TempDir(), "shared")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Chmod(name, 0o666), files.Write(files.Anywhere, name, []byte("new"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(name); info.Mode().Perm() != 0o666 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
