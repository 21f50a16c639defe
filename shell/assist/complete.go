package assist

import (
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/manual"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// Completion is what fits at a cursor.
type Completion struct {
	// Span is the text that an item replaces.
	syntax.Span
	Items []Item
	// Loading means that names are on their way, so asking again may give more.
	Loading bool
}

// Item is one way to go on.
type Item struct {
	// Label and Detail are for showing. They can hold stored text, control characters included.
	Label, Detail string
	// Text is what to insert, quoted for where it stands.
	Text string
	Kind Kind
	// Open means that more of the same word may follow, so a space should not.
	Open bool
}

// Complete returns what fits at a cursor.
func (d *Document) Complete(offset int) Completion {
	before := d.tokenBefore(offset)
	var token syntax.Token
	if before >= 0 {
		token = d.tokens[before]
	}
	touching := before >= 0 && offset <= token.End
	q, call := d.queryAt(offset), d.invocationAt(offset)
	literal := touching && isQuoted(token.In(d.Text)) && (q == nil || !q.template)
	if touching && token.Role == syntax.RoleComment || q == nil && d.IsQuery() {
		return Completion{}
	}
	if completion, found := d.completeVariable(offset); found && !literal && !d.IsQuery() {
		return completion
	}
	switch {
	case q != nil:
		return d.completeQuery(q, offset)
	case touching && (token.Role == syntax.RoleCommand || token.Role == syntax.RoleKeyword):
		return d.completeCommand(syntax.Span{Start: token.Start, End: offset})
	case call != nil && d.isInBrackets(call, offset):
	case call != nil && offset > call.name.End:
		return d.completeArgument(call, offset)
	case before < 0 || token.Role == syntax.RoleSeparator || slices.Contains([]string{"{", "(", "else", "do", "loop"}, token.In(d.Text)):
		return d.completeCommand(syntax.Span{Start: offset, End: offset})
	}
	return Completion{}
}

// isInBrackets reports whether a cursor is within a call's JSON or expression, where no option fits.
func (d *Document) isInBrackets(call *invocation, offset int) bool {
	depth := 0
	for _, token := range d.tokens[:d.tokenBefore(offset)+1] {
		switch text := token.In(d.Text); {
		case token.Start < call.Start || token.Role != syntax.RolePunctuation:
		case isOpener(text):
			depth++
		case isCloser(text):
			depth--
		}
	}
	return depth > 0
}

// Prefetch starts to load the names that Complete would need at a cursor.
func (d *Document) Prefetch(offset int) {
	if q := d.queryAt(offset); q != nil {
		if slices.ContainsFunc(q.tokens, isDot) {
			d.sampleFor(q)
		}
	} else if call := d.invocationAt(offset); call != nil && offset > call.name.End {
		switch call.at(d.Text, offset).param.Complete {
		case shell.Location, shell.DatabaseName, shell.ContainerName:
			d.completeArgument(call, offset)
		default:
		}
	}
}

func (d *Document) completeCommand(span syntax.Span) Completion {
	typed := span.In(d.Text)
	if isScript(typed) {
		return d.completeFile(span, typed, ".csh")
	}
	items := matching(typed, d.statementStarts())
	if typed != "" {
		items = append(items, d.completeFile(span, typed, ".csh").only(File, typed)...)
	}
	return Completion{Span: span, Items: items}
}

// only returns the items of one kind that begin with a prefix.
func (c Completion) only(kind Kind, prefix string) []Item {
	return slices.DeleteFunc(c.Items, func(item Item) bool { return item.Kind != kind || !hasPrefixFold(item.Label, prefix) })
}

// statementStarts returns the words that can begin a statement.
func (d *Document) statementStarts() (items []Item) {
	for _, command := range d.engine.shell.Commands() {
		items = append(items, Item{Label: command.Name, Text: command.Name, Detail: command.Summary, Kind: Command})
	}
	items = append(items, words(Function, d.functions()...)...)
	keywords := slices.DeleteFunc(syntax.Keywords(), func(word string) bool { return word == "in" })
	if d.language == Typed && len(d.tokens) <= 1 {
		items = append(items, Item{Label: "SELECT", Text: "SELECT", Detail: "Query the current container.", Kind: Keyword})
	}
	return append(items, words(Keyword, keywords...)...)
}

func (d *Document) completeArgument(call *invocation, offset int) Completion {
	arg := call.at(d.Text, offset)
	if typed := d.Text[arg.Start:offset]; strings.Trim(typed, "-") == "" && typed != "" ||
		arg.isOption() && (!arg.hasValue(d.Text) || offset < arg.value.Start) {
		return d.completeOption(call, syntax.Span{Start: arg.Start, End: offset})
	}
	span := syntax.Span{Start: arg.value.Start, End: offset}
	typed := unquote(span.In(d.Text))
	if value := arg.value.In(d.Text); isQuoted(value) {
		if _, size, closed := syntax.ReadString(value); closed {
			span.End = max(offset, span.Start+size)
		}
	}
	completion := d.completeValue(call, arg, span, typed)
	// With nothing else to offer, and nothing owed, the options are what can come next.
	if len(completion.Items) == 0 && !completion.Loading && arg.Start == offset && (arg.param.Name == "" || arg.param.Positional() && !arg.param.Required) {
		return d.completeOption(call, span)
	}
	return completion
}

func (d *Document) completeOption(call *invocation, span syntax.Span) Completion {
	if call.command == nil {
		return Completion{}
	}
	typed := strings.TrimLeft(span.In(d.Text), "-")
	var items []Item
	for _, param := range manual.Params(call.command) {
		given := slices.ContainsFunc(call.arguments, func(arg argument) bool { return arg.param.Name == param.Name && arg.Start != span.Start })
		if param.Positional() || given && !param.Many ||
			param.Complete == shell.ConnectionName && len(d.engine.shell.Connections(shell.Caller{})) == 0 {
			continue
		}
		if slices.Contains(param.Aliases, typed) && !strings.HasPrefix(param.Name, typed) {
			return Completion{Span: span, Items: []Item{optionItem(param)}}
		}
		items = append(items, optionItem(param))
	}
	return Completion{Span: span, Items: matching("--"+typed, items)}
}

func optionItem(param shell.Param) Item {
	return Item{Label: param.Label(), Text: param.Label(), Detail: param.Help, Kind: Option}
}

func words(kind Kind, names ...string) []Item {
	items := make([]Item, len(names))
	for i, name := range names {
		items[i] = Item{Label: name, Text: name, Kind: kind}
	}
	return items
}

// matching keeps the items that begin with what was typed, in any letter case. If none does,
// it keeps those that hold it. It reuses their slice.
func matching(typed string, items []Item) []Item {
	matches := func(item Item) bool { return hasPrefixFold(item.Label, typed) }
	if !slices.ContainsFunc(items, matches) {
		inside := strings.ToLower(strings.TrimLeft(typed, "-$"))
		matches = func(item Item) bool { return len(inside) > 1 && strings.Contains(strings.ToLower(item.Label), inside) }
	}
	return slices.DeleteFunc(items, func(item Item) bool { return !matches(item) })
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
