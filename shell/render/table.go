package render

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/cosmosshell/cosmosshell/shell/result"
)

// How many rows are measured before any is written. On a terminal the reader may stop early, and rows cost RU.
const (
	fileBatch     = 1000
	terminalBatch = 100
)

// A batch of large or wide rows ends sooner, once it takes about batchBytes. Even an empty cell takes cellBytes.
const (
	batchBytes = 32 << 20
	cellBytes  = 24
)

// tableSink writes rows as a table, and repeats the header when later rows change its layout.
type tableSink struct {
	*printer
	grid    grid
	columns Columns
	waiting [][]result.Span
	size    int             // of waiting
	only    json.RawMessage // the first row, until a second comes
}

func (t *tableSink) add(row json.RawMessage) error {
	if t.only = nil; t.grid.printer == nil {
		t.grid.printer, t.only = t.printer, bytes.Clone(row)
	}
	values := t.columns.Split(row)
	cells := make([]result.Span, len(values))
	for i, value := range values {
		cells[i] = Cell(value)
	}
	t.grid.name(t.columns.Names)
	t.grid.measure(cells)
	t.waiting, t.size = append(t.waiting, cells), t.size+len(row)+cellBytes*len(cells)
	if n := len(t.waiting); n == fileBatch || t.Width > 0 && n == terminalBatch || n > 1 && t.size > batchBytes {
		t.show()
	}
	return nil
}

func (t *tableSink) show() {
	if len(t.waiting) == 0 {
		return
	}
	if len(t.columns.Names) == 0 {
		t.write(strings.Repeat("{}\n", len(t.waiting))) // A table of them would be blank lines.
	} else {
		t.grid.draw(t.waiting, true)
	}
	t.waiting, t.size, t.only = nil, 0, nil
}

func (t *tableSink) finish(bool) error {
	if t.Format == User && t.only != nil && !t.grid.fits(t.grid.naturalWidths()) {
		t.document(t.only) // One item is better read whole.
		return nil
	}
	t.show()
	t.grid.confess()
	return nil
}
