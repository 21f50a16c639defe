package syntax

import (
	"strings"
)

// MaxDepth limits the nesting of statements, and that of expressions.
const MaxDepth = 128

// Parse reads and checks typed or piped input. Its error is an [*Error],
// and the program then holds the statements before the fault.
func Parse(source string) (*Program, error) { return newParser(source).parse() }

// ParseFile is [Parse] for a script file, which may return outside a function.
func ParseFile(source string) (*Program, error) {
	p := newParser(source)
	p.canReturn = true
	return p.parse()
}

type parser struct {
	scanner
	scope
}

// scope is what the enclosing constructs allow.
type scope struct {
	statementDepth, expressionDepth int
	// pipes counts those before this point in every enclosing pipeline. Each stage runs within the one before.
	pipes int

	canBreak, canReturn bool
	inBrackets          bool   // line breaks are white space
	inJSON              bool   // strings have JSON's escapes
	inTemplate          bool   // commands are refused
	stopWord            string // the keyword that ends a command, as else does after if
}

func newParser(source string) *parser {
	p := &parser{scanner: scanner{source: withLineFeeds(source)}}
	if p.at(byteOrderMark) {
		p.pos = len(byteOrderMark)
	}
	return p
}

func (p *parser) parse() (*Program, error) {
	program := &Program{Span: Span{0, len(p.source)}}
	if fault := p.attempt(func() { p.program(program) }); fault != nil {
		return program, fault
	}
	return program, nil
}

// restore puts back the scope that a construct found: defer p.restore(p.scope).
func (p *parser) restore(outer scope) { p.scope = outer }

// space passes white space up to the next token of the same statement.
func (p *parser) space() { p.skip(p.inBrackets) }

func (p *parser) deepen(depth *int) {
	if *depth++; *depth > MaxDepth {
		p.fail(Span{p.last, p.last}, "this is nested more than %d deep; split it up with variables or functions", MaxDepth)
	}
}

// refuse fails a static check, unless the text is only being labelled.
func (p *parser) refuse(span Span, format string, args ...any) {
	if !p.labelling {
		p.fail(span, format, args...)
	}
}

func (p *parser) program(program *Program) {
	p.statements(&program.Stmts)
	if !p.atEnd() {
		p.fail(Span{p.pos, p.pos + 1}, "this } closes nothing; remove it")
	}
}

// statements reads up to a closing brace or the end.
func (p *parser) statements(list *[]Stmt) {
	for {
		for p.skip(false); p.atAny(";\n"); p.skip(false) {
			p.take(1, RoleSeparator)
		}
		if p.atEnd() || p.at("}") {
			return
		}
		*list = append(*list, p.pipeline(p.statement))
		if !p.atEnd() && !p.atAny(";\n}") && p.source[p.last-1] != '}' {
			p.expected("a new line or ; after the statement")
		}
	}
}

// pipeline reads stages joined by |, and the white space after them.
func (p *parser) pipeline(stage func() Stmt) Stmt {
	defer p.restore(p.scope)
	start := p.pos
	stages := []Stmt{stage()}
	for p.space(); p.accept("|", RoleSeparator); p.space() {
		if p.pipes++; p.pipes == MaxDepth {
			p.fail(p.from(start), "this pipeline has more than %d stages; split it up with variables", MaxDepth)
		}
		p.last = p.pos
		p.skip(true)
		stages = append(stages, stage())
	}
	if len(stages) == 1 {
		return stages[0]
	}
	return &Pipeline{p.from(start), stages}
}

func (p *parser) statement() Stmt {
	defer p.restore(p.scope)
	p.deepen(&p.statementDepth)
	start := p.pos
	switch keyword := p.keyword(); keyword {
	case "", "exec":
	case "else", "in":
		p.fail(p.take(len(keyword), RoleKeyword), "%s cannot begin a statement; see help statements", keyword)
	default:
		p.take(len(keyword), RoleKeyword)
		return p.control(keyword, start)
	}
	if p.at("{") && !p.atObject() {
		return p.block()
	}
	if assign := p.assignment(); assign != nil {
		return assign
	}
	return p.commandOrExpression()
}

// keyword returns the keyword that comes next, in lower case, or "".
func (p *parser) keyword() string {
	word := p.rest()[:identifierLength(p.rest())]
	word, _, _ = strings.Cut(word, "$")
	if !isKeyword(word) {
		return ""
	}
	return strings.ToLower(word)
}

// acceptKeyword consumes keyword if it comes next, on this line or a later one.
func (p *parser) acceptKeyword(keyword string) bool {
	before := p.scanner
	for p.skip(true); p.at(";"); p.skip(true) {
		p.take(1, RoleSeparator)
	}
	if p.keyword() != keyword {
		p.scanner = before
		return false
	}
	p.take(len(keyword), RoleKeyword)
	return true
}

func (p *parser) expectKeyword(keyword string) {
	if !p.acceptKeyword(keyword) {
		p.skip(true)
		p.expected(keyword)
	}
}

func (p *parser) condition() Expr {
	x := p.expression()
	if p.space(); p.at("=") {
		p.fail(Span{p.pos, p.pos + 1}, "a condition cannot assign; compare with ==")
	}
	return x
}

// control reads the rest of a statement that began with keyword.
func (p *parser) control(keyword string, start int) Stmt {
	switch keyword {
	case "if":
		stmt := &If{Cond: p.condition(), Then: p.bodyUntil("else")}
		if p.acceptKeyword("else") {
			stmt.Else = p.body()
		}
		stmt.Span = p.from(start)
		return stmt
	case "while", "do", "loop":
		return p.loop(keyword, start)
	case "for":
		p.space()
		variable := p.declaration("a variable")
		p.expectKeyword("in")
		p.canBreak = true
		list, body := p.expression(), p.body()
		return redirectWhole(&For{p.from(start), variable, list, body}, body)
	case "def":
		return p.def(start)
	case "return":
		if !p.canReturn {
			p.refuse(p.from(start), "return is outside a function or script file; use exit to leave the shell")
		}
		var value Expr
		if p.space(); !p.atCommandEnd() {
			value = p.expression()
		}
		return &Return{p.from(start), value}
	}
	if !p.canBreak {
		p.refuse(p.from(start), "%s is outside a loop; it needs one in the same function or file", keyword)
	}
	return &Branch{p.from(start), keyword == "continue"}
}

func (p *parser) loop(keyword string, start int) Stmt {
	p.canBreak = true
	loop := &Loop{BodyFirst: keyword == "do"}
	switch keyword {
	case "while":
		loop.Cond, loop.Body = p.condition(), p.body()
	case "do":
		loop.Body = p.bodyUntil("while")
		p.expectKeyword("while")
		loop.Cond = p.condition()
	default:
		loop.Body = p.body()
	}
	loop.Span = p.from(start)
	return redirectWhole(loop, loop.Body)
}

// redirectWhole gives a loop the redirects after its braces. On the body, each pass would replace the file.
func redirectWhole(loop, body Stmt) Stmt {
	block, braced := body.(*Block)
	if !braced || block.Redirects == nil {
		return loop
	}
	whole := &Block{Span: loop.Range(), Stmts: []Stmt{loop}, Redirects: block.Redirects}
	block.Redirects = nil
	return whole
}

// body reads the statement that a control statement governs. A pipe after braces
// belongs to the whole control statement.
func (p *parser) body() Stmt {
	if p.skip(true); p.at("{") {
		return p.statement()
	}
	return p.pipeline(p.statement)
}

func (p *parser) bodyUntil(keyword string) Stmt {
	defer p.restore(p.scope)
	p.stopWord = keyword
	return p.body()
}

func (p *parser) block() Stmt {
	p.stopWord = ""
	start := p.take(1, RolePunctuation).Start
	block := &Block{}
	p.statements(&block.Stmts)
	if !p.accept("}", RolePunctuation) {
		p.unclosed(start, "}")
	}
	for p.space(); p.atRedirect(); p.space() {
		block.Redirects = p.redirect(block.Redirects)
	}
	block.Span = p.from(start)
	return block
}

func (p *parser) def(start int) Stmt {
	p.space()
	size := identifierLength(p.rest())
	if kind, name := Classify(p.rest()[:size]); size == 0 || kind != Word || isKeyword(name) {
		p.expected("a name for the function")
	}
	def := &Def{Name: p.verbatim(size, RoleFunction)}
	if p.space(); p.atAny("[(") {
		def.Params = p.parameters()
	}
	p.canBreak, p.canReturn = false, true
	def.Body = p.body()
	def.Span = p.from(start)
	return def
}

func (p *parser) parameters() []*Variable {
	closer := "]"
	if p.at("(") {
		closer = ")"
	}
	p.take(1, RolePunctuation)
	var params []*Variable
	named := map[string]bool{}
	for p.skip(true); !p.accept(closer, RolePunctuation); p.skip(true) {
		param := p.declaration("a parameter name or " + closer)
		if named[param.Name] {
			p.refuse(param.Span, "the parameter %s is named twice; rename one", param.Name)
		}
		params, named[param.Name] = append(params, param), true
		p.skip(true)
		p.accept(",", RolePunctuation)
	}
	return params
}

// declaration reads a variable name whose $ is optional.
func (p *parser) declaration(what string) *Variable {
	name, size := declaredName(p.rest())
	if name == "" {
		p.expected(what)
	}
	return &Variable{p.take(size, RoleVariable), name}
}

func declaredName(text string) (name string, size int) {
	bare := strings.TrimPrefix(text, "$")
	name = bare[:nameLength(bare)]
	return name, len(text) - len(bare) + len(name)
}

// assignment reads an assignment, or returns nil if none comes next.
func (p *parser) assignment() *Assign {
	name, size := declaredName(p.rest())
	after := strings.TrimLeft(p.rest()[size:], " \t")
	var op Op
	if startsWithAny(after, "+-*/") {
		op, after = LeadingOp(after[:1]), after[1:]
	}
	if name == "" || !strings.HasPrefix(after, "=") || strings.HasPrefix(after, "==") || !p.at("$") && !startsWithLetter(name) {
		return nil
	}
	variable := p.declaration("a variable")
	p.space()
	p.take(len(op.String())+len("="), RoleOperator)
	p.skip(true)
	value := p.expression()
	return &Assign{p.from(variable.Start), variable, op, value}
}
