package value

import (
	"cmp"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// TextBuilder makes text. Its zero value is empty.
type TextBuilder struct{ text result.Builder }

// Add appends text.
func (b *TextBuilder) Add(text string) error { return b.text.Add(bytesOf(text)) }

// Value returns the text, and ends the use of b.
func (b *TextBuilder) Value() Value { return OfBytes(b.text.Bytes()) }

// ArrayBuilder makes an array. Its zero value is empty.
type ArrayBuilder struct{ text result.Builder }

// Add appends an element.
func (b *ArrayBuilder) Add(element Value) error {
	if b.text.Len() == 0 {
		return addJSON(&b.text, "[", element)
	}
	return addJSON(&b.text, ",", element)
}

// Value returns the array, and ends the use of b.
func (b *ArrayBuilder) Value() (Value, error) { return finish(&b.text, "[]") }

// ObjectBuilder makes an object. Its zero value is empty.
type ObjectBuilder struct {
	names   []string
	members map[string]Value
	size    int
}

// Set adds a property, or replaces an earlier one of that name.
func (b *ObjectBuilder) Set(name string, member Value) error {
	if _, known := b.members[name]; !known {
		b.names = append(b.names, name)
	}
	if b.members == nil {
		b.members = map[string]Value{}
	}
	b.members[name] = member
	if b.size += len(name) + len(member.text); b.size > result.MaxBytes {
		return result.ErrTooLarge
	}
	return nil
}

// Value returns the object.
func (b *ObjectBuilder) Value() (Value, error) {
	var text result.Builder
	before := "{"
	for _, name := range b.names {
		if err := cmp.Or(addJSON(&text, before, OfText(name)), addJSON(&text, ":", b.members[name])); err != nil {
			return Value{}, err
		}
		before = ","
	}
	return finish(&text, "{}")
}

// finish closes an array or an object, given the text of an empty one.
func finish(text *result.Builder, empty string) (Value, error) {
	if text.Len() == 0 {
		return OfJSON(bytesOf(empty)), nil
	}
	if err := text.Add(bytesOf(empty[1:])); err != nil {
		return Value{}, err
	}
	return OfJSON(text.Bytes()), nil
}

// addJSON appends punctuation and a value. Long text is quoted a piece at a time, as escapes can make it six times longer.
func addJSON(to *result.Builder, before string, v Value) error {
	if v.Kind() != Text || len(v.text) <= largeJSON {
		return to.Add(bytesOf(before), v.JSON())
	}
	err := to.Add(bytesOf(before), bytesOf(`"`))
	var quoted []byte
	for rest := v.text; rest != "" && err == nil; {
		end := min(largeJSON, len(rest))
		for end < min(largeJSON+utf8.UTFMax, len(rest)) && !utf8.RuneStart(rest[end]) {
			end++
		}
		quoted, rest = rawjson.AppendQuote(quoted[:0], rest[:end]), rest[end:]
		_, err = to.Write(quoted[1 : len(quoted)-1])
	}
	return cmp.Or(err, to.Add(bytesOf(`"`)))
}
