// Package value holds the values of the query language: JSON, and undefined.
//
// A value read from JSON keeps pointing into those bytes, so nothing is decoded
// until it is asked for, and key order and number text pass through unchanged.
package value

import (
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Kind is the type of a value. Kinds sort in the order of their constants.
type Kind = rawjson.Kind

// The kinds.
const (
	KindUndefined = rawjson.Undefined
	KindNull      = rawjson.Null
	KindBool      = rawjson.Bool
	KindNumber    = rawjson.Number
	KindString    = rawjson.String
	KindArray     = rawjson.Array
	KindObject    = rawjson.Obj
)

// Value is an immutable value. The zero Value is undefined.
type Value struct {
	text   string  // JSON text, or the content of a computed string; a computed number has none
	number float64 // also 1 for true
	kind   Kind
	quoted bool // text is a string's JSON, not its content
}

// Undefined is the value of a missing property and of an operation on the wrong types.
var Undefined Value

// Null is JSON's null.
var Null = Value{kind: KindNull, text: "null"}

// maxExact is the size up to which a float64 holds every integer.
const maxExact = 1 << 53

// Bool returns true or false.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, text: "true", number: 1}
	}
	return Value{kind: KindBool, text: "false"}
}

// Number returns a number.
func Number(f float64) Value { return Value{kind: KindNumber, number: f} }

// Int returns a number that keeps all its digits, even beyond 2^53.
func Int(n int64) Value {
	v := Number(float64(n))
	if n > maxExact || n < -maxExact {
		v.text = strconv.FormatInt(n, 10)
	}
	return v
}

// String returns a string.
func String(s string) Value { return Value{kind: KindString, text: s} }

// Parse returns the value of valid JSON, or undefined for none. The value shares
// memory with json; see [Value.Clone].
func Parse(json []byte) Value {
	text := unsafe.String(unsafe.SliceData(json), len(json))
	if text != "" && (text[0] <= ' ' || text[len(text)-1] <= ' ') {
		text = strings.TrimSpace(text)
	}
	return fromJSON(text)
}

func fromJSON(text string) Value {
	if text == "" {
		return Undefined
	}
	switch text[0] {
	case '"':
		return Value{kind: KindString, text: text, quoted: len(text) > 1}
	case '{':
		return Value{kind: KindObject, text: text}
	case '[':
		return Value{kind: KindArray, text: text}
	case 't', 'f':
		return Bool(text[0] == 't')
	case 'n':
		return Null
	}
	return Value{kind: KindNumber, text: text, number: parseNumber(text)}
}

// parseNumber takes a short cut for up to 15 plain digits, where one division is exact.
func parseNumber(text string) float64 {
	digits, scale, fraction := 0, 1, false
	for i := range len(text) {
		switch c := text[i]; {
		case c-'0' <= 9 && i < 15:
			digits = digits*10 + int(c-'0')
			if fraction {
				scale *= 10
			}
		case c == '.':
			fraction = true
		default:
			f, _ := strconv.ParseFloat(text, 64) // Out of range gives an infinity.
			return f
		}
	}
	return float64(digits) / float64(scale)
}

// Kind returns v's type.
func (v Value) Kind() Kind { return v.kind }

// Defined reports whether v is anything but undefined.
func (v Value) Defined() bool { return v.kind != KindUndefined }

// Storable reports whether JSON can hold v: it is neither undefined, infinite nor NaN.
func (v Value) Storable() bool {
	return v.kind != KindUndefined && (v.text != "" || v.number-v.number == 0)
}

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.kind == KindBool && v.number == 1 }

// IsFalse reports whether v is the boolean false.
func (v Value) IsFalse() bool { return v.kind == KindBool && v.number == 0 }

// Float returns a number's value.
func (v Value) Float() float64 { return v.number }

// Int returns v if it is a whole number that fits in 64 bits.
func (v Value) Int() (int64, bool) {
	if v.kind != KindNumber || v.number != math.Trunc(v.number) {
		return 0, false
	}
	if math.Abs(v.number) >= maxExact {
		if n, err := strconv.ParseInt(v.text, 10, 64); err == nil {
			return n, true
		}
	}
	return int64(v.number), math.Abs(v.number) < 1<<63
}

// Text returns the content of a string, and "" for other kinds.
func (v Value) Text() string {
	switch {
	case v.quoted:
		return rawjson.Unquote(v.text)
	case v.kind == KindString:
		return v.text
	}
	return ""
}

// Raw returns the JSON text of an array or object without copying it, and "" for other kinds.
func (v Value) Raw() string {
	if v.kind < KindArray {
		return ""
	}
	return v.text
}

// Size returns about how many bytes v takes as JSON.
func (v Value) Size() int { return max(len(v.text), 8) }

// Clone returns v with memory of its own, for keeping after its source is reused.
func (v Value) Clone() Value {
	if v.kind > KindBool {
		v.text = strings.Clone(v.text)
	}
	return v
}

// AppendJSON appends v's JSON text, or nothing unless v is [Value.Storable].
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case v.kind == KindString && !v.quoted:
		return rawjson.AppendQuote(dst, v.text)
	case v.text != "" || !v.Storable():
		return append(dst, v.text...)
	}
	if size := math.Abs(v.number); size == 0 {
		return append(dst, '0')
	} else if size < 1e-6 || size >= 1e21 {
		return strconv.AppendFloat(dst, v.number, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v.number, 'f', -1, 64)
}

// JSON returns a copy of v's JSON text, or nil unless v is [Value.Storable].
func (v Value) JSON() []byte { return v.AppendJSON(nil) }

// String returns v's JSON text, or the word undefined, NaN or Infinity.
func (v Value) String() string {
	switch {
	case v.Storable():
		return string(v.JSON())
	case v.number > 0:
		return "Infinity"
	case v.number < 0:
		return "-Infinity"
	case v.Defined():
		return "NaN"
	}
	return "undefined"
}
