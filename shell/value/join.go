package value

import (
	"strings"

	"github.com/cosmosshell/cosmosshell/shell/result"
)

func joinTexts(x, y Value) (Value, error) {
	if x.Kind() != Text {
		x = OfText(x.String())
	}
	tail := y.String()
	if len(x.text)+len(tail) < largeJSON {
		return OfText(x.text + tail), nil
	}
	return extend(x, x.text, "", tail)
}

func joinArrays(x, y Value) (Value, error) {
	head, separator, tail := x.opening(), ",", y.opening()[1:]
	if head == "[" || tail == "" {
		separator = ""
	}
	if len(head)+len(tail) < largeJSON {
		return nested(Array, head+separator+tail+"]"), nil
	}
	return extend(x, head, separator, tail)
}

// opening returns the text of an array up to the end of its last element.
func (v Value) opening() string {
	if v.form.unclosed {
		return v.text
	}
	return strings.TrimSpace(v.text[:len(v.text)-1])
}

// extend returns a value of x's kind whose text is head, which is that of x, and the rest. It takes over
// x's buffer and writes only past x's end, so x stays as it is and += in a loop takes linear time.
func extend(x Value, head, separator, tail string) (Value, error) {
	size := len(head) + len(separator) + len(tail)
	if size > result.MaxBytes {
		return Value{}, result.ErrTooLarge
	}
	buffer := x.form.buffer
	if buffer != nil {
		x.form.buffer = nil
	}
	if size > cap(buffer) {
		buffer = append(make([]byte, 0, min(max(size, cap(buffer)*3/2), result.MaxBytes)), head...)
	}
	buffer = append(append(buffer, separator...), tail...)
	return Value{form: &form{kind: x.Kind(), buffer: buffer, unclosed: x.Kind() == Array}, text: stringOf(buffer)}, nil
}
