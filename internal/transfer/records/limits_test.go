package records_test

import (
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
)

func TestTheSearchForAHeaderEnds(t *testing.T) {
	const table, item = "id,n\na,1\n", `{"id":"a","n":"1"}`
	for _, c := range []struct {
		titles string
		found  bool
	}{
		{strings.Repeat("Title\n", 48), true},
		{strings.Repeat("Title\n", 50), false},
		{strings.Repeat("x", 255<<10) + "\n", true},
		{strings.Repeat("x", 256<<10) + "\n", false},
	} {
		got := read(c.titles+table, records.Options{Name: "x.csv", ID: "id"})
		if (got == item) != c.found {
			t.Errorf("after %d bytes of titles, got %.200s", len(c.titles), got)
		}
	}
}
