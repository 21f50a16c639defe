// Package rawjson reads and edits JSON without decoding it, so that key order
// and number text pass through unchanged.
//
// The readers expect valid JSON and return slices of their input.
package rawjson

import (
	"bytes"
	"encoding/json"
	"iter"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds, in the order in which Cosmos DB sorts them.
const (
	Undefined Kind = iota
	Null
	Bool
	Number
	String
	Array
	Obj
)

func (k Kind) String() string {
	return [...]string{"undefined", "null", "boolean", "number", "string", "array", "object"}[k]
}

// KindOf returns the kind of value, which is Undefined when value is empty.
func KindOf(value []byte) Kind {
	for _, c := range value {
		switch c {
		case ' ', '\t', '\r', '\n':
		case 'n':
			return Null
		case 't', 'f':
			return Bool
		case '"':
			return String
		case '[':
			return Array
		case '{':
			return Obj
		default:
			return Number
		}
	}
	return Undefined
}

// Members yields the names and values of an object, and nothing for other kinds.
// A name may share memory with object.
func Members(object []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		if KindOf(object) != Obj {
			return
		}
		for c := cursorOver(object); c.NextMember(); {
			if !yield(c.Name(), object[c.start:c.end:c.end]) {
				return
			}
		}
	}
}

// Elements yields the values of an array, and nothing for other kinds.
func Elements(array []byte) iter.Seq[json.RawMessage] {
	return func(yield func(json.RawMessage) bool) {
		if KindOf(array) != Array {
			return
		}
		for c := cursorOver(array); c.NextElement(); {
			if !yield(array[c.start:c.end:c.end]) {
				return
			}
		}
	}
}

// Get follows property names down from value. It returns nil where one is missing.
func Get(value []byte, path ...string) json.RawMessage {
	for _, step := range path {
		var found json.RawMessage
		for name, member := range Members(value) {
			if name == step {
				found = member
				break
			}
		}
		value = found
	}
	return value
}

// Text returns the content of a string, and the JSON text of any other value.
func Text(value []byte) string {
	if KindOf(value) == String {
		return Unquote(string(bytes.TrimSpace(value)))
	}
	return string(value)
}

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	return AppendQuote(make([]byte, 0, len(text)+2), text)
}

// AppendQuote appends text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendQuote(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // The error only reports that replacement.
	return dst
}

// Join returns the array of values.
func Join(values []json.RawMessage) json.RawMessage {
	size := 2
	for _, value := range values {
		size += len(value) + 1
	}
	array := append(make([]byte, 0, size), '[')
	for i, value := range values {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, value...)
	}
	return append(array, ']')
}

// Compact checks that text is one JSON value and returns a copy without white space.
// It refuses invalid UTF-8 and repeated names, either of which would lose data.
func Compact(text []byte) (json.RawMessage, error) {
	value := jsontext.Value(bytes.Clone(text))
	err := value.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false))
	return json.RawMessage(value), Reword(err)
}

// From encodes a Go value without escaping HTML. It panics on what JSON
// cannot hold, such as a channel, because that is a mistake in the program.
func From(value any) json.RawMessage {
	switch value := value.(type) {
	case string:
		return Quote(value)
	case json.RawMessage:
		if value != nil {
			return value
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return text.Bytes()[:text.Len()-1]
}

// cursorOver reads value without copying it.
func cursorOver(value []byte) Cursor {
	return NewCursor(unsafe.String(unsafe.SliceData(value), len(value)))
}
