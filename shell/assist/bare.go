package assist

import (
	"slices"
	"strings"

	sql "github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// queryCommand runs a query that is typed bare.
const queryCommand = "query"

// isBareQuery reports whether a typed entry begins with SELECT, or with a query's comments and nothing else.
func isBareQuery(text string) (commented bool) {
	for token := range sql.Tokens(text) {
		if token.Kind != sql.TokenComment {
			return strings.EqualFold(token.Text, "select") && strings.IndexAny(text[token.End:], " \t\r\n*") == 0
		}
		commented = strings.IndexAny(token.Text[2:], " \t") == 0 // --help is a mistake, and no comment.
	}
	return commented
}

// readBare takes apart queries, and the pipe that may follow them.
func (d *Document) readBare() {
	whole := newQuery(d.Text, syntax.Span{End: len(d.Text)})
	for i, token := range whole.tokens {
		if d.pipesAt(whole, i) {
			d.pipe = d.Text[token.Start:]
			break
		}
	}
	d.language, d.queries = Queries, splitQueries(d.Text[:len(d.Text)-len(d.pipe)])
}

// pipesAt tells a pipe into a command from the query language's bitwise or.
func (d *Document) pipesAt(q *query, i int) bool {
	if !q.is(i, "|") {
		return false
	}
	name := q.token(i + 1)
	isOperand := q.is(i+2, ".", "[", "(") && q.token(i+2).Start == name.End
	return !isOperand && (d.engine.shell.Command(name.Text) != nil || slices.Contains(d.engine.shell.Functions(), name.Text))
}

// isOptions reports whether a token is a comment such as --container products, which was meant as options, if mistyped ones.
func (d *Document) isOptions(token sql.Token) bool {
	text, isLine := strings.CutPrefix(token.Text, "--")
	name := text[:strings.IndexAny(text+" ", " \t\r=:;|")]
	command := d.engine.shell.Command(queryCommand)
	if !isLine || name == "" || command == nil {
		return false
	}
	var names []string
	for _, param := range command.Params() {
		if !param.Positional() && !param.ToolOnly {
			if names = append(names, param.Name); name == param.Name || slices.Contains(param.Aliases, name) {
				return true
			}
		}
	}
	return suggest.Nearest(name, names) != ""
}

// Script returns a typed entry in the script language, where a query needs its command.
func (d *Document) Script() string {
	if !d.IsQuery() {
		return d.Text
	}
	var words []string
	for _, q := range d.queries {
		if !q.isBlank() {
			words = append(words, ";", queryCommand, syntax.Quote(strings.TrimSpace(q.text)))
		}
		for _, token := range q.tokens {
			if len(words) > 0 && d.isOptions(token) {
				words = append(words, strings.TrimSpace(token.Text))
			}
		}
	}
	return strings.TrimPrefix(strings.Join(append(words, d.pipe), " "), "; ")
}
