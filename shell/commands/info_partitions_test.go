package commands

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func TestCommonestKeysAreThoseOfAFullCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []map[string]int
		counts := map[int]int64{}
		for _, key := range rapid.SliceOfN(rapid.IntRange(0, 3*topKeys), 0, 200).Draw(t, "keys") {
			rows = append(rows, map[string]int{"k": key})
			counts[key]++
		}
		var want []tally
		for key, count := range counts {
			want = append(want, tally{Key: account.Key{fmt.Append(nil, key)}, Documents: count})
		}
		slices.SortFunc(want, largerFirst)
		got, err := commonestKeys(result.OfList("", rows).Rows.All, []string{"/k"})
		if err != nil || !slices.EqualFunc(got, want[:min(len(want), topKeys)], func(a, b tally) bool { return largerFirst(a, b) == 0 }) {
			t.Fatalf("got %v, %v; want the first of %v", got, err, want)
		}
	})
}

func TestAKeyIsCountedOnceHoweverItIsSpelled(t *testing.T) {
	var rows []json.RawMessage
	for _, row := range []string{`{"k":1}`, `{"k":1.0}`, `{"k":1e0}`, `{"k":"é"}`, `{"k":"\u00e9"}`, `{"k":"1"}`} {
		rows = append(rows, json.RawMessage(row))
	}
	got, err := commonestKeys(result.OfList("", rows).Rows.All, []string{"/k"})
	if err != nil || len(got) != 3 || got[0].Documents != 3 || got[1].Documents != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}
