package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	// maxInFlight is how many requests one query has under way.
	maxInFlight = 16
	// bufferBytes is what the current pages of a query's ranges take together. Prefetch doubles it.
	bufferBytes  = 8 << 20
	maxPageBytes = 2 << 20
	maxPageRows  = 10_000
	// assumedRowBytes sizes a range's first page.
	assumedRowBytes = 2 << 10
	// screenRows is the first page of a gradual query.
	screenRows = 100
)

// Source is the container that a query reads.
type Source interface {
	// Ranges returns the physical partitions, in order.
	Ranges() []wire.Range
	// Successors returns the parts that took over from one whose range is gone.
	Successors(ctx context.Context, gone wire.Part) ([]wire.Part, error)
	Fetch(ctx context.Context, page PageRequest) (body []byte, header http.Header, err error)
}

// PageRequest asks one range for one page.
type PageRequest struct {
	Text         string
	Parameters   []account.Parameter
	Part         wire.Part
	Continuation string
	Size         int
	// AllKeys sets aside the partition key of the query.
	AllKeys bool
}

// IsGone reports whether a request named a range that has been split or merged.
func IsGone(err error) bool {
	failure, ok := errors.AsType[*account.Error](err)
	return ok && failure.Status == http.StatusGone && failure.Substatus == wire.SubstatusRangeGone
}

// A fetcher runs the requests of one cursor.
type fetcher struct {
	ctx     context.Context
	source  Source
	slots   chan struct{}
	running sync.WaitGroup
	tally   tally
	room    room
}

// A feed is one query text as the ranges answer it.
type feed struct {
	*fetcher
	text       string
	parameters []account.Parameter
	allKeys    bool
	span       wire.Span
	reach      []wire.Span
}

// A stream is the pages of one part.
type stream struct {
	wire.Part
	// from fetched the current page, and next fetches the one after it.
	from, next string
	ended      bool // there is no page after the current one
	resumed    bool // it began at a continuation
	fetched    int  // the rows of all its pages so far
	rows       []json.RawMessage
	taken      int // how many of rows have been handed on
	rowBytes   int
	pending    chan page // nil unless the next page has been requested
}

type page struct {
	rows   []json.RawMessage
	header http.Header
	bytes  int
	size   int // how many rows were asked for
	err    error
}

// streams returns a stream for each part of span that the query reaches, from a continuation.
func (f *feed) streams(span wire.Span, continuation string) []*stream {
	span, _ = span.Intersect(f.span)
	return f.streamsOf(wire.Parts(f.source.Ranges(), span), continuation)
}

func (f *feed) streamsOf(parts []wire.Part, continuation string) []*stream {
	var streams []*stream
	for _, part := range reached(parts, f.reach) {
		streams = append(streams, &stream{Part: part, from: continuation, next: continuation, resumed: continuation != "", rowBytes: assumedRowBytes})
	}
	return streams
}

// request starts to fetch a stream's next page, unless that has begun or there is none.
func (f *feed) request(s *stream, size int) {
	if s.pending != nil || s.ended {
		return
	}
	request, result := f.pageRequest(s, size), make(chan page, 1)
	s.pending = result
	f.running.Go(func() { result <- f.fetch(request) })
}

// nextPage returns the page that was requested, or else fetches one on the caller's goroutine.
func (f *feed) nextPage(s *stream, size int) page {
	if s.pending == nil {
		return f.fetch(f.pageRequest(s, size))
	}
	p := <-s.pending
	s.pending = nil
	return p
}

func (f *feed) pageRequest(s *stream, size int) PageRequest {
	return PageRequest{Text: f.text, Parameters: f.parameters, Part: s.Part, Continuation: s.next, Size: size, AllKeys: f.allKeys}
}

func (f *fetcher) fetch(request PageRequest) (fetched page) {
	defer panics.Recover(&fetched.err)
	f.slots <- struct{}{}
	defer func() { <-f.slots }()
	body, header, err := f.source.Fetch(f.ctx, request)
	if err != nil {
		return page{err: err}
	}
	f.tally.add(header)
	rows, err := wire.Feed(body, "Documents")
	return page{rows: rows, header: header, bytes: len(body), size: request.Size, err: err}
}

// turn makes p the current page.
func (s *stream) turn(p page) {
	s.from, s.next = s.next, p.header.Get(wire.HeaderContinuation)
	s.rows, s.taken, s.ended = p.rows, 0, s.next == ""
	s.fetched += len(p.rows)
	if len(p.rows) > 0 {
		s.rowBytes = p.bytes/len(p.rows) + 1
	}
}

func (s *stream) unread() int { return len(s.rows) - s.taken }

// capacity returns how many rows a page may hold, when so many streams share the buffer.
func (s *stream) capacity(streams int) int {
	const leastRows = 4
	bytes := min(max(bufferBytes/streams, leastRows*s.rowBytes), maxPageBytes)
	return min(max(bytes/s.rowBytes, 1), maxPageRows)
}

// successors returns the streams that go on from one whose next page failed with err.
// Each child of a split accepts its parent's continuation.
func (f *feed) successors(s *stream, err error) ([]*stream, error) {
	if !IsGone(err) {
		return nil, err
	}
	parts, err := f.source.Successors(f.ctx, s.Part)
	return f.streamsOf(parts, s.next), err
}

// demand tracks how many more rows the caller is likely to read.
type demand struct {
	want, taken int
	gradual     bool
}

func (d demand) limited() bool { return d.want != unlimited || d.gradual }

// rows is 1 just past what was wanted, which is a look for more, and grows if the caller reads on.
func (d demand) rows() int {
	switch {
	case !d.limited():
		return unlimited
	case d.taken >= d.want:
		return 1 + 3*(d.taken-d.want)
	case d.gradual:
		return min(d.want-max(d.taken, 0), max(d.taken, screenRows))
	}
	return d.want - d.taken
}
