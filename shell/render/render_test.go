package render_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/render/theme"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

var formats = []render.Format{render.User, render.JSON, render.Table, render.CSV, render.TOON}

func rows(array string) result.Result { return result.OfList("item", render.RowsOf([]byte(array))) }

func text(t rapid.TB, r result.Result, options render.Options) string {
	got, err := render.Text(r, options)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestFormats(t *testing.T) {
	const items = `[{"id":"日本","n":1.50},{"id":"=a\"","n":-20,"x":[1, {}]}]`
	for _, test := range []struct {
		options render.Options
		input   result.Result
		want    string
	}{
		{render.Options{Format: render.Table}, rows(items), "id       n  x\n----  ----  ------\n日本  1.50\n=a\"    -20  [1,{}]"},
		{render.Options{Format: render.CSV, Separator: ",x"}, rows(items), `"id","n","x"` + "\n" + `"日本","1.50",""` + "\n" + `"'=a""","-20","[1,{}]"`},
		{render.Options{Format: render.CSV}, result.Of(map[string]any{"a": true, "b": nil}), "\"a\";\"b\"\n\"true\";\"\""},
		{render.Options{Format: render.TOON}, rows(`[{"a":1},{"a":2}]`), "type: item\nvalues[2]{a}:\n  1\n  2"},
		{render.Options{Format: render.JSON}, rows(`[]`), "{\n  \"type\": \"item\",\n  \"values\": []\n}"},
		{render.Options{Format: render.CSV}, rows(`[{},{"a":1},{"b":2}]`), `"a";"b"` + "\n" + `"";""` + "\n" + `"1";""` + "\n" + `"";"2"`},
		{render.Options{Width: 40}, rows(`[{},{}]`), "{}\n{}"},
		{render.Options{}, rows(`["a",1]`), "a\n1"},
		{render.Options{}, result.Of(1).Saying("one"), "one"},
		{render.Options{Format: render.JSON}, result.Of(1).Saying("one"), "1"},
		{render.Options{Width: 9}, rows(`[{"id":"one wide item"}]`), "{\n  \"id\": \"one wide item\"\n}"},
		{render.Options{Theme: theme.Default()}, result.Of(7), "\x1b[92m7\x1b[0m"},
		{
			render.Options{Width: 40}, rows(`[{"id":"a","_rid":"r","note":"` + strings.Repeat("長", 30) + `"},{"id":"b"}]`),
			"id  note\n──  " + strings.Repeat("─", 36) + "\na   " + strings.Repeat("長", 17) + "…\nb\n" +
				"1 column hidden (_rid), long values cut\nat …; for everything, add | jq .",
		},
	} {
		if got := text(t, test.input, test.options); got != test.want {
			t.Errorf("%+v: got\n%s\nwant\n%s", test.options, got, test.want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 items", 1: "1 item", 1000: "1,000 items", 1234567: "1,234,567 items", -123: "-123 items", -1234: "-1,234 items"} {
		if got := render.Count(n, "item"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJSONMatchesTheStandardLayout(t *testing.T) {
	list := rows(`[{"a":[],"b":{"c":[1,{"d":"\\\",:{"}]}},null]`)
	list.Rows.Trailer = func() rawjson.Object { return rawjson.Object{{Name: "limitReached", Value: []byte("false")}} }
	whole, _ := list.Collect()
	var want bytes.Buffer
	if err := json.Indent(&want, whole.JSON, "", "  "); err != nil {
		t.Fatal(err)
	}
	if got := text(t, list, render.Options{Format: render.JSON}); got != want.String() {
		t.Errorf("got\n%s\nwant\n%s", got, &want)
	}
}

func TestTerminalSeesNoControlCharacters(t *testing.T) {
	const hostile = `[{"\u001b[2J":"a\u001b]0;x\u0007` + "\u009b\u202e" + `\r"},{"b":1}]`
	view := result.Result{View: func(c result.Canvas) {
		c.Line(result.Bad.Span("\x1b"))
		c.Table([]string{"\x1b"}, [][]result.Span{{result.Plain.Span("\x9b")}})
		c.Bars([]result.Bar{{Label: "\r", Value: 1, Note: "\a"}})
	}}
	encoded := rows(`[]`)
	encoded.Rows.Encode = func(w io.Writer, _ iter.Seq2[json.RawMessage, error]) error {
		_, err := io.WriteString(w, "\x1b\n\a")
		return err
	}
	for _, format := range formats {
		for _, input := range []result.Result{encoded, rows(hostile), rows(`["\u001b"]`), result.OfText("\x1b\r"), view} {
			if got := text(t, input, render.Options{Format: format, Width: 80}); strings.ContainsAny(got, "\x1b\a\r\u009b\u202e") {
				t.Errorf("%s: %q", format, got)
			}
		}
	}
}

func TestTablesFit(t *testing.T) {
	cell := rapid.StringMatching(`[a 語é👍\n]{0,40}`)
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(20, 120).Draw(t, "width")
		items := rapid.SliceOfN(rapid.MapOf(rapid.StringMatching(`[a-f]`), cell), 1, 4).Draw(t, "items")
		for line := range strings.SplitSeq(text(t, result.Of(items), render.Options{Format: render.Table, Width: width}), "\n") {
			if render.Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	})
}

func TestFailedStream(t *testing.T) {
	failure := errors.New("lost")
	after := func(count int) result.Result {
		return result.Result{Rows: &result.Rows{All: func(yield func(json.RawMessage, error) bool) {
			for range count {
				yield([]byte(`{"a":1}`), nil)
			}
			yield(nil, failure)
		}}}
	}
	for _, format := range formats {
		if got, err := render.Text(after(0), render.Options{Format: format}); got != "" || !errors.Is(err, failure) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
		if got, err := render.Text(after(2), render.Options{Format: format}); json.Valid([]byte(got)) || !errors.Is(err, failure) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

type lines chan string

func (l lines) Write(text []byte) (int, error) {
	l <- string(text)
	return len(text), nil
}

func TestTerminalSeesRowsWhileMoreAreAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		screen := make(lines, 9)
		slow := result.Result{Rows: &result.Rows{All: func(yield func(json.RawMessage, error) bool) {
			yield([]byte(`{"id":"first"}`), nil)
			time.Sleep(time.Second)
			if len(screen) == 0 || !strings.Contains(<-screen, "first") {
				t.Error("the first row was held back")
			}
		}}}
		if err := render.Write(screen, slow, render.Options{Width: 80}); err != nil {
			t.Fatal(err)
		}
	})
}

func many(count int, row json.RawMessage) result.Result {
	return result.Result{Rows: &result.Rows{Type: "item", All: func(yield func(json.RawMessage, error) bool) {
		for range count {
			if !yield(row, nil) {
				return
			}
		}
		yield([]byte(`{"late":1}`), nil)
	}}}
}

func TestLargeCSVNamesALateColumn(t *testing.T) {
	row := fmt.Appendf(nil, `{"a":"%s"}`, strings.Repeat("x", 1<<17))
	records, err := csv.NewReader(strings.NewReader(text(t, many(20, row), render.Options{Format: render.CSV, Separator: ","}))).ReadAll()
	if err != nil || len(records) != 22 || records[0][1] != "late" || records[21][1] != "1" || len(records[20][0]) != 1<<17 {
		t.Errorf("got %d records, %v", len(records), err)
	}
}

func BenchmarkWrite(b *testing.B) {
	row := []byte(`{"id":"order-000123","customer":{"name":"Example","city":"Oslo"},"total":129.5,"paid":true,"tags":["a","b"]}`)
	for _, format := range formats[1:] {
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(int64(10_000 * len(row)))
			for b.Loop() {
				if err := render.Write(io.Discard, many(10_000, row), render.Options{Format: format}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTableDoesNotHoardLargeRows(t *testing.T) {
	var out bytes.Buffer
	row := rawjson.From(map[string]string{"text": strings.Repeat("x", 2<<20)})
	large := &result.Rows{Type: "item", All: func(yield func(json.RawMessage, error) bool) {
		for count := 0; out.Len() == 0 && yield(row, nil); count++ {
			if count == 50 {
				t.Error("100 MiB of rows are held, and none is written")
				return
			}
		}
	}}
	if err := render.Write(&out, result.Result{Rows: large}, render.Options{Format: render.Table}); err != nil {
		t.Fatal(err)
	}
}
