package records_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/csvcell"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
)

func readAll(r io.Reader, options records.Options) (all []records.Record, shape records.Shape, _ error) {
	reader, err := records.NewReader(r, options)
	if err != nil {
		return nil, shape, err
	}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return all, reader.Shape(), nil
		} else if err != nil {
			return all, shape, err
		}
		all = append(all, record)
	}
}

// read returns each record's JSON, or else the first fault with its line.
func read(text string, options records.Options) string {
	all, _, err := readAll(strings.NewReader(text), options)
	var lines []string
	for _, record := range all {
		if record.Err != nil {
			return fmt.Sprintf("line %d: %v", record.Line, record.Err)
		}
		lines = append(lines, string(record.JSON))
	}
	if err != nil {
		return err.Error()
	}
	return strings.Join(lines, "\n")
}

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

var encodings = map[string]func(string) string{
	"plain":     func(s string) string { return s },
	"BOM":       func(s string) string { return "\uFEFF" + s },
	"CRLF":      func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"CRCRLF":    func(s string) string { return strings.ReplaceAll(s, "\n", "\r\r\n") }, // Python's csv on Windows
	"UTF-16LE":  func(s string) string { return utf16(s, unicode.LittleEndian) },
	"UTF-16BE":  func(s string) string { return utf16(s, unicode.BigEndian) },
	"gzip":      func(s string) string { return gzipped(utf16(s, unicode.LittleEndian)) },
	"cut short": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const a, b = `{"id":"a","city":"Köln","note":"x, y"}`, `{"id":"b","city":"🗼","note":"-5"}`
	for name, text := range map[string]string{
		"lines":           a + "\n\n" + b + "\n",
		"run together":    a + b,
		"array":           "[" + a + ",\n" + b + "]\n",
		"arrays":          "[" + a + "]\n[]\n[" + b + "]\n",
		"indented":        strings.ReplaceAll(a, `":`, "\":\n  ") + "\n" + b,
		"query output":    "{\n\"type\": \"item\",\n\"values\": [" + a + "," + b + "]}\n",
		"commas":          "id,city,note\na,Köln,\"x, y\"\nb,🗼,-5\n",
		"semicolons":      "id;city;note\na;Köln;x, y\nb;🗼;-5\n",
		"tabs":            "id\tcity\tnote\na\tKöln\tx, y\nb\t🗼\t-5\n",
		"declared":        "sep=^\nid^city^note\na^Köln^x, y\nb^🗼^-5\n",
		"all quoted":      "\"id\";\"city\";\"note\"\n\"a\";\"Köln\";\"x, y\"\n\"b\";\"🗼\";\"-5\"\n",
		"header case":     "ID,CITY,note\na,Köln,\"x, y\"\nb,🗼,-5\n",
		"header spaces":   " id ;city; note\na;Köln;x, y\nb;🗼;-5\n",
		"spaced":          "id, city, note\na, Köln, \"x, y\"\nb, 🗼, -5\n",
		"blank rows":      "\n,,\nid,city,note\n\na,Köln,\"x, y\"\n , ,\nb,🗼,-5\n,,\n",
		"title":           "Cities, \"north\"\n\nid;city;note\na;Köln;x, y\nb;🗼;-5\n",
		"padded title":    "Cities,,\nSaved:,today,\nid,city,note\na,Köln,\"x, y\"\nb,🗼,-5\n",
		"PowerShell type": "#TYPE System.Management.Automation.PSCustomObject\nid,city,note\na,Köln,\"x, y\"\nb,🗼,-5\n",
		"pandas index":    ",id,city,note\n0,a,Köln,\"x, y\"\n1,b,🗼,-5\n",
		"R index":         "\"\",\"id\",\"city\",\"note\"\n\"1\",\"a\",\"Köln\",\"x, y\"\n\"2\",\"b\",\"🗼\",-5\n",
		"padded quotes":   "id,city,note\na,Köln, \"x, y\" \nb,🗼,-5\n",
		"spaced quotes":   "\"id\", \"city\", \"note\"\na, Köln, \"x, y\"\nb, 🗼, -5\n",
		"trailing commas": "id,city,note,\na,Köln,\"x, y\",\nb,🗼,-5,,\n",
	} {
		for encoding, encode := range encodings {
			if name == "declared" && encoding == "CR" {
				continue // No program writes both.
			}
			if got := read(encode(text), records.Options{ID: "id", Keys: []string{"city"}}); got != a+"\n"+b {
				t.Errorf("%s, %s:\n%s", name, encoding, got)
			}
		}
	}
}

func TestCSVHeaders(t *testing.T) {
	for text, want := range map[string]string{
		"Id,id\nx,y\n":                     `{"Id":"x","id":"y"}`,
		"id\na b\n":                        `{"id":"a b"}`,
		"Prices\nname;price\nx;1,5\n":      `{"name":"x","price":"1,5"}`,
		"name,state\nBoise,ID\n":           `{"name":"Boise","state":"ID"}`,
		"[code],id\n1,a\n":                 `{"[code]":"1","id":"a"}`,
		"id,sum\na,'=1+1\n":                `{"id":"a","sum":"=1+1"}`,
		"id,sum\nTotal,1\n":                `{"id":"Total","sum":"1"}`,
		"id,text\na,\"one\n\ntwo \"\"\"\n": `{"id":"a","text":"one\n\ntwo \""}`,
		"id,n,m\na,5\" nail,2\"\n":         `{"id":"a","n":"5\" nail","m":"2\""}`,
		"id,n\na,\"x\r\ny\"\n":             `{"id":"a","n":"x\r\ny"}`,
		"id,n\r\na,\"x\r\ny\"\r\n":         `{"id":"a","n":"x\ny"}`,
		"id;n\na;\"\nid,n\nx,1\ny,2\n\"\n": `{"id":"a","n":"\nid,n\nx,1\ny,2\n"}`,
		"id,name\n":                        "",
		"":                                 "",
	} {
		if got := read(text, records.Options{Name: "x.CSV", ID: "id"}); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestFaultsNameTheLineAndCause(t *testing.T) {
	many := strings.Repeat(`{"id":"a"}`+"\n", 5000)
	zipped := gzipped(many)
	for _, c := range []struct{ text, want string }{
		{"id,n\na,1\nb,K\xf6ln\n", "line 3: the text is not UTF-8"},
		{"\uFEFFid,n\na,K\xf6ln\n", "line 2: the text is not UTF-8"},
		{many + "{\n\"id\":\"K\xf6ln\"\n}", "line 5002: the text is not UTF-8"},
		{utf16("id\na\n", unicode.LittleEndian) + "\x00\xd8b\x00", "line 3: the UTF-16 text is damaged"},
		{utf16("id\na\n", unicode.LittleEndian)[2:], "line 1: the file is not text"},
		{"PK\x03\x04\x14\x00\x06\x00", "line 1: the file is not text"},
		{many + "{\"id\":}\n" + many, "line 5001: not valid JSON"},
		{"{\"id\":\"a\"\n{\"id\":\"b\"}\n", "line 2: the record that starts on line 1"},
		{"[{\"id\":\"a\"},\n{\"id\":", "line 2: the file ends in the middle"},
		{"[{\"id\":\"a\"}", "line 1: the file ends in the middle"},
		{"\n{\"id\":\"a\",\"n\":1,\"n\":2}", `line 2: the name "n" is in one object twice`},
		{zipped[:len(zipped)-4], "the gzip data is cut short"},
		{gzipped("id\na\n")[:20], "the gzip data is cut short"},
		{`{"id":"` + strings.Repeat("x", records.MaxRecordBytes+1<<16), "line 1: the record is over 16 MiB"},
		{"id,n\na,\"" + strings.Repeat("x", records.MaxRecordBytes+1<<16), "line 2: the record is over 16 MiB"},
		{"Title\n\nid,n\na,1\nb,1,5\n", "line 5: the row has 3 cells and the header 2"},
		{"id,n,m\na,1,2\nb,1\n", "line 3: the row has 2 of the header's 3 cells"},
		{"id,n\na,1\nid,n\n", "line 3: the row repeats the header"},
		{"\uFEFFid,n\na,1\n\uFEFFid,n\n", "line 3: the row repeats the header"},
		{"id;n\na;1\nb;2\nGesamtergebnis;3\n", "line 4: the row looks like totals"},
		{"id,n\na,1\nb,2\nTotal,3\n", "line 4: the row looks like totals"},
		{"id,n\n1.23457E+12,1\n", "a spreadsheet has rounded"},
		{"id;n\n4,00638E+12;1\n", "a spreadsheet has rounded"},
		{"id,n,n\na,1,2\n", `line 1: two columns are named "n"`},
		{",id\n7,a\n", "line 2: column 1 has a value and no name"},
		{"id,n\na,\"open\nb,2\n", "line 2: a quoted cell is not closed"},
		{"id,n\na,\"5\" nail\"\nb,\"2\"\n", "line 2: a quoted cell is not closed"},
		{"id,n\na,\"x\nK\xf6ln\"\n", "line 3: the text is not UTF-8"},
		{"a,b;c\n1,2;3\n", "line 1: both ',' and ';' could be the separator"},
	} {
		if testing.Short() && len(c.text) > records.MaxRecordBytes {
			continue
		}
		if got := read(c.text, records.Options{ID: "id"}); !strings.Contains(got, c.want) {
			t.Errorf("%.60q gives %.200s, want %s", c.text, got, c.want)
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	for _, c := range []struct{ kind, cell, want string }{
		{"number", "3.0", `"v":3.0`},
		{"number", " 9007199254740993 ", `"v":9007199254740993`},
		{"number", "+007", `"v":7`},
		{"number", "-.5", `"v":-0.5`},
		{"number", "", `{"id":"a"}`},
		{"number", "1,5", `line 2: column "v": "1,5" is not a plain number`},
		{"decimal-comma", "-1.234,50", `"v":-1234.50`},
		{"decimal-comma", "1\u00a0234\u202f567,5", `"v":1234567.5`},
		{"decimal-comma", "1.200", `"v":1200`},
		{"decimal-comma", "1,5E-07", `"v":1.5E-07`},
		{"decimal-comma", "1.5", "not a number with a decimal comma"},
		{"number", "NaN", "not a plain number"},
		{"number", "1e999", "not a plain number"},
		{"number", "0x10", "not a plain number"},
		{"boolean", "TRUE", `"v":true`},
		{"boolean", "yes", "neither true nor false"},
		{"json", "[1, {}]", `"v":[1,{}]`},
		{"json", "[1", "not JSON"},
		{"string", "", `"v":""`},
	} {
		types, err := records.ParseTypes("V: " + c.kind)
		if got := read("id;v\na;"+c.cell+"\n", records.Options{ID: "id", Types: types}); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s %q gives %s, %v; want %s", c.kind, c.cell, got, err, c.want)
		}
	}
}

func TestGuessedTypes(t *testing.T) {
	for column, want := range map[string]string{
		"n|1|-2.5||1e-7":          "[n:number] []",
		"n|950|1.200":             "[] []",
		"n|1.200|0.125":           "[n:number] []",
		"paid|1|0":                "[paid:number] []",
		"ok|true|FALSE":           "[ok:boolean] []",
		"tags|[]|[1]":             "[tags:json] []",
		"customerId|1|2":          "[] []",
		"order_id|1|2":            "[] []",
		"zip|90210|01234":         "[] []",
		"day|20240131|20231215":   "[] []",
		"day|2024-11-30|1.2.2024": "[] []",
		"name|x|y|5":              "[] []",
		"n|1|n/a|3":               "[] [{n 3 n/a}]",
		"n|1,5|2|-1.234,567":      "[n:decimal-comma] []",
		"n|1.200|0,125":           "[n:decimal-comma] []",
		"n|1,200|950":             "[] [{n 2 1,200}]",
		"n|1,5|2.5":               "[] [{n 2 1,5}]",
		"n|1,5|1,2,3":             "[] [{n 2 1,5}]",
		"n|1|12E3":                "[] [{n 3 12E3}]",
		"card|4111111111111111":   "[] [{card 2 4111111111111111}]",
	} {
		text := "id;" + strings.ReplaceAll(column, "|", "\n1;")
		_, shape, err := readAll(strings.NewReader(text), records.Options{ID: "id"})
		var odd []string
		for _, c := range shape.Columns {
			if c.Odd.Line > 0 {
				odd = append(odd, fmt.Sprintf("{%s %d %s}", c.Name, c.Odd.Line, c.Odd.Cell))
			}
		}
		if got := fmt.Sprint(guessesOf(shape), odd); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", column, got, err, want)
		}
	}
}

func guessesOf(shape records.Shape) (columns []records.Column) {
	for _, c := range shape.Columns {
		if c.Guessed != "" {
			columns = append(columns, records.Column{Name: c.Name, Type: c.Guessed})
		}
	}
	return columns
}

func TestCSVCellsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("a5 ,;\t|\"'=-\r\né😀")))
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 1, 5).Draw(t, "rows")
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "separator")
		_ = w.Write([]string{"id", "x", "y"})
		for _, row := range rows {
			_ = w.Write([]string{"k", csvcell.Escape(row[0]), csvcell.Escape(row[1])})
		}
		w.Flush()
		all, _, err := readAll(iotest.OneByteReader(&text), records.Options{ID: "id"})
		if err != nil || len(all) != len(rows) {
			t.Fatalf("%d records, %v", len(all), err)
		}
		for i, record := range all {
			var got struct{ X, Y string }
			if err := json.Unmarshal(record.JSON, &got); err != nil || !slices.Equal([]string{got.X, got.Y}, rows[i]) {
				t.Fatalf("row %q came back as %s", rows[i], record.JSON)
			}
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`{"id":"a"} [1,{"id":"\ud800"}]`, `{"type":"item","values":[{}]}`, "Title\n\nID;n\na;1\n", "sep=,\nid,n\n\"a\n\",[1]\r",
		utf16("id\tn\na\t+1.\n", unicode.BigEndian), gzipped("id,n\na,true\n"),
	} {
		f.Add([]byte(seed), "auto")
		f.Add([]byte(seed), "n:number")
	}
	f.Fuzz(func(t *testing.T, data []byte, list string) {
		types, _ := records.ParseTypes(list)
		all, shape, err := readAll(bytes.NewReader(data), records.Options{ID: "id", Types: types})
		line := 1
		for _, record := range all {
			if !utf8.Valid(record.JSON) || bytes.ContainsAny(record.JSON, "\r\n") || !jsontext.Value(record.JSON).IsValid(jsontext.AllowInvalidUTF8(true)) {
				t.Fatalf("the record %q is not one line of JSON", record.JSON)
			}
			if record.Line < line {
				t.Fatalf("line %d follows line %d", record.Line, line)
			}
			line = record.Line
		}
		if _, placed := errors.AsType[*records.Error](err); err != nil && !placed {
			t.Fatalf("the error has no line: %v", err)
		}
		// A guessed type must fit every cell that it was guessed from.
		types.Columns = append(types.Columns, guessesOf(shape)...)
		typed, _, _ := readAll(bytes.NewReader(data), records.Options{ID: "id", Types: types})
		for i := range all {
			if i >= len(typed) || (typed[i].Err == nil) != (all[i].Err == nil) {
				t.Fatalf("record %d does not fit %v", i+1, guessesOf(shape))
			}
		}
	})
}
