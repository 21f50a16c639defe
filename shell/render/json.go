package render

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render/theme"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// indenter lays out JSON without decoding it. It takes the text in pieces that end between tokens.
type indenter struct {
	*printer
	text   []byte
	spaces []byte // enough for the deepest line so far
	depth  int
	opened bool // the last token was an opening bracket
}

// document writes one JSON value on lines of its own.
func (p *printer) document(value json.RawMessage) {
	(&indenter{printer: p}).feed(value)
	p.write("\n")
}

func (in *indenter) feed(source []byte) {
	for len(source) > 0 {
		size := 1
		switch c := source[0]; c {
		case ' ', '\t', '\r', '\n':
		case '{', '[':
			in.beginValue()
			in.token(in.Theme.BracketCode(in.depth), source[:1])
			in.depth++
			in.opened = true
		case '}', ']':
			if in.depth--; !in.opened {
				in.newline()
			}
			in.opened = false
			in.token(in.Theme.BracketCode(in.depth), source[:1])
		case ',':
			in.token(in.Theme.Code(theme.Punctuation), source[:1])
			in.newline()
		case ':':
			in.token(in.Theme.Code(theme.Punctuation), source[:1])
			in.text = append(in.text, ' ')
		default:
			size = scalarLength(source)
			in.beginValue()
			in.scalar(source[:size], source[size:])
		}
		if source = source[size:]; len(source) == 0 || len(in.text) > 32<<10 {
			in.writeBytes(in.text)
			in.text = in.text[:0]
		}
	}
}

func scalarLength(source []byte) int {
	if source[0] == '"' {
		for i := 1; i < len(source); i++ {
			switch source[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
		return len(source)
	}
	for i, c := range source {
		if i > 0 && (c == ',' || c == ']' || c == '}' || c <= ' ') {
			return i
		}
	}
	return len(source)
}

func (in *indenter) scalar(token, after []byte) {
	if in.Width > 0 {
		token = []byte(Escape(string(token)))
	}
	var code string
	switch kind := rawjson.KindOf(token); {
	case in.Theme == nil:
	case kind == rawjson.Null:
		code = in.Theme.Code(theme.Null)
	case kind == rawjson.Bool:
		code = in.Theme.StyleCode(result.Literal)
	case kind == rawjson.Number:
		code = in.Theme.StyleCode(result.Number)
	case bytes.HasPrefix(bytes.TrimSpace(after), []byte(":")):
		code = in.Theme.StyleCode(result.Property)
	default:
		in.text = appendString(in.text, string(token), in.Theme)
		return
	}
	in.token(code, token)
}

// appendString paints a JSON string, and the escapes within it.
func appendString(text []byte, token string, colours *theme.Theme) []byte {
	for token != "" {
		code, size := colours.StyleCode(result.String), strings.IndexByte(token, '\\')
		switch {
		case size < 0:
			size = len(token)
		case strings.HasPrefix(token, `\u`):
			code, size = colours.Code(theme.StringEscape), min(len(`\u0000`), len(token))
		case size == 0:
			code, size = colours.Code(theme.StringEscape), min(len(`\n`), len(token))
		}
		text, token = appendPainted(text, code, token[:size]), token[size:]
	}
	return text
}

func (in *indenter) token(code string, token []byte) { in.text = appendPainted(in.text, code, token) }

func appendPainted[T string | []byte](text []byte, code string, token T) []byte {
	if code == "" {
		return append(text, token...)
	}
	return append(append(append(text, code...), token...), theme.Reset...)
}

func (in *indenter) beginValue() {
	if in.opened {
		in.opened = false
		in.newline()
	}
}

func (in *indenter) newline() {
	for len(in.spaces) < 2*in.depth {
		in.spaces = append(in.spaces, "        "...)
	}
	in.text = append(append(in.text, '\n'), in.spaces[:2*max(in.depth, 0)]...)
}

// jsonSink writes {"type":…,"values":[…]}. After a failure it leaves the brackets
// open, so that no parser takes part of a result for the whole.
type jsonSink struct {
	*printer
	rows     *result.Rows
	indenter *indenter
}

func (j *jsonSink) head() []byte {
	return append(rawjson.AppendQuote([]byte(`{"type":`), j.rows.Type), `,"values":[`...)
}

func (j *jsonSink) add(row json.RawMessage) error {
	if j.indenter == nil {
		j.indenter = &indenter{printer: j.printer}
		j.indenter.feed(j.head())
	} else {
		j.indenter.feed([]byte{','})
	}
	j.indenter.feed(row)
	return nil
}

func (*jsonSink) show() {}

func (j *jsonSink) finish(complete bool) error {
	switch {
	case j.indenter == nil:
		j.document(j.rows.Wrap([]byte("[]")))
		return nil
	case complete:
		j.indenter.feed(j.rows.Wrap([]byte("[]"))[len(j.head()):])
	}
	j.write("\n")
	return nil
}
