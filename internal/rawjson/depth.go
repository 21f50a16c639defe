package rawjson

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that jsontext reads.
const MaxDepth = 10_000

// ErrTooDeep refuses a value that is nested past [MaxDepth].
var ErrTooDeep = fmt.Errorf("it is nested more than %d levels deep; flatten it", MaxDepth)

// Reword returns a syntax error of jsontext as a user should read it: without the library's name, and as
// [ErrTooDeep] where that is the cause. Any other error is returned as it is.
func Reword(err error) error {
	switch syntax, ok := errors.AsType[*jsontext.SyntacticError](err); {
	case !ok:
		return err
	case strings.Count(string(syntax.JSONPointer), "/") >= MaxDepth:
		return ErrTooDeep
	}
	return syntaxError{err}
}

type syntaxError struct{ error }

func (e syntaxError) Error() string { return strings.TrimPrefix(e.error.Error(), "jsontext: ") }
func (e syntaxError) Unwrap() error { return e.error }
