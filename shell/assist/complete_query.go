package assist

import (
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/nosql"
	sql "github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/shape"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// usualAlias is what people call a document, and so what it is called until FROM says otherwise.
const usualAlias = "c"

// completeQuery first decides what kind of thing fits at the cursor, and then finds names.
func (d *Document) completeQuery(q *query, offset int) Completion {
	cursor := q.inner(offset)
	span, previous := sql.Span{Start: cursor, End: cursor}, q.tokenBefore(cursor)
	switch token := q.token(previous); {
	case q.outer(span).Start != offset:
		return Completion{} // It is in the middle of an escape.
	case previous < 0 || cursor > token.End || token.Kind == sql.TokenOperator:
	case isWord(token):
		span.Start = token.Start
		previous--
	case token.Kind == sql.TokenString:
		return d.completeString(q, previous, cursor)
	default:
		return Completion{} // It is in a number or a comment.
	}
	for q.token(previous).Kind == sql.TokenComment {
		previous--
	}
	typed := q.text[span.Start:span.End]

	var completion Completion
	switch {
	case q.is(previous, "."):
		span.Start = q.tokens[previous].Start
		if steps, isPath := q.pathEndingAt(previous - 1); isPath {
			known := d.sampleFor(q)
			completion.Items, completion.Loading = q.properties(known, "", steps), known.loading
		}
	case previous < 0 && (q.call == nil || d.isWholeQuery(q)):
		completion.Items = words(Keyword, "SELECT")
	case q.is(previous, "ORDER", "GROUP"):
		completion.Items = words(Keyword, "BY")
	case q.is(previous, "FROM"):
		completion.Items = words(Variable, q.firstRoot())
	case q.is(previous, "AS", "JOIN", "TOP", "OFFSET", "LIMIT"):
	case q.endsOperand(previous) && !q.is(previous-1, "TOP"):
		completion.Items = words(Keyword, followers[q.clauseAt(previous)]...)
	default:
		completion = d.operands(q, previous, typed)
	}
	return q.narrow(completion, span, typed)
}

// completeString offers the strings that keep coming back in the property that one is compared with.
func (d *Document) completeString(q *query, at, cursor int) (completion Completion) {
	token := q.tokens[at]
	typed, _, closed := syntax.ReadString(q.text[token.Start:cursor])
	steps, isPath := q.pathEndingAt(at - 2)
	if closed || !isPath || !q.is(at-1, "=", "!=", "<>") {
		return Completion{}
	}
	known := d.sampleFor(q)
	field, _ := known.shape.At(steps)
	for _, text := range field.Values {
		completion.Items = append(completion.Items, Item{Label: text, Text: stringLiteral(text, token.Text[0] == '\''), Kind: String})
	}
	if _, _, closed := syntax.ReadString(token.Text); !closed {
		token.End = cursor
	}
	completion.Loading = known.loading
	return q.narrow(completion, token.Span, typed)
}

// narrow keeps the items that match, and fits them to the document.
func (q *query) narrow(completion Completion, span sql.Span, typed string) Completion {
	completion.Span, completion.Items = q.outer(span), matching(typed, completion.Items)
	for i, item := range completion.Items {
		completion.Items[i].Text = q.escape(item.Text)
	}
	return completion
}

// followers are the words that can come after an operand, by the clause that it is in.
var followers = map[string][]string{
	"SELECT": {"FROM", "AS", "AND", "OR", "IN", "BETWEEN", "LIKE", "NOT"},
	"FROM":   {"WHERE", "JOIN", "ORDER BY", "GROUP BY", "OFFSET", "AS", "IN"},
	"WHERE":  {"AND", "OR", "ORDER BY", "GROUP BY", "OFFSET", "IN", "BETWEEN", "LIKE", "NOT", "ESCAPE"},
	"GROUP":  {"ORDER BY", "OFFSET"},
	"ORDER":  {"ASC", "DESC", "OFFSET"},
	"OFFSET": {"LIMIT"},
}

// clauseAt returns the keyword of the clause that a token is in. A condition alone counts as WHERE.
func (q *query) clauseAt(i int) string {
	for closed := 0; i >= 0; i-- {
		switch token := q.tokens[i]; {
		case isCloser(token.Text):
			closed++
		case isOpener(token.Text):
			closed = max(closed-1, 0)
		case closed == 0 && token.Kind == sql.TokenKeyword && q.is(i, "SELECT", "FROM", "WHERE", "GROUP", "ORDER", "OFFSET", "LIMIT"):
			return strings.ToUpper(token.Text)
		}
	}
	return "WHERE"
}

func (q *query) endsOperand(i int) bool {
	switch token := q.token(i); token.Kind {
	case sql.TokenIdent:
		return q.kindOf(i) != Keyword
	case sql.TokenConstant, sql.TokenParameter, sql.TokenNumber, sql.TokenString:
		return true
	default:
		return isCloser(token.Text) || q.is(i, "ASC", "DESC") ||
			q.is(i, "*") && (q.is(i-1, "SELECT", "DISTINCT") || q.is(i-2, "TOP"))
	}
}

// operands returns what can begin an expression. A property is offered with its alias in front.
func (d *Document) operands(q *query, previous int, typed string) (completion Completion) {
	aliases := q.aliases()
	if len(aliases) == 0 {
		aliases = []alias{{name: q.firstRoot()}}
	}
	var items []Item
	for _, a := range aliases {
		if !slices.ContainsFunc(items, func(item Item) bool { return item.Label == a.name }) {
			items = append(items, Item{Label: a.name, Text: a.name, Detail: "alias", Kind: Variable, Open: true})
		}
	}
	if root := aliases[0]; !root.opaque {
		known := d.sampleFor(q)
		items = append(items, q.properties(known, root.name, root.steps)...)
		completion.Loading = known.loading
	}
	switch {
	case q.is(previous, "SELECT"):
		items = append(items, words(Keyword, "*", "VALUE", "DISTINCT", "TOP")...)
	case q.is(previous, "DISTINCT") || q.is(previous-1, "TOP"):
		items = append(items, words(Keyword, "*", "VALUE")...)
	case q.is(previous, "("):
		items = append(items, words(Keyword, "SELECT")...)
	case q.is(previous, "BY") && q.is(previous-1, "ORDER"):
		items = append(items, words(Keyword, "RANK")...)
	case q.is(previous, "NOT") && q.endsOperand(previous-1):
		return Completion{Items: words(Keyword, "IN", "BETWEEN", "LIKE")}
	}
	// The functions would bury the rest, so they wait for a first letter.
	if typed != "" {
		items = append(items, words(Keyword, "NOT", "EXISTS", "ARRAY")...)
		items = append(items, words(Literal, "true", "false", "null", "undefined")...)
		for _, f := range nosql.Functions() {
			items = append(items, Item{Label: f.Name, Text: f.Name + "(", Detail: f.Description, Kind: Function, Open: true})
		}
	}
	completion.Items = items
	return completion
}

// firstRoot returns the name that the query's first path starts from.
func (q *query) firstRoot() string {
	for i, token := range q.tokens {
		if token.Kind == sql.TokenIdent && q.is(i+1, ".") && !q.is(i, "udf") {
			return token.Text
		}
	}
	return usualAlias
}

// properties offers the members of what some steps lead to, each after a prefix.
func (q *query) properties(known listing, prefix string, steps []string) (items []Item) {
	fields := known.shape.Members(steps)
	if len(steps) == 0 && len(fields) > 0 {
		fields = append(fields, shape.Field{Path: "_etag", Types: []string{"string"}}, shape.Field{Path: "_ts", Types: []string{"number"}})
	}
	for _, field := range fields {
		step := "." + field.Path
		if !sql.IsName(field.Path) {
			step = "[" + stringLiteral(field.Path, q.quote == '"') + "]"
		}
		items = append(items, Item{Label: field.Path, Text: prefix + step, Detail: strings.Join(field.Types, " or "), Kind: Property, Open: true})
	}
	return items
}

// stringLiteral spells any text as a printable string, in single quotes if asked and if that needs no escape.
func stringLiteral(text string, single bool) string {
	literal := render.Escape(string(rawjson.Quote(text)))
	if single && !strings.ContainsAny(literal, `'\`) {
		return "'" + text + "'"
	}
	return literal
}

// sampleFor returns what is known of the container that a query reads.
func (d *Document) sampleFor(q *query) listing {
	where := d.placeOf(q.call)
	if where.Database == "" || where.Container == "" {
		return listing{}
	}
	return d.engine.catalog.lookUp(where)
}

// isWholeQuery tells an argument that takes a query from an option that takes a condition.
func (d *Document) isWholeQuery(q *query) bool {
	param := q.call.at(d.Text, q.Start).param
	return param.Positional() || param.Name == "query"
}

func isDot(token sql.Token) bool { return token.Text == "." }
