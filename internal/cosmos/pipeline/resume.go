package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/twmb/murmur3"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// A scan that stopped within a page resumes by reading that page again and skipping rows. If the range
// has split since, each child holds some of those rows at its start, and a projection gives no hint
// whose they were. So a mark carries their checksum, a plain sum that any division must add up to.
// If the rows have changed instead, the place is found by a row next to it.

// maxDivisions bounds the search for that division, to about a second.
const maxDivisions = 200_000_000

// maxShift is how many new rows before a place the search for its neighbours allows for.
const maxShift = 100

var errRowsMoved = fmt.Errorf("%w: the items at its position have changed; run the query again from the start", account.ErrContinuation)

func (s *scan) resume() error {
	var streams []*stream
	for _, m := range s.start.Marks {
		marked, err := s.reread(m)
		if err != nil {
			return err
		}
		streams = append(streams, marked...)
	}
	s.streams = slices.Concat(streams, s.feed.streams(wire.Span{Min: s.start.Rest, Max: wire.MaxEPK}, ""))
	s.start = nil
	return nil
}

// reread returns the streams of a mark, each standing after the rows that were already handed on.
func (s *scan) reread(m mark) ([]*stream, error) {
	streams := s.feed.streams(m.span(), m.Continuation)
	if m.Skip == 0 {
		return streams, nil
	}
	streams, err := s.load(streams, m, m.Skip)
	if err != nil || divide(streams, m) {
		return streams, err
	}
	if streams, err = s.load(streams, m, m.Skip+maxShift); err != nil {
		return nil, err
	}
	if len(streams) == 1 && (streams[0].standAt(m.After, 0) || streams[0].standAt(m.Before, 1)) {
		return streams, nil
	}
	return nil, errRowsMoved
}

// load reads on until the current page of each stream holds so many rows from a mark's continuation.
func (s *scan) load(streams []*stream, m mark, rows int) ([]*stream, error) {
	for i := 0; i < len(streams); {
		stream := streams[i]
		if stream.ended || len(stream.rows) >= rows {
			i++
			continue
		}
		page := s.nextPage(stream, rows-len(stream.rows))
		if page.err != nil {
			stream.next = m.Continuation
			children, err := s.successors(stream, page.err)
			if err != nil {
				return nil, err
			}
			streams = slices.Replace(streams, i, i+1, children...)
			continue
		}
		earlier := stream.rows
		stream.turn(page)
		stream.from, stream.rows = m.Continuation, append(earlier, stream.rows...) // The pages become one.
	}
	return streams, nil
}

// standAt moves to an offset from the row with a fingerprint, and reports whether there is just one such row.
func (s *stream) standAt(wanted uint64, offset int) bool {
	found := 0
	for i, row := range s.rows {
		if fingerprint(row) == wanted {
			s.taken, found = i+offset, found+1
		}
	}
	return found == 1
}

// divide moves each stream past its share of a mark's rows, and reports whether these are unchanged.
func divide(streams []*stream, m mark) bool {
	search := division{streams: streams, steps: maxDivisions}
	for _, stream := range streams {
		sums := make([]uint64, len(stream.rows)+1)
		for i, row := range stream.rows {
			sums[i+1] = sums[i] + fingerprint(row)
		}
		search.sums = append(search.sums, sums)
	}
	return len(streams) > 0 && search.find(0, m.Skip, m.Sum)
}

type division struct {
	streams []*stream
	sums    [][]uint64 // for each stream, the checksums of its first n rows
	steps   int
}

// find divides rows among the streams from i on, so that their checksums add up to sum.
func (d *division) find(i, rows int, sum uint64) bool {
	sums := d.sums[i]
	if i == len(d.streams)-1 {
		d.streams[i].taken = rows
		return rows < len(sums) && sums[rows] == sum
	}
	for n := 0; n <= rows && n < len(sums) && d.steps > 0; n++ {
		if d.steps--; d.find(i+1, rows-n, sum-sums[n]) {
			d.streams[i].taken = n
			return true
		}
	}
	return false
}

// describe records what a mark needs to know of its page.
func (m *mark) describe() {
	if m.page == nil {
		return
	}
	for _, row := range m.page[:m.Skip] {
		m.Before = fingerprint(row)
		m.Sum += m.Before
	}
	m.After, m.page = fingerprint(m.page[m.Skip]), nil
}

// fingerprint identifies a row by its _rid where it has one, so that an update does not disturb it.
func fingerprint(row json.RawMessage) uint64 {
	if rid := rawjson.Get(row, "_rid"); rid != nil {
		row = rid
	}
	return murmur3.Sum64(row)
}
