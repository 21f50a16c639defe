package syntax_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// outline prints a tree as Type(children), with leaves as their content.
func outline(node syntax.Node) string {
	label := strings.TrimPrefix(fmt.Sprintf("%T", node), "*syntax.")
	var children []string
	syntax.Walk(node, func(child syntax.Node) bool {
		if child != node {
			children = append(children, outline(child))
		}
		return child == node
	})
	inner := strings.Join(children, " ")
	switch node := node.(type) {
	case *syntax.Literal:
		return fmt.Sprintf([...]string{"%s", "%q", "#%s", "#%s", "#%s"}[node.Kind], node.Text)
	case *syntax.Variable:
		return "$" + node.Name
	case *syntax.Arg:
		if node.Option != "" {
			return "<" + node.Option + ">" + inner
		}
		return inner
	case *syntax.Program, *syntax.ExprStmt:
		return inner
	case *syntax.Binary:
		label = node.Op.String()
	}
	return label + "(" + inner + ")"
}

var trees = map[string]string{
	"# note\ra\rb": `Command(a) Command(b)`,
	`ls -m 5 --key=id --f:'a b' -5 - '-x' --e=`:  `Command(ls <m> #5 <key>id <f>"a b" #-5 - "-x" <e>)`,
	`connect https://h:8081/ u@x.com /a,/b 007`:  `Command(connect https://h:8081/ u@x.com /a,/b #7)`,
	`index add /name/? /tags/[]/* # note`:        `Command(index add /name/? /tags/[]/*)`,
	`rm *#1 a# note`:                             `Command(rm *#1 a)`,
	`cd $2/$3`:                                   `Command(cd Template($2 / $3))`,
	`ls | cd .[0]`:                               `Pipeline(Command(ls) Command(cd Path(Input() #0)))`,
	"a |\n $.[0] | .id":                          `Pipeline(Command(a) Path(Input() #0) Path(Input() "id"))`,
	`echo $"sum=$. $a.b[0]. $(1+2)}} \$x $a-$b"`: `Command(echo Template("sum=" Input() " " Path($a "b" #0) ". " Paren(+(#1 #2)) "}} $x " $a "-" $b))`,
	`echo 'it''s' "\u00e9\q\ud83d\ude00$x"`:      `Command(echo "it's" "éq😀$x")`,
	`a > $f 2>> 'e'`:                             `Command(a Redirect($f) Redirect("e"))`,
	`x = 1 + 2 * 3 ** -2 ** 2 == 4 || !$n-1`:     `Assign($x ||(==(+(#1 *(#2 **(#3 **(#-2 #2)))) #4) Unary($n-1)))`,
	"IF $a echo x else echo y":                   `If($a Command(echo x) Command(echo y))`,
	"if true { a }\nelse { b }":                  `If(#true Block(Command(a)) Block(Command(b)))`,
	`do echo a while false`:                      `Loop(Command(echo a) #false)`,
	`for i in (dir "*") { break } | b`:           `Pipeline(For($i Capture(Command(dir "*")) Block(Branch())) Command(b))`,
	`def f(a, b) { return }; def g [c] return 1`: `Def(f $a $b Block(Return())) Def(g $c Return(#1))`,
	`exec $s.path a`:                             `Command(Path($s "path") a)`,
	"{id: 1, # c\n 'b': [\"\\b\",],} | mkitem":   `Pipeline(Object(id #1 "b" Array("\b")) Command(mkitem))`,
	`$x = [99999999999999999999]`:                `Assign($x Array(#99999999999999999999))`,
	`$n = (ls | filter length).a`:                `Assign($n Path(Capture(Pipeline(Command(ls) Command(filter length))) "a"))`,
	`./a.csh; 01-b.csh; 1-2`:                     `Command(./a.csh) Command(01-b.csh) -(#1 #2)`,
	"\uFEFF#!/bin/x\r\na \\\r\n 'b\r\nc'\r\n":    `Command(a "b\nc")`,
}

func TestParse(t *testing.T) {
	for source, want := range trees {
		program, err := syntax.Parse(source)
		if got := outline(program); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", source, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		source, at, says string
		incomplete       bool
	}{
		{`echo "a`, "1:6", "never closed", true},
		{"if true {\n echo a", "1:9", "never closed", true},
		{`echo {a: [1,`, "1:10", "never closed", true},
		{`$x =`, "1:5", "expected a value", true},
		{`ls |`, "1:5", "expected a command", true},
		{"ls \\\n", "2:1", "no line follows", true},
		{`do { }`, "1:7", "expected while", true},
		{"a\r\n é )", "2:4", `found ")"`, false},
		{`echo [1 2]`, "1:9", "a comma", false},
		{`break`, "1:1", "outside a loop", false},
		{`loop { def f { continue } }`, "1:16", "outside a loop", false},
		{`return 1`, "1:1", "outside a function", false},
		{`def f [a a] {}`, "1:10", "named twice", false},
		{`echo $"$(ls)"`, "1:10", "cannot run inside", false},
		{`$x = 9223372036854775808`, "1:6", "64 bits", false},
		{`a > b > c`, "1:7", "twice", false},
		{strings.Repeat("(", 9999), "1:130", "nested", false},
		{strings.Repeat("{", 9999), "1:129", "nested", false},
	} {
		_, err := syntax.Parse(test.source)
		fault, ok := errors.AsType[*syntax.Error](err)
		if !ok {
			t.Errorf("%.30q: got %v", test.source, err)
			continue
		}
		position := syntax.Locate(test.source, fault.Start)
		at := fmt.Sprintf("%d:%d", position.Line, position.Column)
		if at != test.at || !strings.Contains(fault.Message, test.says) || syntax.IsIncomplete(err) != test.incomplete {
			t.Errorf("%.30q: got %s %+v, want %s %q", test.source, at, *fault, test.at, test.says)
		}
	}
	if _, err := syntax.ParseFile("return 1"); err != nil {
		t.Errorf("a script file cannot return: %v", err)
	}
}

func TestTokenizeUnfinished(t *testing.T) {
	const source = `if $a.b { ls --max=5 | query "SELECT`
	want := []syntax.Role{
		syntax.RoleKeyword, syntax.RoleVariable, syntax.RoleProperty, syntax.RolePunctuation, syntax.RoleCommand,
		syntax.RoleOption, syntax.RoleNumber, syntax.RoleSeparator, syntax.RoleCommand, syntax.RoleString,
	}
	var got []syntax.Role
	for _, token := range syntax.Tokenize(source) {
		got = append(got, token.Role)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTokenizeDoesNotRetryALongWord(t *testing.T) {
	tokens := syntax.Tokenize(strings.Repeat(".", 10_000) + " ls")
	if len(tokens) != 3 || tokens[1].Role != syntax.RoleInvalid || tokens[2].Role != syntax.RoleCommand {
		t.Errorf("got %d tokens, which begin %v", len(tokens), tokens[:3])
	}
}

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"/db/a": "/db/a", "": "''", "7": "'7'", "-x": "'-x'", `{"a":1}`: `'{"a":1}'`, "c.a = 'b'": `"c.a = 'b'"`, "\x1b\n": `"\u001B\n"`,
	} {
		if got := syntax.Quote(text); got != want {
			t.Errorf("Quote(%q) = %s, want %s", text, got, want)
		}
	}
	pieces := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-$.'"\\#\[\]0-2a=:> ]{0,4}`), rapid.SampledFrom([]string{"\xff", "\r\n", "null", "\U000E0001"}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 3).Draw(t, "pieces"), "")
		quoted := syntax.Quote(text)
		if !utf8.ValidString(quoted) || strings.ContainsFunc(quoted, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q is not printable", quoted)
		}
		program, err := syntax.Parse("c " + quoted + " --x=" + quoted)
		if err != nil {
			t.Fatal(err)
		}
		args := program.Stmts[0].(*syntax.Command).Args
		for i, option := range []string{"", "x"} {
			if value := args[i].Value.(*syntax.Literal); args[i].Option != option || value.Text != text || value.Kind > syntax.String {
				t.Fatalf("%s came back as %+v", quoted, value)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for source := range trees {
		f.Add(source)
	}
	f.Fuzz(func(_ *testing.T, source string) {
		program, err := syntax.ParseFile(source)
		if fault, ok := errors.AsType[*syntax.Error](err); ok {
			_ = fault.In(source)
		}
		syntax.Walk(program, func(node syntax.Node) bool {
			_ = node.Range().In(source)
			return true
		})
	})
}

func FuzzTokenize(f *testing.F) {
	for source := range trees {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		end := 0
		for _, token := range append(syntax.Tokenize(source), syntax.Token{Span: syntax.Span{Start: len(source)}}) {
			if gap := source[end:token.Start]; strings.TrimFunc(gap, func(r rune) bool { return unicode.IsSpace(r) || r == '\\' || r == '\uFEFF' }) != "" {
				t.Fatalf("%q has no token", gap)
			}
			end = token.End
		}
	})
}
