package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Role is what a token does where it stands.
type Role uint8

// The roles.
const (
	RoleCommand     Role = iota + 1 // the name that a command begins with
	RoleOption                      // -x or --x, with its = or : if a value is attached
	RoleWord                        // unquoted text
	RoleString                      // quoted text with its quotes, or a plain stretch of $"…"
	RoleNumber                      // 42, 3.0, 1e3
	RoleLiteral                     // true, false, null
	RoleVariable                    // $name, $. or a parameter
	RoleProperty                    // .name in a path, or a key in an object
	RoleKeyword                     // if, for, def…
	RoleFunction                    // the name after def
	RoleOperator                    // + == = +=…
	RoleRedirect                    // > >> 2> 2>>
	RoleSeparator                   // ; | or the line break that ends a statement
	RolePunctuation                 // brackets, commas and colons
	RoleComment                     // # to the end of the line
	RoleInvalid                     // a character that fits nowhere
)

// Token is a stretch of source with one role.
type Token struct {
	Span
	Role Role
}

// longestRetried is the most of a word that is read again after a fault. Each round measures it anew.
const longestRetried = 256

// Tokenize labels source, whether or not it is finished or right. The tokens
// are in order, do not overlap, and leave out only white space.
func Tokenize(source string) []Token {
	p := newParser(source)
	p.labelling = true
	for !p.atEnd() {
		start := p.pos
		p.scope = scope{}
		_ = p.attempt(func() { p.program(&Program{}) }) // The next round starts at the fault.
		if size := wordLength(p.rest()); size > longestRetried {
			p.take(size, RoleInvalid)
		} else if p.pos == start {
			_, size := utf8.DecodeRuneInString(p.rest())
			role := RoleInvalid
			if strings.IndexByte(")]},:", p.peek()) >= 0 {
				role = RolePunctuation
			}
			p.take(size, role)
		}
	}
	return p.tokens
}

var keywords = []string{"if", "else", "while", "for", "in", "do", "loop", "def", "return", "break", "continue", "exec"}

// Keywords returns the words that begin or continue a statement. Any letter case matches.
func Keywords() []string { return slices.Clone(keywords) }

func isKeyword(word string) bool { return slices.Contains(keywords, strings.ToLower(word)) }
