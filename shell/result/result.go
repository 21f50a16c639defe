// Package result defines what a command returns: a value, or a lazy sequence of rows.
package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Result is a command's output. At most one of JSON, Text and Rows is set,
// and the zero value is no output.
type Result struct {
	JSON json.RawMessage
	Text *string
	Rows *Rows
	// View draws the form that a person reads, where the default one would not do.
	// With Rows, it is drawn after them.
	View func(Canvas)
	// ViewIsTable lets View serve the table format too, where JSON would make one long row.
	ViewIsTable bool
}

// Rows is a stream whose JSON form is {"type":…,"values":[…]}.
type Rows struct {
	Type string
	// All yields the rows, and then the error if the stream failed. It runs once, and does no
	// work before that. A row for which yield returns false counts as not delivered.
	All iter.Seq2[json.RawMessage, error]
	// Trailer, if set, returns the members that follow "values". Call it after All.
	Trailer func() rawjson.Object
	// Page, if set, says how to go on from the last delivered row. Call it after All.
	Page func() Page
	// Live rows arrive over time, so each is shown at once.
	Live bool
	// Endless rows are live ones that go on until they are stopped, so they cannot be collected.
	Endless bool
	// Encode, if set, writes the rows in place of any output format.
	Encode func(w io.Writer, rows iter.Seq2[json.RawMessage, error]) error
}

// Page is where a stream stopped.
type Page struct {
	Token      string // empty at the end, and where the stream cannot resume
	Incomplete bool   // rows were left, and there is no token for them
}

// Of returns the JSON form of a Go value.
func Of(value any) Result { return Result{JSON: rawjson.From(value)} }

// OfText returns plain text.
func OfText(text string) Result { return Result{Text: &text} }

// OfList returns values that are already at hand as rows of the given type.
func OfList[T any](rowType string, values []T) Result {
	return Result{Rows: &Rows{Type: rowType, All: func(yield func(json.RawMessage, error) bool) {
		for _, value := range values {
			if !yield(rawjson.From(value), nil) {
				return
			}
		}
	}}}
}

// Saying returns r with one sentence as its readable form.
func (r Result) Saying(format string, args ...any) Result {
	r.View = func(canvas Canvas) { canvas.Line(Plain.Span(fmt.Sprintf(format, args...))) }
	return r
}

// IsZero reports whether there is no output.
func (r Result) IsZero() bool { return r.JSON == nil && r.Text == nil && r.Rows == nil }

// IsEndless reports whether the output is rows that never end.
func (r Result) IsEndless() bool { return r.Rows != nil && r.Rows.Endless }

// Collect returns r with its rows, if any, read into a JSON value.
func (r Result) Collect() (Result, error) {
	if r.Rows == nil {
		return r, nil
	}
	if r.IsEndless() {
		return Result{}, errors.New("these rows never end, so they cannot be gathered; give watch a --max, or pipe it straight into filter or jq")
	}
	var list Builder
	before := slices.Concat([]byte(`{"type":`), rawjson.Quote(r.Rows.Type), []byte(`,"values":[`))
	_ = list.Add(before) // It is short.
	separator, comma := []byte(nil), []byte(",")
	for row, err := range r.Rows.All {
		if err == nil {
			err = list.Add(separator, row)
		}
		if err != nil {
			return Result{}, err
		}
		separator = comma
	}
	if err := list.Add(r.Rows.Wrap([]byte("[]"))[len(before):]); err != nil {
		return Result{}, err
	}
	return Result{JSON: list.Bytes()}, nil
}

// Wrap returns the JSON form of the stream around the array of its rows. Call it after All.
func (r *Rows) Wrap(values json.RawMessage) json.RawMessage {
	list := rawjson.Object{{Name: "type", Value: rawjson.Quote(r.Type)}, {Name: "values", Value: values}}
	if r.Trailer != nil {
		list = append(list, r.Trailer()...)
	}
	return list.Bytes()
}

// Through returns an endless stream of what expand makes of each row. It is given the row as a
// list of one, so that it reads the same shape as it would of a stream that ends.
func (r *Rows) Through(expand func(list json.RawMessage) ([]json.RawMessage, error)) *Rows {
	return &Rows{Type: r.Type, Live: true, Endless: true, All: func(yield func(json.RawMessage, error) bool) {
		for row, err := range r.All {
			var made []json.RawMessage
			if err == nil {
				made, err = expand(r.Wrap(rawjson.Join([]json.RawMessage{row})))
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, row := range made {
				if !yield(row, nil) {
					return
				}
			}
		}
	}}
}
