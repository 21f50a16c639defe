package rawjson

import (
	"math/bits"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Cursor steps through an object's members or an array's elements, and can pause between them.
// It decodes no value. On text that is not JSON it gives nonsense, but ends.
type Cursor struct {
	text       string
	key        string // the current member's name, in its quotes
	escaped    bool   // key has a backslash
	start, end int    // of the current value
}

// NewCursor returns a cursor that stands before the first entry of an object or array.
func NewCursor(text string) Cursor { return Cursor{text: text, end: skipSeparators(text, 0) + 1} }

// NextMember moves to an object's next member, and reports whether there is one.
func (c *Cursor) NextMember() bool {
	text := c.text
	i := skipSeparators(text, c.end)
	if i >= len(text) || text[i] != '"' {
		return false
	}
	end, escaped := skipString(text, i)
	if c.start = skipSeparators(text, end); c.start >= len(text) {
		return false
	}
	c.key, c.escaped, c.end = text[i:end], escaped, skipValue(text, c.start)
	return true
}

// NextElement moves to an array's next element, and reports whether there is one.
func (c *Cursor) NextElement() bool {
	i := skipSeparators(c.text, c.end)
	if i >= len(c.text) || c.text[i] == ']' || c.text[i] == '}' {
		return false
	}
	c.start, c.end = i, skipValue(c.text, i)
	return true
}

// Name returns the current member's name.
func (c *Cursor) Name() string {
	if c.escaped {
		return Unquote(c.key)
	}
	return c.key[1 : len(c.key)-1]
}

// JSON returns the text of the current value.
func (c *Cursor) JSON() string { return c.text[c.start:c.end] }

// Unquote returns the content of a JSON string, which may share memory with it. A lone surrogate becomes U+FFFD.
func Unquote(json string) string {
	if strings.IndexByte(json, '\\') < 0 {
		return json[1:max(len(json)-1, 1)]
	}
	text, _ := jsontext.AppendUnquote(nil, json) // The error only reports that replacement.
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func skipSeparators(text string, i int) int {
	for i < len(text) && (text[i] == ',' || text[i] == ':' || text[i] <= ' ') {
		i++
	}
	return i
}

// skipValue returns the end of the value that starts at i.
func skipValue(text string, i int) int {
	switch text[i] {
	case '"':
		i, _ = skipString(text, i)
	case '{', '[':
		for depth := 0; i < len(text); i++ {
			switch text[i] {
			case '"':
				i, _ = skipString(text, i)
				i--
			case '{', '[':
				depth++
			case '}', ']':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
	default:
		for i++; i < len(text) && text[i] != ',' && text[i] != '}' && text[i] != ']' && text[i] > ' '; {
			i++
		}
	}
	return i
}

// skipString returns the end of the string that starts at i. It looks for a
// quote or backslash in eight bytes at a time.
func skipString(text string, i int) (end int, escaped bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for i++; i < len(text); i++ {
		for i+8 < len(text) {
			s := text[i : i+8]
			word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
				uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
			quotes, slashes := word^(ones*'"'), word^(ones*'\\')
			if found := ((quotes-ones)&^quotes | (slashes-ones)&^slashes) & highs; found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
			i += 8
		}
		switch text[i] {
		case '"':
			return i + 1, escaped
		case '\\':
			escaped = true
			i++
		}
	}
	return len(text), escaped
}
