package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Escape spells out whatever a terminal would obey rather than show, line breaks included.
// A JSON string stays valid and keeps its value.
func Escape(text string) string { return escape(text, "") }

// EscapeLines is [Escape] for text that keeps its line breaks and tabs.
func EscapeLines(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, keep string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\n\r\t", r); {
		case !isControl(r) || strings.ContainsRune(keep, r):
			safe.WriteRune(r)
		case i >= 0:
			safe.Write([]byte{'\\', "nrt"[i]})
		default:
			fmt.Fprintf(&safe, `\u%04x`, r)
		}
	}
	return safe.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Width returns how many columns of a terminal printable text takes.
func Width(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return uniseg.StringWidth(text)
		}
	}
	return len(text)
}

// Cut shortens text to a width, between graphemes, and marks the cut.
func Cut(text string, width int) string {
	if head := fitting(text, width); head == text {
		return text
	}
	return fitting(text, width-1) + "…"
}

// Shorten cuts text to about so many bytes, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// fitting returns as much of text as fits a width.
func fitting(text string, width int) string {
	for rest, state := text, -1; rest != ""; {
		size := len(text) - len(rest)
		var taken int
		if _, rest, taken, state = uniseg.FirstGraphemeClusterInString(rest, state); taken > width {
			return text[:size]
		}
		width -= taken
	}
	return text
}

// Wrap breaks a line at spaces to fit a width, if that is not 0. A longer word stays whole.
func Wrap(line string, width int) []string {
	if width <= 0 || Width(line) <= width {
		return []string{line}
	}
	var lines []string
	start, end, used := 0, 0, 0
	for word := range strings.SplitSeq(line, " ") {
		if used > 0 && used+Width(word) > width {
			lines, start, used = append(lines, line[start:end-1]), end, 0
		}
		end, used = end+len(word)+1, used+Width(word)+1
	}
	return append(lines, line[start:])
}

// Count returns a number with its thousands marked, and a noun that agrees with it.
func Count[N int | int64](n N, noun string) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 && noun != "" {
		noun += "s"
	}
	return strings.TrimSpace(digits + " " + noun)
}
