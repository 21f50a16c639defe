package files_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/sys/windows"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shortName returns the 8.3 name of a file, or its own on a disk that keeps none.
func shortName(t *testing.T, path string) string {
	short := make([]uint16, windows.MAX_LONG_PATH)
	_, err := windows.GetShortPathName(windows.StringToUTF16Ptr(path), &short[0], uint32(len(short)))
	check(t, err)
	return filepath.Base(windows.UTF16ToString(short))
}

func TestOtherSpellingsAreConfinedToo(t *testing.T) {
	for name, reach := range map[string]func(t *testing.T, dir string) string{
		"directly": func(_ *testing.T, dir string) string { return dir },
		"through a junction": func(t *testing.T, dir string) string {
			junction := filepath.Join(t.TempDir(), "junction")
			output, _ := exec.Command("cmd", "/c", "mklink", "/J", junction, filepath.Dir(dir)).CombinedOutput()
			if _, err := os.Readlink(junction); err != nil {
				t.Skipf("needs junctions: %v %s", err, output)
			}
			return filepath.Join(junction, filepath.Base(dir))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range []string{"plain", ".environment", "secrets.json"} {
				check(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
			}
			root := reach(t, dir)
			scope, err := files.Confine(root, func(path string) bool { return filepath.Base(path) == "secrets.json" })
			check(t, err)
			defer scope.Close()

			for _, name := range []string{"PLAIN", `.\plain`, filepath.Join(root, "plain"), strings.ToUpper(filepath.Join(root, "plain"))} {
				check(t, files.Write(scope, name, []byte("new"), 0o600))
			}
			for _, name := range []string{
				shortName(t, filepath.Join(dir, ".environment")), shortName(t, filepath.Join(dir, "secrets.json")),
				"SECRETS.JSON", "secrets.json.", "secrets.json ", "secrets.json::$DATA", "plain:stream",
				`sub\..\.environment`, `\plain`, "C:plain", "NUL", "CON",
			} {
				if text, err := files.ReadText(scope, name); err == nil {
					t.Errorf("read %q gave %s", name, text)
				}
				if err := files.Write(scope, name, nil, 0o600); err == nil {
					t.Errorf("wrote %q", name)
				}
			}
		})
	}
}

func TestWriteWaitsForAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "target")
		check(t, os.WriteFile(path, []byte("old"), 0o600))
		reader, err := os.Open(path)
		check(t, err)
		if err := files.Write(files.Anywhere, path, []byte("new"), 0o600); err == nil || !strings.Contains(err.Error(), "is open in a program") {
			t.Errorf("while it stayed open: %v", err)
		}
		if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
			t.Errorf("left %v", entries)
		}

		written := make(chan error, 1)
		go func() { written <- files.Write(files.Anywhere, path, []byte("new"), 0o600) }()
		synctest.Wait()
		check(t, reader.Close())
		check(t, <-written)
	})
}

func TestAPathThatLostItsBackslashesIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	name := filepath.VolumeName(os.TempDir()) + "My Dataorders.json"
	_, readErr := files.ReadText(files.Anywhere, name)
	for _, err := range []error{readErr, files.Write(files.Anywhere, name, nil, 0o600)} {
		if err == nil || !strings.Contains(err.Error(), "single quotes") {
			t.Errorf("got %v", err)
		}
	}
}
