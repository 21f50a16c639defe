// Package render turns results into text: for a person, or as JSON, a table, CSV or TOON.
package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render/theme"
	"github.com/cosmosshell/cosmosshell/shell/render/toon"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// Format is a way to write results. Text is written as it is in all of them.
type Format string

// The formats.
const (
	User  Format = "user"
	JSON  Format = "json"
	Table Format = "table"
	CSV   Format = "csv"
	TOON  Format = "toon"
)

// ParseFormat returns the format of this name or short name, in any letter case.
func ParseFormat(name string) (_ Format, known bool) {
	switch format := Format(strings.ToLower(name)); format {
	case User, JSON, Table, CSV, TOON:
		return format, true
	case "js":
		return JSON, true
	case "tbl":
		return Table, true
	}
	return "", false
}

// ForPeople reports whether f is meant to be read rather than parsed.
func (f Format) ForPeople() bool { return f == "" || f == User || f == Table }

// Options say how to write. The zero value is the user format, for something that is not a terminal.
type Options struct {
	Format Format
	// Width is the terminal's width in columns, or 0 where the output is not a terminal.
	// On a terminal, control characters are escaped and tables are made to fit.
	Width int
	// Theme is nil for no colour.
	Theme *theme.Theme
	// Separator begins with the character between CSV cells. The default is a semicolon.
	Separator string
}

// Write writes a result, and returns the error of its rows or of w. It writes nothing
// until the first row or the end arrives.
func Write(w io.Writer, r result.Result, options Options) error {
	p := &printer{Options: options, out: bufio.NewWriterSize(w, bufferSize(r, options))}
	p.Format = cmp.Or(p.Format, User)
	err := p.result(r)
	return cmp.Or(err, p.out.Flush())
}

// Text returns what [Write] writes, without the final line break.
func Text(r result.Result, options Options) (string, error) {
	var text strings.Builder
	err := Write(&text, r, options)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func bufferSize(r result.Result, options Options) int {
	if r.Rows != nil && options.Width == 0 {
		return 64 << 10
	}
	return 1 << 10
}

// printer writes one result. Its writer keeps the first error, so writes are checked only when it is flushed.
type printer struct {
	Options
	out *bufio.Writer
}

func (p *printer) write(text string)       { _, _ = p.out.WriteString(text) }
func (p *printer) writeBytes(text []byte)  { _, _ = p.out.Write(text) }
func (p *printer) paint(code, text string) { p.write(theme.Wrap(code, text)) }

func (p *printer) result(r result.Result) error {
	viewed := r.View != nil && (p.Format == User || p.Format == Table && (r.JSON == nil || r.ViewIsTable))
	switch {
	case r.Rows != nil:
		if err := p.stream(r.Rows); err != nil {
			return err
		}
	case viewed:
	case r.Text != nil:
		p.lines(*r.Text)
	case r.JSON != nil:
		return p.value(r.JSON)
	}
	if viewed {
		r.View(canvas{p})
	}
	return nil
}

func (p *printer) value(value json.RawMessage) error {
	switch _, isList := ListValues(value); {
	case p.Format == TOON:
		p.lines(string(toon.Encode(value, toon.Options{})))
	case p.Format == Table || p.Format == CSV || p.Format == User && isList && p.Width > 0:
		return p.stream(result.OfList("", RowsOf(value)).Rows)
	default:
		p.document(value)
	}
	return nil
}

// lines writes text that may have several lines, and ends the last.
func (p *printer) lines(text string) {
	if p.Width > 0 {
		text = EscapeLines(text)
	}
	p.write(text)
	if !strings.HasSuffix(text, "\n") {
		p.write("\n")
	}
}

func (p *printer) separator() string {
	_, size := utf8.DecodeRuneInString(p.Separator)
	return cmp.Or(p.Separator[:size], ";")
}

// ListValues returns the array in a {type, values} result, and whether value is one.
func ListValues(value json.RawMessage) (json.RawMessage, bool) {
	var isTyped bool
	var values json.RawMessage
	for name, member := range rawjson.Members(value) {
		switch name {
		case "type":
			isTyped = rawjson.KindOf(member) == rawjson.String
		case "values":
			values = member
		case "id":
			return nil, false // It is a stored item that happens to have both.
		}
	}
	return values, isTyped && rawjson.KindOf(values) == rawjson.Array
}

// RowsOf returns the rows of a list or an array. Any other value is one row.
func RowsOf(value json.RawMessage) []json.RawMessage {
	if values, isList := ListValues(value); isList {
		value = values
	}
	if rawjson.KindOf(value) != rawjson.Array {
		return []json.RawMessage{value}
	}
	return slices.Collect(rawjson.Elements(value))
}
