package local_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
)

// snapshot returns a digest of each file in a folder.
func snapshot(t *testing.T, dir string) map[string][32]byte {
	t.Helper()
	entries, err := os.ReadDir(dir)
	digests := map[string][32]byte{}
	for _, entry := range entries {
		data, readErr := os.ReadFile(filepath.Join(dir, entry.Name()))
		digests[entry.Name()], err = sha256.Sum256(data), errors.Join(err, readErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return digests
}

// upgrade does the least that a later version would.
func upgrade(file string) error { return execute(file, `UPDATE header SET format = format + 1`) }

func TestUnusableFilesAreLeftAlone(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(file string) error {
			data, err := os.ReadFile(file)
			return errors.Join(err, os.WriteFile(file, change(data), 0o600))
		}
	}
	for name, test := range map[string]struct {
		spoil func(file string) error
		want  error
	}{
		"empty":             {rewrite(func([]byte) []byte { return nil }), store.ErrDamaged},
		"text":              {rewrite(func([]byte) []byte { return bytes.Repeat([]byte("no store\n"), 999) }), store.ErrDamaged},
		"cut short":         {rewrite(func(data []byte) []byte { return data[:len(data)/2] }), store.ErrDamaged},
		"another program's": {func(file string) error { return execute(file, `PRAGMA application_id=1`) }, store.ErrDamaged},
		"newer":             {upgrade, store.ErrNewerFormat},
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := copyFixture(t)
			if err := test.spoil(file); err != nil {
				t.Fatal(err)
			}
			before := snapshot(t, dir)
			if _, err := local.Open(dir, local.Options{}); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
			equal(t, snapshot(t, dir), before)
		})
	}

	t.Run("one changed byte", func(t *testing.T) {
		dir, file := copyFixture(t)
		if err := rewrite(func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("-1.5"), []byte("-7.5")) })(file); err != nil {
			t.Fatal(err)
		}
		before := snapshot(t, dir)
		account, c := openDir(t, dir, local.Options{})
		c.read("p", "b").want(500, "damaged")
		c.page("SELECT * FROM c").want(500, "damaged")
		c.upsert(`{"id":"b","pk":"p"}`).want(500, "damaged")
		account.Close()
		equal(t, snapshot(t, dir), before)
	})
}

func TestAnUpgradeStopsAProcessThatIsRunning(t *testing.T) {
	dir, file := copyFixture(t)
	_, c := openDir(t, dir, local.Options{})
	c.read("p", "a").want(200)
	if err := upgrade(file); err != nil {
		t.Fatal(err)
	}
	c.read("p", "a").want(500, "newer cosmosshell")
	c.create(`{"id":"z","pk":"z"}`).want(500, "newer cosmosshell")
}

func TestAWriteDropsTheIndexesOfAnotherVersion(t *testing.T) {
	dir := t.TempDir()
	_, old := openDir(t, dir, local.Options{Partitions: 1, IndexFrom: 1, Version: "1"})
	old.setUp(`"computedProperties":[{"name":"m","query":"SELECT VALUE -c.n FROM c"}]`)
	old.load(3, numbered)
	const sorted, filtered = "SELECT VALUE c.n FROM c ORDER BY c.m", "SELECT VALUE c.n FROM c WHERE c.n >= 2"
	old.query(sorted, inRange("0")...)
	old.query(filtered)
	// One version computes other keys, and a later one lays an index out in its own way.
	if err := execute(filepath.Join(dir, store.FileName), `
		DELETE FROM entries WHERE substr(key, 1, 4) IN (SELECT unhex(printf('%08x', id)) FROM resources WHERE kind = 'index');
		UPDATE resources SET name = replace(name, '}]}', '}],"layout":2}') WHERE kind = 'index'`); err != nil {
		t.Fatal(err)
	}

	_, c := openDir(t, dir, local.Options{IndexFrom: 1 << 60, Version: "2"})
	equal(t, []any{c.query(sorted, inRange("0")...), c.query(filtered)}, "[[2 1 0] [2]]")
	c.create(numbered(3)).want(201)
	equal(t, []any{old.query(sorted, inRange("0")...), old.query(filtered)}, "[[3 2 1 0] [2 3]]")
}

func TestWritesFinishAnInterruptedDeletion(t *testing.T) {
	dir, file := copyFixture(t)
	deleted := func(row string) bool { return strings.Contains(row, "  -1 ") } // It has no kind, and that parent.
	equal(t, slices.ContainsFunc(dump(t, file), deleted), true)
	account, c := openDir(t, dir, local.Options{})
	for i := range 64 {
		c.do("POST", "dbs/shared/colls/v2/docs", fmt.Sprintf(`{"id":"%d","pk":"p"}`, i), key("p")...).want(201)
	}
	account.Close()
	equal(t, slices.ContainsFunc(dump(t, file), deleted), false)
}
