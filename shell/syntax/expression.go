package syntax

import (
	"strconv"
	"strings"
)

func (p *parser) expression() Expr { return p.binary(1) }

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(precedence int) Expr {
	defer p.restore(p.scope)
	x := p.unary()
	for {
		p.space()
		op := LeadingOp(p.rest())
		if op.Precedence() < precedence {
			return x
		}
		p.take(len(op.String()), RoleOperator)
		p.deepen(&p.expressionDepth)
		p.skip(true)
		y := p.binary(op.RightPrecedence())
		x = &Binary{p.from(x.Range().Start), op, x, y}
	}
}

func (p *parser) unary() Expr {
	p.space()
	op := LeadingOp(p.rest())
	if !op.IsUnary() || op == Subtract && NumberLength(p.rest()[1:]) > 0 {
		return p.operand()
	}
	defer p.restore(p.scope)
	start := p.take(1, RoleOperator).Start
	p.deepen(&p.expressionDepth)
	x := p.unary()
	return &Unary{p.from(start), op, x}
}

func (p *parser) operand() Expr {
	switch {
	case p.atAny(`"'`):
		return p.quoted(RoleString)
	case p.at(`$"`):
		return p.template()
	case p.at("(") || p.at("$("):
		return p.path(p.parenthesised())
	case p.at("["):
		return p.array()
	case p.at("{"):
		return p.object()
	case p.atVariable() || p.at("."):
		return p.variable()
	case p.at("-") || NumberLength(p.rest()) > 0:
		return p.number()
	case identifierLength(p.rest()) > 0:
		return p.word(identifierLength(p.rest()))
	}
	p.expected("a value")
	return nil
}

func (p *parser) number() Expr {
	digits := strings.TrimPrefix(p.rest(), "-")
	number := p.word(len(p.rest()) - len(digits) + NumberLength(digits))
	var err error
	if strings.ContainsAny(number.Text, ".eE") {
		_, err = strconv.ParseFloat(number.Text, 64)
	} else {
		_, err = strconv.ParseInt(number.Text, 10, 64)
	}
	// A whole value in a JSON literal is only copied, so its digits survive.
	if p.space(); err != nil && (!p.inJSON || !p.atAny(",]}")) {
		p.refuse(number.Span, "the number %s does not fit in 64 bits; quote it to keep it as text", number.Text)
	}
	return number
}

func (p *parser) atVariable() bool {
	return p.at("$.") || p.at("$") && nameLength(p.rest()[1:]) > 0
}

// variable reads $name, $. or a bare dot, and the path after it.
func (p *parser) variable() Expr {
	if !p.at("$.") && !p.at(".") {
		return p.path(p.declaration("a variable"))
	}
	size := strings.IndexByte(p.rest(), '.')
	bare := size == 0
	if !startsWithLetter(p.rest()[size+1:]) {
		size++ // No property follows, so the dot is the input's own.
	}
	return p.path(&Input{p.take(size, RoleVariable), bare})
}

// path reads the .name and [index] steps that touch x.
func (p *parser) path(x Expr) Expr {
	var steps []Expr
	for {
		switch {
		case p.at(".") && startsWithLetter(p.rest()[1:]):
			span := p.take(1+nameLength(p.rest()[1:]), RoleProperty)
			steps = append(steps, &Literal{span, String, span.In(p.source)[1:]})
		case p.at(".["):
			p.take(1, RolePunctuation)
		case p.at("["):
			p.bracketed("]", func() { steps = append(steps, p.expression()) })
		case steps == nil:
			return x
		default:
			return &Path{p.from(x.Range().Start), x, steps}
		}
	}
}

// bracketed reads an opening bracket, its content and its closer.
func (p *parser) bracketed(closer string, content func()) Span {
	defer p.restore(p.scope)
	p.inBrackets, p.stopWord = true, ""
	start := p.pos
	if p.at("$") {
		p.take(1, RolePunctuation)
	}
	opener := p.take(1, RolePunctuation)
	p.deepen(&p.expressionDepth)
	p.space()
	content()
	if p.space(); p.atEnd() {
		p.unclosed(opener.Start, closer)
	}
	if !p.accept(closer, RolePunctuation) {
		p.expected(closer)
	}
	return p.from(start)
}

func (p *parser) parenthesised() Expr {
	var stmt Stmt
	span := p.bracketed(")", func() {
		p.inJSON = false
		stmt = p.pipeline(p.commandOrExpression)
	})
	if plain, ok := stmt.(*ExprStmt); ok {
		return &Paren{span, plain.X}
	}
	return &Capture{span, stmt}
}

// list reads the items of a JSON literal. The last may have a comma too.
func (p *parser) list(closer string, item func()) Span {
	return p.bracketed(closer, func() {
		p.inJSON = true
		for ; !p.atEnd() && !p.at(closer); p.space() {
			item()
			if p.space(); !p.accept(",", RolePunctuation) && !p.atEnd() && !p.at(closer) {
				p.expected("a comma or " + closer)
			}
		}
	})
}

func (p *parser) array() Expr {
	array := &Array{}
	array.Span = p.list("]", func() { array.Elements = append(array.Elements, p.expression()) })
	return array
}

func (p *parser) object() Expr {
	object := &Object{}
	object.Span = p.list("}", func() {
		key := p.key()
		if p.space(); !p.accept(":", RolePunctuation) {
			p.expected("a colon after the property name")
		}
		object.Members = append(object.Members, Member{key, p.expression()})
	})
	return object
}

func (p *parser) key() Expr {
	switch size := max(identifierLength(p.rest()), nameLength(p.rest())); {
	case p.atAny(`"'`):
		return p.quoted(RoleProperty)
	case p.at(`$"`):
		return p.template()
	case size > 0:
		return p.verbatim(size, RoleProperty)
	}
	p.expected("a property name")
	return nil
}

// atObject tells a JSON object from a block: its first token is a key and a colon.
func (p *parser) atObject() (found bool) {
	ahead := parser{scanner: scanner{source: p.source, pos: p.pos + 1}}
	_ = ahead.attempt(func() { // What is not a key begins a block.
		if ahead.skip(true); ahead.at(`$"`) {
			return
		}
		ahead.key()
		ahead.skip(false)
		found = ahead.at(":") && !ahead.at(`:\`) && !ahead.at(":/")
	})
	return found
}
