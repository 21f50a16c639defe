package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/transfer/journal"
)

var header = journal.Header{Endpoint: "local", Target: "/d/c", Instance: "rid", Plan: "plan", Records: 6}

func fixture(t testing.TB) string {
	text, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func saved(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "journal")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestVersion1WithATornEnd(t *testing.T) {
	name := saved(t, fixture(t)+`{"done":[2,5`)
	j, err := journal.Open(files.Anywhere, name, header)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []journal.State{journal.Done, journal.Sent, journal.Unapplied, journal.Unapplied, journal.Sent, journal.Unapplied} {
		if state, _ := j.Past.State(int64(i + 1)); state != want {
			t.Errorf("record %d has state %d, want %d", i+1, state, want)
		}
	}
	_, pin := j.Past.State(2)
	mark, _ := j.Mark("c")
	if pin != (journal.Pin{ETag: `"e"`, Result: "00ff"}) || mark.Token != "t" || j.Seed != "SEED" || !j.Past.Overtaken(3) || j.Past.Overtaken(4) {
		t.Errorf("read %+v", j.Past)
	}
	if _, err := journal.Open(files.Anywhere, name, header); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second run got %v", err)
	}
	if err := j.Record(journal.Entry{Done: []int64{2}}); err != nil || j.Close() != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(name); string(text) != fixture(t)+`{"done":[2]}`+"\n" {
		t.Errorf("the journal holds\n%s", text)
	}
}

func TestRefusalsLeaveTheFileAlone(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`Journal":1`, `Journal":2`, "upgrade"},
		{`Journal":1,"endpoint":"local"`, `Journal":2,"endpoint":{}`, "upgrade"},
		{`"cosmosshellJournal"`, `"id"`, "another kind"},
		{`"/d/c"`, `"/d/other"`, "belongs to /d/other"},
		{`"rid","plan"`, `"older","plan"`, "made anew"},
		{`:"plan"`, `:"other"`, "other input"},
		{`"done":[1]`, `"done":[7]`, "line 3 is damaged"},
		{`"done":[1]`, `"done`, "line 3 is damaged"},
	} {
		text := strings.Replace(fixture(t), c.old, c.new, 1)
		name := saved(t, text)
		_, err := journal.Open(files.Anywhere, name, header)
		if after, _ := os.ReadFile(name); err == nil || !strings.Contains(err.Error(), c.want) || string(after) != text {
			t.Errorf("with %s: %v, want %s", c.new, err, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, text string) {
		j, err := journal.Open(files.Anywhere, saved(t, text), header)
		if err != nil {
			return
		}
		defer j.Close()
		for record := int64(1); record <= header.Records; record++ {
			j.Past.Overtaken(record)
		}
		if j.Past.Done() > header.Records {
			t.Fatal("more records are done than there are")
		}
	})
}
