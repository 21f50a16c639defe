package syntax

import (
	"slices"
	"strings"
	"unicode"
)

func (p *parser) commandOrExpression() Stmt {
	if p.keyword() == "exec" || !p.atExpression() {
		return p.command()
	}
	x := p.expression()
	return &ExprStmt{x.Range(), x}
}

// atExpression tells an expression from a command's name, which may be a path such as
// ./seed.csh or 01-seed.csh.
func (p *parser) atExpression() bool {
	if p.atAny(`$"'([{!+-`) {
		return true
	}
	word := p.rest()[:wordLength(p.rest())]
	isFile := strings.HasSuffix(strings.ToLower(word), ".csh")
	switch kind, _ := Classify(word); {
	case kind != Word:
		return true
	case p.at("."):
		return !isFile && !strings.ContainsAny(word, `/\`)
	case NumberLength(word) > 0:
		return !isFile && !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' })
	}
	op := LeadingOp(strings.TrimLeft(p.rest()[identifierLength(p.rest()):], " \t"))
	return word != "" && (op == Equal || op == NotEqual) && p.inBrackets
}

func (p *parser) command() Stmt {
	start := p.pos
	command := &Command{Exec: p.keyword() == "exec"}
	switch size := wordLength(p.rest()); {
	case command.Exec:
		p.take(len("exec"), RoleKeyword)
		p.space()
		command.Name = p.value("a command name or script path")
	case size == 0:
		p.expected("a command")
	default:
		command.Name = p.verbatim(size, RoleCommand)
	}
	if p.inTemplate {
		p.refuse(p.from(start), `a command cannot run inside $"…"; put its result in a variable first`)
	}
	for p.space(); !p.atCommandEnd(); p.space() {
		if p.atRedirect() {
			command.Redirects = p.redirect(command.Redirects)
		} else {
			last := len(command.Args) - 1
			command.Args = append(command.Args, p.argument(last >= 0 && command.Args[last].Value == nil))
		}
	}
	command.Span = p.from(start)
	return command
}

func (p *parser) atCommandEnd() bool {
	return p.atEnd() || p.atAny(";\n|})") || p.stopWord != "" && p.keyword() == p.stopWord
}

func (p *parser) atRedirect() bool { return p.at(">") || p.at("2>") }

// redirect reads one redirection and adds it to earlier.
func (p *parser) redirect(earlier []*Redirect) []*Redirect {
	start := p.pos
	redirect := &Redirect{Errors: p.at("2")}
	size := strings.IndexByte(p.rest(), '>') + 1
	if redirect.Append = startsWithAny(p.rest()[size:], ">"); redirect.Append {
		size++
	}
	p.take(size, RoleRedirect)
	if p.space(); p.at("&") {
		p.fail(p.from(start), "streams cannot be merged; name a file")
	}
	redirect.Target = p.value("a file name")
	redirect.Span = p.from(start)
	if slices.ContainsFunc(earlier, func(other *Redirect) bool { return other.Errors == redirect.Errors }) {
		p.refuse(redirect.Span, "this output is redirected twice; keep one target")
		return earlier
	}
	return append(earlier, redirect)
}

func (p *parser) argument(afterOption bool) *Arg {
	start := p.pos
	arg := &Arg{}
	arg.Option, arg.Prefix = leadingOption(p.rest())
	p.take(len(arg.Prefix), RoleOption)
	switch {
	case arg.Option == "" && !afterOption:
		arg.Value = p.value("an argument")
	case arg.Option != "" && strings.HasSuffix(arg.Prefix, arg.Option):
	case arg.Option != "" && wordLength(p.rest()) == 0 && !p.atAny(`"'([{`):
		arg.Value = p.verbatim(0, RoleWord)
	default:
		arg.Value = p.optionValue()
	}
	arg.Span = p.from(start)
	return arg
}

// optionValue reads a value, which may be a pair such as id=$id or city="New York".
func (p *parser) optionValue() Expr {
	start := p.pos
	name := strings.TrimPrefix(p.rest(), "@")
	value, isPair := strings.CutPrefix(name[nameLength(name):], "=")
	if !isPair || nameLength(name) == 0 || !startsWithAny(value, `$"'([{`) {
		return p.value("a value")
	}
	parts := []Expr{p.verbatim(len(p.rest())-len(value), RoleWord), p.value("a value")}
	return &Template{p.from(start), parts}
}

// leadingOption returns the name in a leading option, and its text up to the value.
func leadingOption(text string) (name, prefix string) {
	word := text[:wordLength(text)]
	bare := strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	if len(bare) == len(word) || !startsWithLetter(bare) {
		return "", ""
	}
	if separator := strings.IndexAny(bare, "=:"); separator >= 0 {
		return bare[:separator], word[:len(word)-len(bare)+separator+1]
	}
	return bare, word
}

// value reads a word, or one operand.
func (p *parser) value(what string) Expr {
	switch size := wordLength(p.rest()); {
	case p.atAny(`"'([{`) || p.at(`$"`) || p.at("$("):
		return p.operand()
	case p.atVariable():
		return p.joined()
	case size == 1 && p.at("$"):
		return &Input{Span: p.take(size, RoleVariable)}
	case p.at(".[") && NumberLength(p.rest()[2:]) > 0:
		return p.operand()
	case size > 0:
		return p.word(size)
	}
	p.expected(what)
	return nil
}

// joined reads a variable with the words and variables that touch it, as in $2/$3.
func (p *parser) joined() Expr {
	start := p.pos
	var parts []Expr
	for end := start; ; {
		if p.atVariable() {
			parts = append(parts, p.variable())
			continue
		}
		if p.pos >= end {
			end = p.pos + wordLength(p.rest())
		}
		if p.pos == end {
			break
		}
		size := end - p.pos
		if dollar := strings.IndexByte(p.source[p.pos+1:end], '$'); dollar >= 0 {
			size = dollar + 1
		}
		parts = append(parts, p.verbatim(size, RoleWord))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &Template{p.from(start), parts}
}
