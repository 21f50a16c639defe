// Package value is the values and operators that scripts and the filter command share.
package value

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Int
	Float
	Text
	Array
	Object
)

// String returns the name of the kind in JSON.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "number", "number", "string", "array", "object"}[k]
}

// Value is immutable, and its zero value is null. What was read from JSON keeps its
// spelling: the order of keys, and the digits of numbers.
//
// It is four words, the most that the compiler keeps in registers.
type Value struct {
	form *form  // nil for null
	bits uint64 // of a boolean or a number
	text string // text's content, or else the JSON that the value was read from
}

// form is a value's kind. A large value has one of its own, which remembers its
// parts on first use; so a value is for one goroutine at a time.
type form struct {
	kind     Kind
	elements []Value
	members  map[string]Value

	// buffer holds a large value that + made, with room after it for the first + that extends it.
	buffer []byte
	// unclosed marks an array whose text lacks the last bracket, so that it can be extended. closed has it.
	unclosed bool
	closed   string

	// padded is a number as it was typed, with the leading zeros that JSON does not allow.
	padded string
}

var forms = [...]form{{kind: Null}, {kind: Bool}, {kind: Int}, {kind: Float}, {kind: Text}, {kind: Array}, {kind: Object}}

// These are the forms of text that was a string in JSON, and of text that was in quotes in a script.
var stringForm, quotedForm = form{kind: Text}, form{kind: Text}

// IsQuoted reports whether v is text that was written in quotes.
func (v Value) IsQuoted() bool { return v.form == &quotedForm }

// IsString reports whether v was a string in JSON. Other text, such as a script's argument, may spell any value.
func (v Value) IsString() bool { return v.form == &stringForm }

// OfBool returns a boolean.
func OfBool(b bool) Value {
	if b {
		return Value{form: &forms[Bool], bits: 1}
	}
	return Value{form: &forms[Bool]}
}

// OfInt returns an integer.
func OfInt(n int64) Value { return Value{form: &forms[Int], bits: uint64(n)} }

// OfFloat returns a finite number that is not treated as an integer, even when it is whole.
func OfFloat(f float64) Value { return Value{form: &forms[Float], bits: math.Float64bits(f)} }

// OfText returns text.
func OfText(text string) Value { return Value{form: &forms[Text], text: text} }

// OfBytes returns text that is read from bytes which must not change afterwards.
func OfBytes(text []byte) Value { return OfText(stringOf(text)) }

func stringOf(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// OfNumber returns the number that valid JSON digits spell.
func OfNumber(digits string) (v Value) {
	if n, err := parseInt(digits); err == nil {
		v = OfInt(n)
	} else {
		f, _ := strconv.ParseFloat(digits, 64) // One out of range fails in arithmetic, and can still be copied.
		v = OfFloat(f)
	}
	v.text = digits
	return v
}

func parseInt(digits string) (int64, error) {
	for _, c := range []byte(digits) {
		if c == '.' || c > '9' {
			return 0, strconv.ErrSyntax // ParseInt would allocate its error.
		}
	}
	return strconv.ParseInt(digits, 10, 64)
}

// OfJSON returns the value of valid JSON, which must not change afterwards. No JSON at all is null.
func OfJSON(raw json.RawMessage) Value {
	text := strings.TrimSpace(stringOf(raw))
	switch rawjson.KindOf(raw) {
	case rawjson.Bool:
		return OfBool(text == "true")
	case rawjson.Number:
		return OfNumber(text)
	case rawjson.String:
		return Value{form: &stringForm, text: rawjson.Text(raw)}
	case rawjson.Array:
		return nested(Array, text)
	case rawjson.Obj:
		return nested(Object, text)
	}
	return Value{}
}

// OfLiteral returns the value of a constant in the source.
func OfLiteral(kind syntax.Kind, text string) Value {
	switch kind {
	case syntax.Number:
		return OfNumber(text)
	case syntax.Bool:
		return OfBool(strings.EqualFold(text, "true"))
	case syntax.Null:
		return Value{}
	case syntax.String:
		return Value{form: &quotedForm, text: text}
	}
	return OfText(text)
}

// Padded returns a number that keeps its leading zeros as text, since as an id or a key 007 is not 7.
func (v Value) Padded(typed string) Value {
	v.form = &form{kind: v.Kind(), padded: typed}
	return v
}

// IsPadded reports whether v is a number whose text differs from its JSON.
func (v Value) IsPadded() bool { return v.form != nil && v.form.padded != "" }

// OfResult returns the value of a command's output, reading its rows if it has any.
func OfResult(r result.Result) (Value, error) {
	r, err := r.Collect()
	if r.Text != nil {
		return OfText(*r.Text), err
	}
	return OfJSON(r.JSON), err
}

// Result returns v as a command's output.
func (v Value) Result() result.Result {
	if v.Kind() == Text {
		return result.OfText(v.text)
	}
	return result.Result{JSON: v.JSON()}
}

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.form == nil {
		return Null
	}
	return v.form.kind
}

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.Kind() == Bool && v.bits == 1 }

// IsNumber reports whether v is an integer or a float.
func (v Value) IsNumber() bool { return v.Kind() == Int || v.Kind() == Float }

// Float returns a number as a float.
func (v Value) Float() float64 {
	if v.Kind() == Int {
		return float64(v.int())
	}
	return math.Float64frombits(v.bits)
}

func (v Value) int() int64 { return int64(v.bits) }

// String returns text's content, and the JSON of any other value.
func (v Value) String() string {
	switch {
	case v.Kind() == Array && v.form.unclosed:
		if v.form.closed == "" {
			v.form.closed = v.text + "]"
		}
		return v.form.closed
	case v.IsPadded():
		return v.form.padded
	case v.Kind() == Text || v.text != "":
		return v.text
	case v.Kind() == Null:
		return "null"
	case v.Kind() == Bool:
		return strconv.FormatBool(v.IsTrue())
	case v.Kind() == Int:
		return strconv.FormatInt(v.int(), 10)
	}
	return string(rawjson.From(v.Float()))
}

// JSON returns v's JSON text, which must not be changed.
func (v Value) JSON() json.RawMessage {
	if v.Kind() == Text {
		return rawjson.Quote(v.text)
	} else if v.IsPadded() {
		return bytesOf(v.text)
	}
	text := v.String()
	if v.Kind() == Float && v.text == "" && !strings.ContainsAny(text, ".e") {
		text += ".0" // So that it is a float when it is read back.
	}
	return bytesOf(text)
}

// Parsed returns the value that text spells as JSON. Other text, and any other value, is returned as it is.
func (v Value) Parsed() (_ Value, err error) {
	if v.Kind() != Text {
		return v, nil
	}
	raw, err := rawjson.Compact(bytesOf(v.text))
	if err != nil {
		return v, err
	}
	return OfJSON(raw), nil
}

// Describe names v's type for an error message. It leaves the content out, as that can be a secret.
func (v Value) Describe() string {
	return [...]string{"null", "a boolean", "a number", "a number", "text", "an array", "an object"}[v.Kind()]
}
