package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// maxTokens bounds the tree, which can be fifty times the size of its source.
const maxTokens = 10_000_000

// withLineFeeds mends text whose lines end in a carriage return alone. No offset moves.
func withLineFeeds(source string) string {
	if strings.Contains(source, "\n") {
		return source
	}
	return strings.ReplaceAll(source, "\r", "\n")
}

// scanner walks the source. What a character means depends on where it stands,
// so the parser asks for the kind of token that fits.
type scanner struct {
	source    string
	pos       int
	last      int // where the last token ended, comments and separators aside
	labelling bool
	tokens    []Token
	taken     int // tokens, when not labelling
}

func (s *scanner) rest() string          { return s.source[s.pos:] }
func (s *scanner) atEnd() bool           { return s.pos >= len(s.source) }
func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

// atAny reports whether the next character is one of chars.
func (s *scanner) atAny(chars string) bool { return startsWithAny(s.rest(), chars) }

func (s *scanner) peek() byte {
	if s.atEnd() {
		return 0
	}
	return s.source[s.pos]
}

// from returns the span from start to the end of the last token.
func (s *scanner) from(start int) Span { return Span{start, s.last} }

// take consumes the next size bytes as one token.
func (s *scanner) take(size int, role Role) Span {
	span := Span{s.pos, s.pos + size}
	s.pos = span.End
	if role != RoleComment && role != RoleSeparator {
		s.last = span.End
	}
	if s.labelling && size > 0 {
		s.tokens = append(s.tokens, Token{span, role})
	} else if size > 0 {
		if s.taken++; s.taken > maxTokens {
			s.fail(span, "the script has more than %d words and symbols; split it, or put its data in a file to import", maxTokens)
		}
	}
	return span
}

// accept consumes text if it comes next.
func (s *scanner) accept(text string, role Role) bool {
	found := s.at(text)
	if found {
		s.take(len(text), role)
	}
	return found
}

// skip passes white space, comments and continued lines, and line breaks too if lines is set.
func (s *scanner) skip(lines bool) {
	for !s.atEnd() {
		switch r, size := utf8.DecodeRuneInString(s.rest()); {
		case r == '#':
			line, _, _ := strings.Cut(s.rest(), "\n")
			s.take(len(strings.TrimSuffix(line, "\r")), RoleComment)
		case s.at("\\\n") || s.at("\\\r\n"):
			s.pos += strings.IndexByte(s.rest(), '\n') + 1
			if s.atEnd() {
				s.fail(Span{s.pos, s.pos}, "the line ends in \\, but no line follows")
			}
		case r == '\n' && !lines, !unicode.IsSpace(r):
			return
		default:
			s.pos += size
		}
	}
}

// fail abandons the parse. A fault at the very end means that the input is unfinished.
func (s *scanner) fail(span Span, format string, args ...any) {
	panic(&Error{Span: span, Message: fmt.Sprintf(format, args...), Incomplete: span.Start == len(s.source)})
}

// expected fails at what comes next.
func (s *scanner) expected(what string) {
	switch {
	case s.atEnd():
		panic(&Error{Span: Span{s.last, s.last}, Message: "expected " + what + ", but the input ended", Incomplete: true})
	case s.peek() == '\n':
		s.fail(Span{s.last, s.last}, "expected %s, but the line ended", what)
	}
	_, size := utf8.DecodeRuneInString(s.rest())
	next := Span{s.pos, s.pos + max(size, nameLength(s.rest()))}
	s.fail(next, "expected %s, but found %q", what, next.In(s.source))
}

// unclosed fails at an opening quote or bracket that the input never closes.
func (s *scanner) unclosed(start int, closer string) {
	message := fmt.Sprintf("this %s is never closed; add %s", s.source[start:start+1], closer)
	panic(&Error{Span: Span{start, start + 1}, Message: message, Incomplete: true})
}

// attempt runs parse and returns the fault that ended it, if any.
func (s *scanner) attempt(parse func()) (fault *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			if fault, ours = cause.(*Error); !ours {
				panic(cause)
			}
		}
	}()
	parse()
	return nil
}

func startsWithAny(text, chars string) bool {
	return text != "" && strings.IndexByte(chars, text[0]) >= 0
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r == '_' || unicode.IsLetter(r)
}

// runLength measures the leading characters of text that belong.
func runLength(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

// nameLength measures a leading variable or property name. A hyphen counts only inside it.
func nameLength(text string) int {
	size := runLength(text, isNameRune)
	for size > 0 && strings.HasPrefix(text[size:], "-") {
		more := runLength(text[size+1:], isNameRune)
		if more == 0 {
			break
		}
		size += 1 + more
	}
	return size
}

// identifierLength measures leading unquoted text in an expression.
func identifierLength(text string) int {
	if !startsWithLetter(strings.TrimPrefix(text, "/")) {
		return 0
	}
	return runLength(text, func(r rune) bool { return isNameRune(r) || strings.ContainsRune(`-.\$/`, r) })
}

// wordLength measures leading unquoted text in a command. Brackets belong to it as in /tags/[]/?,
// and so does a # inside it: reading `rm *#1` as `rm *` would lose data.
func wordLength(text string) int {
	brackets := 0
	for i, r := range text {
		switch {
		case r == '[' && i > 0:
			brackets++
		case r == ']' && brackets > 0:
			brackets--
		case r == '#' && i > 0 && i+1 < len(text) && !startsWithAny(text[i+1:], " \t\r\n"):
		case unicode.IsSpace(r) || strings.ContainsRune(`|;>()[]{}'"#`, r):
			return i
		}
	}
	return len(text)
}

// NumberLength measures the unsigned number that text begins with, if any.
func NumberLength(text string) int {
	digitsAfter := func(start int) int {
		return runLength(text[start:], func(r rune) bool { return '0' <= r && r <= '9' })
	}
	size := digitsAfter(0)
	if size == 0 {
		return 0
	}
	if startsWithAny(text[size:], ".") && digitsAfter(size+1) > 0 {
		size += 1 + digitsAfter(size+1)
	}
	if startsWithAny(text[size:], "eE") {
		exponent := size + 1
		if startsWithAny(text[exponent:], "+-") {
			exponent++
		}
		if digits := digitsAfter(exponent); digits > 0 {
			size = exponent + digits
		}
	}
	return size
}

// Classify returns the literal that an unquoted word stands for. A number loses its leading zeros.
func Classify(word string) (Kind, string) {
	digits := strings.TrimPrefix(word, "-")
	switch {
	case digits != "" && NumberLength(digits) == len(digits):
		sign := word[:len(word)-len(digits)]
		for digits[0] == '0' && startsWithAny(digits[1:], "0123456789") {
			digits = digits[1:]
		}
		return Number, sign + digits
	case strings.EqualFold(word, "true") || strings.EqualFold(word, "false"):
		return Bool, word
	case strings.EqualFold(word, "null"):
		return Null, word
	}
	return Word, word
}

// IsPadded reports whether the literal is a number that was written with leading zeros, which its text lacks.
func (l *Literal) IsPadded() bool { return l.Kind == Number && l.End-l.Start > len(l.Text) }

// word consumes size bytes of unquoted text.
func (s *scanner) word(size int) *Literal {
	kind, text := Classify(s.rest()[:size])
	roles := [...]Role{Word: RoleWord, Number: RoleNumber, Bool: RoleLiteral, Null: RoleLiteral}
	return &Literal{s.take(size, roles[kind]), kind, text}
}

// verbatim consumes size bytes as text, whatever they look like.
func (s *scanner) verbatim(size int, role Role) *Literal {
	span := s.take(size, role)
	return &Literal{span, Word, span.In(s.source)}
}
