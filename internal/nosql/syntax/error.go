package syntax

import (
	"fmt"

	"github.com/cosmosshell/cosmosshell/internal/suggest"
)

// Error is a fault in a query.
type Error struct {
	Span
	Code    string // the service's code, such as SC1001; a few are plain numbers, and some faults have none
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error at a node.
func Errorf(at Node, code, format string, args ...any) *Error {
	return &Error{at.Pos(), code, fmt.Sprintf(format, args...)}
}

// Suggest returns " Did you mean 'x'?" for the candidate that word nearly spells, or "".
func Suggest(word string, candidates []string) string {
	if near := suggest.Nearest(word, candidates); near != "" && near != word {
		return fmt.Sprintf(" Did you mean '%s'?", near)
	}
	return ""
}
