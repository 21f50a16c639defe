package assist_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/assist"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

const setUp = `
connect memory
mkdb shop; mkdb 'my db'; mkdb stock
cd shop; mkcon orders /id; mkcon offers /id; mkcon 'a;b' /id
cd offers; mkitem '{"id":"1","discount":5}'
cd ../orders
for $id in ["1", "2", "3", "4"] {
	mkitem {id: $id, total: 5, status: "it's new", state: "paid", shipTo: {city: "Oslo", zip: 1}, items: [{sku: "a", tags: [{label: 1}]}], "unit price": 2, value: 1}
}
$limit = 3
def greet [name] { echo $name }
`

// fixture is an engine on a shell that is in /shop/orders.
type fixture struct {
	*assist.Engine
	shell  *shell.Shell
	loaded chan struct{}
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	program, err := app.New(app.Options{ConfigDir: t.TempDir(), Env: func(string) (string, bool) { return "", false }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = program.Close() })
	f := &fixture{shell: program.Shell, loaded: make(chan struct{}, 1)}
	f.Engine = assist.New(t.Context(), f.shell, func() {
		select {
		case f.loaded <- struct{}{}:
		default:
		}
	})
	f.run(t, setUp)
	return f
}

func (f *fixture) run(t testing.TB, line string) string {
	t.Helper()
	var out strings.Builder
	console := &shell.Console{Out: &out, Err: io.Discard, Machine: true}
	d := f.Read(line, assist.Typed)
	if err := f.shell.Run(t.Context(), console, shell.Source{Text: d.Script(), Typed: true}); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	d.Ran()
	return out.String()
}

// at reads text in which ‸ is the cursor. Without one, it is at the end.
func (f *fixture) at(text string) (*assist.Document, int) {
	before, after, _ := strings.Cut(text, "‸")
	return f.Read(before+after, assist.Typed), len(before)
}

func (f *fixture) complete(d *assist.Document, offset int) assist.Completion {
	for {
		if completion := d.Complete(offset); !completion.Loading {
			return completion
		}
		<-f.loaded
	}
}

// outcomes returns the text after each completion.
func (f *fixture) outcomes(text string) (texts []string) {
	d, offset := f.at(text)
	completion := f.complete(d, offset)
	for _, item := range completion.Items {
		texts = append(texts, d.Text[:completion.Start]+item.Text+d.Text[completion.End:])
	}
	return texts
}

func TestComplete(t *testing.T) {
	f := newFixture(t)
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range []string{"my data/a.json", "seed.csh", "seed.json", ".hidden"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for text, want := range map[string][]string{
		"mkd":                                {"mkdb"},
		"ls | gre":                           {"ls | greet"},
		"$x = (mkd":                          {"$x = (mkdb"},
		"if true { pw‸ }":                    {"if true { pwd }"},
		"sel":                                {"SELECT"},
		"see":                                {"seed.csh"},
		"cat ~/seed.j":                       {"cat '~/seed.json'"},
		"./see":                              {"./seed.csh"},
		`mkitem {"id": "1", `:                nil,
		"mkitem [\n":                         nil,
		"# mkd":                              nil,
		"help mkd":                           {"help mkdb"},
		"batch be":                           {"batch begin"},
		"connect me":                         {"connect memory"},
		"query x --expl":                     {"query x --explain"},
		"query x --pk":                       {"query x --partition-key"},
		"query x --max 1 --max":              nil,
		"query x --explain=f":                {"query x --explain=false"},
		"query x --metrics Fi":               {"query x --metrics File"},
		"ls --format=cs":                     {"ls --format=csv"},
		"ls --db s":                          {"ls --db shop", "ls --db stock"},
		"ls --con of":                        {"ls --con offers"},
		"ls --db stock --con ":               nil,
		"cd /s":                              {"cd /shop/", "cd /stock/"},
		"cd memory:/shop/of":                 {"cd memory:/shop/offers"},
		"cd /m":                              {"cd '/my db/"},
		"cd '/my‸' --quiet":                  {"cd '/my db/ --quiet"},
		"cd /shop/a":                         {"cd '/shop/a;b'"},
		"cd of":                              {"cd ../offers"},
		"cd ../fer":                          {"cd ../offers"},
		"cd /; cd sh":                        {"cd /; cd shop/"},
		"ls > see":                           {"ls > seed.csh", "ls > seed.json"},
		"cat my":                             {"cat 'my data/"},
		"cat 'my data/":                      {"cat 'my data/a.json'"},
		"cat .h":                             {"cat .hidden"},
		"echo $li":                           {"echo $limit"},
		`$one = 1; echo $"a $on`:             {`$one = 1; echo $"a $one`},
		"echo '$li":                          nil,
		"query ":                             {`query "SELECT `},
		`query "sel`:                         {`query "SELECT`},
		`query "SELECT c.tot‸"`:              {`query "SELECT c.total"`},
		`query $"SELECT c.tot`:               {`query $"SELECT c.total`},
		`query "SELECT c.uni`:                {`query "SELECT c['unit price']`},
		`query 'SELECT c.uni`:                {`query 'SELECT c["unit price"]`},
		"SELECT c.val":                       {`SELECT c["value"]`},
		"SELECT c.shipTo.":                   {"SELECT c.shipTo.city", "SELECT c.shipTo.zip"},
		"SELECT c.items[0].s":                {"SELECT c.items[0].sku"},
		`SELECT c["shipTo"].c`:               {`SELECT c["shipTo"].city`},
		"SELECT c._t":                        {"SELECT c._ts"},
		"SELECT ship‸ FROM o":                {"SELECT o.shipTo FROM o"},
		"SELECT uppe":                        {"SELECT UPPER("},
		"SELECT * f":                         {"SELECT * FROM"},
		"SELECT TOP 1 * f":                   {"SELECT TOP 1 * FROM"},
		"SELECT o.id FROM ":                  {"SELECT o.id FROM o"},
		"SELECT * FROM c w":                  {"SELECT * FROM c WHERE"},
		"SELECT * FROM c ORDER ":             {"SELECT * FROM c ORDER BY"},
		"SELECT 'c.":                         nil,
		"SELECT 1 -- c.":                     nil,
		"SELECT c.nothing.":                  nil,
		"SELECT udf.":                        nil,
		"SELECT a.c‸ FROM c.shipTo AS a":     {"SELECT a.city FROM c.shipTo AS a"},
		"SELECT * FROM c ORDER BY c.id d":    {"SELECT * FROM c ORDER BY c.id DESC"},
		"SELECT * FROM c WHERE c.state = 'p": {"SELECT * FROM c WHERE c.state = 'paid'"},
		"SELECT * FROM c WHERE c.status = '‸' AND true":          {`SELECT * FROM c WHERE c.status = "it's new" AND true`},
		"SELECT t.‸ FROM c JOIN i IN c.items JOIN t IN i.tags":   {"SELECT t.label FROM c JOIN i IN c.items JOIN t IN i.tags"},
		"SELECT lin‸ FROM c JOIN line IN c.items":                {"SELECT line FROM c JOIN line IN c.items"},
		"SELECT x.‸ FROM c JOIN (SELECT 1) x":                    nil,
		`query "SELECT c.dis‸" --con offers`:                     {`query "SELECT c.discount" --con offers`},
		`cd ../offers; query "SELECT c.dis`:                      {`cd ../offers; query "SELECT c.discount`},
		`query "SELECT * FROM c WHERE c.id = \"é\" AND c.tot‸ "`: {`query "SELECT * FROM c WHERE c.id = \"é\" AND c.total "`},
	} {
		if got := f.outcomes(text); !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestAnyPropertyCompletesToAQueryThatReadsIt(t *testing.T) {
	f := newFixture(t)
	for i, name := range []string{"a b", "it's", `say "hi"`, `back\slash`, "$limit", "\x1b[2J", "line\nbreak", "\u202eevil", "日本", "1st", "select", "<a>"} {
		f.run(t, fmt.Sprintf(`mkcon c%d /id --db stock; cd /stock/c%[1]d; mkitem {id: "1", in: {%s: 42}}`, i, rawjson.Quote(name)))
		for _, text := range []string{`SELECT VALUE c["in"].‸ FROM c`, `query "SELECT VALUE c['in'].‸ FROM c"`, `query $"SELECT VALUE c['in'].‸ FROM c"`, `query 'SELECT VALUE c["in"].‸ FROM c'`} {
			lines := f.outcomes(text)
			if len(lines) != 1 || render.Escape(lines[0]) != lines[0] || !strings.Contains(f.run(t, lines[0]), "42") {
				t.Errorf("%q completes to %q", name, lines)
			}
		}
	}
}

func TestSamplingIsOnDemandSmallAndCounted(t *testing.T) {
	f := newFixture(t)
	spent := func() float64 { return f.shell.State(shell.Caller{}).Totals.RequestCharge }
	before := spent()
	for _, text := range []string{"ls", "echo c.", "SELECT * FROM c"} {
		d, offset := f.at(text)
		d.Marks()
		d.Prefetch(offset)
	}
	if spent() != before {
		t.Errorf("text that needs no names cost %g RU", spent()-before)
	}
	f.outcomes("SELECT c.")
	first := spent() - before
	f.outcomes("SELECT c.shipTo.")
	if first <= 0 || first > 20 || spent()-before != first {
		t.Errorf("the sample cost %g RU, and %g when used again", first, spent()-before-first)
	}
}

func TestNamesFollowTypedChanges(t *testing.T) {
	f := newFixture(t)
	f.outcomes("cd /shop/")
	f.run(t, "mkcon returns /id")
	if got := f.outcomes("cd /shop/re"); !slices.Equal(got, []string{"cd /shop/returns"}) {
		t.Errorf("got %q", got)
	}
}

func TestMarks(t *testing.T) {
	f := newFixture(t)
	for text, want := range map[string]map[string]assist.Kind{
		`query "SELECT UPPER(c.id), 'a' FROM c WHERE c.n > @n" --max 3 # note`: {
			"query": assist.Command, "SELECT": assist.Keyword, "UPPER": assist.Function, "id": assist.Property, "'a'": assist.String,
			"@n": assist.Variable, "--max": assist.Option, "3": assist.Number, "# note": assist.Comment, "(": assist.Bracket,
		},
		`query 'SELECT ''it'', 7'`:       {"''it''": assist.String, "7": assist.Number},
		"select value null -- why":       {"value": assist.Keyword, "null": assist.Literal, "-- why": assist.Comment},
		"greet $limit | nonsense > file": {"greet": assist.Function, "$limit": assist.Variable, "nonsense": assist.UnknownCommand, ">": assist.Redirect},
		"mkd":                            {"mkd": assist.Text},
		`echo "SELECT 1"`:                {`"SELECT 1"`: assist.String},
	} {
		got := map[string]assist.Kind{}
		for _, mark := range f.Read(text, assist.Typed).Marks() {
			got[mark.In(text)] = mark.Kind
		}
		for word, kind := range want {
			if marked, found := got[word]; !found || marked != kind {
				t.Errorf("in %s, %s is not kind %d: %v", text, word, kind, got)
			}
		}
	}
}

func TestUnfinished(t *testing.T) {
	f := newFixture(t)
	for text, want := range map[string]bool{
		"ls": false, "": false, "if true {": true, `echo "a`: true, `ls \`: true, `echo a\\`: false, "ls |": true, "ls }": false,
		"SELECT": true, "SELECT *": true, "SELECT c.id": true, "SELECT c.id FROM c": false, "SELECT 2 * 3": false,
		"SELECT * FROM c WHERE": true, "SELECT * FROM c WHERE;": false, "SELECT * FROM c WHERE\n": false,
		"SELECT * FROM c WHERE (1": true, "SELECT * FORM c": false, `SELECT * FROM c \`: true,
		"SELECT c.state, COUNT(1) FROM c": true, "SELECT c.state, COUNT(1) FROM c GROUP BY c.id": false,
		"SELECT * FROM c | jq '.a": true, "SELECT * FROM c | jq .": false, "-- a note": false,
	} {
		if got := f.Read(text, assist.Typed).Unfinished(); got != want {
			t.Errorf("%q: unfinished is %t", text, got)
		}
	}
}

func TestBareQueries(t *testing.T) {
	f := newFixture(t)
	const first = " | filter .values[0]"
	for text, want := range map[string]string{
		"SELECT VALUE COUNT(1) FROM c":                                                            "4",
		"select value count(1) from c --container offers":                                         "1",
		"SELECT VALUE COUNT(1) FROM c;\n--con orders\n--pk '\"2\"'\n":                             "1",
		"-- all of them\n/* here */ SELECT VALUE COUNT(1) FROM c; -- 4\n":                         "4",
		"SELECT VALUE COUNT(1) FROM c --container offers\nWHERE true\n-- max is no option here\n": "1",
		"SELECT VALUE COUNT(1) FROM c\n--WHERE c.id = '1'\n":                                      "4",
		"SELECT TOP 1 VALUE count.total | count.shipTo.zip | 2 FROM count":                        "7",
		"SELECT VALUE 'a | jq; --max 1'":                                                          `"a | jq; --max 1"`,
	} {
		if got := strings.TrimSpace(f.run(t, text+first)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	if got, want := f.Read("SELECT * FROM c --contaner x", assist.Typed).Script(), "' --contaner x"; !strings.Contains(got, want) {
		t.Errorf("a mistyped option gives %s, want %s", got, want)
	}
	if got := f.Read("--help", assist.Typed).Script(); got != "--help" {
		t.Errorf("--help gives %q", got)
	}
}

func TestListingRenewsNames(t *testing.T) {
	f := newFixture(t)
	f.outcomes("cd /s")
	if err := f.shell.Do(t.Context(), &shell.Console{Out: io.Discard, Err: io.Discard}, "mkdb", []string{"theirs"}, nil); err != nil {
		t.Fatal(err)
	}
	f.run(t, "cd /; ls")
	if got := f.outcomes("cd /th"); !slices.Equal(got, []string{"cd /theirs/"}) {
		t.Errorf("got %q", got)
	}
}

func TestFaults(t *testing.T) {
	f := newFixture(t)
	for text, want := range map[string]string{
		"ls --max $n; greet a; ./other.csh; return 1":           "",
		`query "SELECT udf.tax(c.total) FROM c WHERE c.a = @a"`: "",
		`query $"SELECT $what FROM c"`:                          "",
		"jq -r .[0]; ls --help":                                 "",
		"lss":                                                   "lss: there is no command or function lss; did you mean ls?",
		"ls --mux $n":                                           "did you mean --max?",
		"ls --max many":                                         "--max must be a whole number",
		"mkdb":                                                  "mkdb needs <name>",
		"if true {":                                             "{: this { is never closed",
		`query "SELECT \"a\", d.id FROM c"`:                     "d: ",
		"SELECT 1":                                              "runs only at the prompt",
	} {
		var got string
		for _, fault := range f.Read(text, assist.Script).Faults() {
			got += fault.In(text) + ": " + fault.Message
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestEveryExampleInTheManualIsFaultless(t *testing.T) {
	f := newFixture(t)
	for _, command := range f.shell.Commands() {
		for _, example := range command.Examples {
			if faults := f.Read(example.Line, assist.Script).Faults(); len(faults) > 0 {
				t.Errorf("%s: %v", example.Line, faults)
			}
		}
	}
}

func TestSymbols(t *testing.T) {
	f := newFixture(t)
	// The definition is written in «», and the other mentions in ‹›.
	for _, want := range []string{
		"«$n» = 1; def f [n] { echo $n }; def g { echo ‹$n› }; ‹$‸n› += 1",
		"$n = 1; def f [«n»] { echo ‹$‸n› }",
		`for «$x» in [1] { echo $"a ‹$x‸›" }`,
		"def «f» { ‹f› }; ‹‸f›; echo f",
		"SELECT ‹‸i›.i, c.id FROM c JOIN «i» IN c.items",
		`query "SELECT \"a\", ‹o‸›.id FROM orders «o»"`,
	} {
		d, offset := f.at(strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(want))
		symbol, got := d.SymbolAt(offset), d.Text
		for _, mention := range slices.Backward(symbol.Mentions) {
			format := "‹%s›"
			if mention == symbol.Definition {
				format = "«%s»"
			}
			got = got[:mention.Start] + fmt.Sprintf(format, mention.In(got)) + got[mention.End:]
		}
		if got != strings.ReplaceAll(want, "‸", "") {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestSignature(t *testing.T) {
	f := newFixture(t)
	for text, want := range map[string]string{
		"SELECT SUBSTRING(":                    "text",
		"SELECT SUBSTRING(LEFT('a', 1), ":      "index",
		"SELECT SUBSTRING('a', 1, [1, 2, ":     "count",
		`query "SELECT CONCAT('a', 'b', 'c', `: "text...",
		"query ":                               "<query>",
		"query x --max ":                       "[--max]",
		"def f [a b] { }; f 1 ":                "b",
	} {
		d, offset := f.at(text)
		signature, found := d.Signature(offset)
		if !found || signature.Active < 0 || signature.Params[signature.Active].In(signature.Label) != want {
			t.Errorf("%s: got %+v, want %s", text, signature, want)
		}
	}
}

func TestFormat(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		language   assist.Language
		text, want string
	}{
		{assist.Script, "\n$x=1+-2 ;ls|jq  .   # why \n\n\n\nif $x>1 {\necho   'a  b'\n  mkitem {a:1,b:[\n1\n]}\n    } else {\nls \\\n--max 1 |\nftab\n}",
			"$x = 1 + -2; ls | jq .   # why\n\nif $x > 1 {\n  echo 'a  b'\n  mkitem {a: 1, b: [\n    1\n  ]}\n} else {\n  ls \\\n    --max 1 |\n    ftab\n}\n"},
		{assist.Script, "loop {\r\nls\r\n}", "loop {\r\n  ls\r\n}\r\n"},
		{assist.Script, "if   true {", "if   true {"},
		{assist.Queries, "-- all\nselect top 1 * from c where c.a=-1 -- why\nand upper( c.b ) in ('x','y') order by c.a desc;select   1;",
			"-- all\nSELECT TOP 1 *\nFROM c\nWHERE c.a = -1 -- why\n  AND UPPER(c.b) IN ('x', 'y')\nORDER BY c.a DESC;\n\nSELECT 1;\n"},
		{assist.Queries, "select  * form c", "select  * form c"},
	} {
		if got := f.Read(c.text, c.language).Format("  "); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

var fragments = []string{
	"query ", "cd ", "ls", "echo ", "def f [a] ", "if ", "else ", "for $x in ", "$x", "$", "=", "--max", "--con ", "-", "+", "!", "1", ",", ":", ">", "2>",
	"SELECT ", " FROM ", " JOIN ", " IN ", " where ", "c", ".", "*", "UPPER(", "--", "/*", "*/", "é", `\u00e9`, "/shop/",
	`"`, "'", `$"`, `\`, "(", ")", "[", "]", "{", "}", ";", "|", " ", "  ", "\n", "\r\n", "\\\n", "#", "\uFEFF",
}

func TestAnyText(t *testing.T) {
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 14).Draw(t, "text"), "")
		var offsets []int
		for offset := range text + " " {
			offsets = append(offsets, offset)
		}
		f.checkText(t, text, offsets...)
	})
}

// FuzzText asks at one cursor, as a keystroke does. The fuzzer shrinks each new input by running
// thousands of its variants, and would get to little else if each were asked at every offset.
func FuzzText(fuzz *testing.F) {
	f := newFixture(fuzz)
	fuzz.Add(setUp[:120], "")
	fuzz.Add(`$x=1+-2 ;ls|jq . # why`+"\nif $x", ">1 {\nls \\\n--max 1\n}")
	fuzz.Add(`query "SELECT c[\"a\"].b, UPPER(i.`, `x) FROM c JOIN i IN c.items WHERE c.state = 'p'" --con x`)
	fuzz.Add("select top 1 * from c where c.a=-1 -- why\nand c.b in (1,", "2); select {a:1}")
	fuzz.Add(`query "SELECT \`, ` `)
	fuzz.Add(`query "SELECT \u00`, `20 FROM c"`)
	fuzz.Fuzz(func(t *testing.T, before, after string) {
		if after == "" || utf8.RuneStart(after[0]) {
			f.checkText(t, before+after, len(before))
		}
	})
}

// checkText asks everything at some offsets, and checks that formatting keeps the meaning.
func (f *fixture) checkText(t interface{ Fatalf(string, ...any) }, text string, offsets ...int) {
	for _, language := range []assist.Language{assist.Script, assist.Queries, assist.Typed} {
		d, end := f.Read(text, language), 0
		for _, mark := range d.Marks() {
			if mark.Start < end || mark.End <= mark.Start || mark.End > len(text) {
				t.Fatalf("mark %v follows offset %d in %q", mark, end, text)
			}
			end = mark.End
		}
		for _, offset := range offsets {
			if c := d.Complete(offset); len(c.Items) > 0 && (c.Start > offset || c.End < c.Start || c.End > len(text)) {
				t.Fatalf("at %d in %q, completion replaces %v", offset, text, c.Span)
			}
			d.Explain(offset)
			d.Signature(offset)
		}
		d.Unfinished()
		d.Script()
		formatted := f.Read(d.Format("\t"), language)
		if language != assist.Typed && (!slices.Equal(words(d), words(formatted)) || len(d.Faults()) != len(formatted.Faults())) {
			t.Fatalf("formatting changes %q to %q", text, formatted.Text)
		}
	}
}

func words(d *assist.Document) (list []string) {
	for _, mark := range d.Marks() {
		if word := strings.TrimSpace(mark.In(d.Text)); word != "" && mark.Kind != assist.Text && mark.Kind != assist.UnknownCommand {
			list = append(list, fmt.Sprint(mark.Kind, strings.ToUpper(word)))
		} else if word != "" {
			list = append(list, word)
		}
	}
	return list
}
