package value

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

func TestLongTextIsQuotedAsShortTextIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "€", "😀", `"`, "\x00", "\x80", "\xf0"}), 1, 7).Draw(t, "piece"), "")
		text := strings.Repeat(piece, rapid.IntRange(0, 30_000).Draw(t, "count"))
		var array ArrayBuilder
		if err := array.Add(OfText(text)); err != nil {
			t.Fatal(err)
		}
		if got, err := array.Value(); err != nil || got.String() != "["+string(rawjson.Quote(text))+"]" {
			t.Fatalf("the array differs, with error %v", err)
		}
	})
}
