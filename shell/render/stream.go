package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// patience is how long a terminal waits for more rows before it is shown those that have come.
const patience = 150 * time.Millisecond

// sink writes rows in one format.
type sink interface {
	add(row json.RawMessage) error
	// show writes the rows that are held back, if the format can.
	show()
	// finish is told whether the rows ended well.
	finish(complete bool) error
}

func (p *printer) stream(rows *result.Rows) error {
	if rows.Encode != nil {
		return p.encoded(rows)
	}
	if p.Format == TOON && !rows.Live {
		whole, err := result.Result{Rows: rows}.Collect() // The header holds the count.
		if err != nil {
			return err
		}
		return p.value(whole.JSON)
	}
	s := &stream{printer: p, rows: rows}
	var err error
	for row, rowErr := range rows.All {
		if err = rowErr; err == nil {
			err = s.add(row)
		}
		if err != nil {
			break
		}
	}
	return cmp.Or(err, s.finish(err == nil))
}

func (p *printer) encoded(rows *result.Rows) error {
	var out io.Writer = p.out
	if rows.Live {
		out = flusher{p.out}
	}
	if p.Width == 0 {
		return rows.Encode(out, rows.All)
	}
	safe := &escaper{out: out}
	err := rows.Encode(safe, rows.All)
	p.write(EscapeLines(string(safe.partial)))
	return err
}

// flusher holds nothing back.
type flusher struct{ out *bufio.Writer }

func (f flusher) Write(text []byte) (int, error) {
	written, err := f.out.Write(text)
	return written, cmp.Or(err, f.out.Flush())
}

// escaper applies [EscapeLines] to whole lines, as a write can end inside a character.
type escaper struct {
	out     io.Writer
	partial []byte
}

func (e *escaper) Write(text []byte) (_ int, err error) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if end > 0 {
		_, err = io.WriteString(e.out, EscapeLines(string(e.partial)+string(text[:end])))
		e.partial = e.partial[:0]
	}
	e.partial = append(e.partial, text[end:]...)
	return len(text), err
}

// stream feeds a sink, and shows a terminal its rows while the next ones are slow to come.
type stream struct {
	*printer
	rows *result.Rows

	mu    sync.Mutex
	sink  sink
	timer *time.Timer
	fault error // of the timer's goroutine
}

func (s *stream) add(row json.RawMessage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fault != nil {
		return s.fault
	}
	if s.sink == nil {
		s.sink = s.newSink(row)
	}
	if err := s.sink.add(row); err != nil {
		return err
	}
	switch {
	case s.rows.Live:
		s.sink.show()
		return s.out.Flush()
	case s.Width > 0 && s.timer == nil:
		s.timer = time.AfterFunc(patience, s.catchUp)
	}
	_, err := s.out.Write(nil)
	return err
}

func (s *stream) catchUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer panics.Recover(&s.fault)
	if s.timer != nil {
		s.timer = nil
		s.sink.show()
		_ = s.out.Flush() // The next row meets the error.
	}
}

func (s *stream) finish(complete bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	if s.fault != nil || s.sink == nil && !complete {
		return s.fault
	}
	if s.sink == nil {
		s.sink = s.newSink(nil)
	}
	return s.sink.finish(complete)
}

// newSink chooses by the first row, which is nil when there is none.
func (s *stream) newSink(first json.RawMessage) sink {
	switch {
	case s.Format == CSV:
		return &csvSink{printer: s.printer, live: s.rows.Live}
	case s.Format == Table:
		return &tableSink{printer: s.printer}
	case s.Format == TOON, s.Format == User && (s.rows.Live || rawjson.KindOf(first) != rawjson.Obj):
		return lineSink{s.printer}
	case s.Format == User && s.Width > 0:
		return &tableSink{printer: s.printer}
	}
	return &jsonSink{printer: s.printer, rows: s.rows}
}

// lineSink writes each row by itself.
type lineSink struct{ *printer }

func (l lineSink) add(row json.RawMessage) error {
	if l.Format == TOON || rawjson.KindOf(row) >= rawjson.Array {
		return l.value(row)
	}
	canvas{l.printer}.Line(Cell(row))
	return nil
}

func (lineSink) show()             {}
func (lineSink) finish(bool) error { return nil }
