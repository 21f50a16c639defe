package shell_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func TestLargeRowsAreNotKept(t *testing.T) {
	row := rawjson.Quote(strings.Repeat("x", 1<<20-2))
	rows := shell.Command{Name: "rows", Args: []shell.Param{{Name: "count", Kind: shell.Int}}, Run: func(_ context.Context, c *shell.Call) (result.Result, error) {
		return result.Result{Rows: &result.Rows{Type: "item", All: func(yield func(json.RawMessage, error) bool) {
			for range c.Int("count") {
				if !yield(row, nil) {
					return
				}
			}
		}, Encode: func(_ io.Writer, rows iter.Seq2[json.RawMessage, error]) error {
			rows(func(json.RawMessage, error) bool { return true })
			return nil
		}}}, nil
	}}
	sh := shell.New(shell.Options{Commands: []shell.Command{rows}, Accounts: noAccounts{}})
	for line, says := range map[string]string{"rows 64; $a = $_": "<nil>", "rows 65; $a = $_": "over 64 MiB", "$a = (rows 1000000)": "over 512 MiB"} {
		err := sh.Run(t.Context(), &shell.Console{Out: io.Discard, Err: io.Discard}, shell.Source{Text: line, Typed: true})
		if !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestALongErrorIsCut(t *testing.T) {
	s := newScripting()
	if err := s.run(t.Context(), shell.Source{Text: "$a = {}; $a[" + strings.Repeat("x", 1<<20) + "]"}); err == nil || s.errs.Len() > 17<<10 {
		t.Errorf("the error took %d bytes", s.errs.Len())
	}
}

func TestAnErrorListsFewNames(t *testing.T) {
	var object strings.Builder
	for i := range 32 {
		fmt.Fprintf(&object, "p%d: 1, ", i)
	}
	if err := newScripting().run(t.Context(), shell.Source{Text: "$a = {" + object.String() + "}; $a.none"}); !strings.Contains(fmt.Sprint(err), "p29 and 2 more") {
		t.Errorf("got %v", err)
	}
}
