package suggest_test

import (
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/suggest"
)

func TestNearest(t *testing.T) {
	names := []string{"cd", "ls", "FROM", "query", "export", "import"}
	for typed, want := range map[string]string{
		"sl": "ls", "form": "FROM", "QEURY": "query", "qery": "query", "emport": "export", "inport": "import", "exprot": "export",
		"": "", "c": "", "frog!!!": "", "fish": "", "room": "",
	} {
		if got := suggest.Nearest(typed, names); got != want {
			t.Errorf("%q suggests %q, want %q", typed, got, want)
		}
	}
}
