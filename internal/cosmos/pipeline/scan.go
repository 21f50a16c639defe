package pipeline

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// A scan hands on the ranges' pages as they are.
//
// For a caller who wants every row, it takes pages from several ranges in turn, so that all stay busy.
// Otherwise it finishes each range before the next, looks further ahead only while ranges
// yield too little, and makes a page end just where the caller will stop.
type scan struct {
	*feed
	demand  demand
	streams []*stream // in order of key, without those that are finished
	current int
	width   int // how many streams have requests under way
	// sampled counts the ranges that were read from start to end, and found their rows.
	sampled, found int
	// start is where the scan resumes, until it has found its place there.
	start *position
}

func newScan(f *feed, demand demand, start position) *scan {
	s := &scan{feed: f, demand: demand, width: maxInFlight, start: &start}
	if s.demand.limited() {
		s.width = 1
	}
	return s
}

func (s *scan) next() (json.RawMessage, error) {
	if s.start != nil {
		if err := s.resume(); err != nil {
			return nil, err
		}
	}
	for len(s.streams) > 0 {
		stream := s.streams[s.current]
		if stream.unread() > 0 {
			stream.taken++
			s.demand.taken++
			return stream.rows[stream.taken-1], nil
		}
		if err := s.turn(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// turn moves on from a page that has been read.
func (s *scan) turn() error {
	if stream := s.streams[s.current]; stream.ended {
		s.streams = slices.Delete(s.streams, s.current, s.current+1)
		s.widen(stream)
	} else if !s.demand.limited() && s.streams[s.current].taken > 0 {
		s.current++
	}
	active := s.streams[:min(s.width, len(s.streams))]
	if s.current >= len(active) {
		s.current = 0
	}
	if len(active) == 0 || active[s.current].unread() > 0 {
		return nil
	}
	wanted := s.demand.rows()
	stream := active[s.current]
	share := min(wanted/len(active), maxPageRows)
	for _, other := range active {
		if other != stream { // With half as much again, a range of the expected size ends in one page.
			s.request(other, min(share+share/2+1, wanted, other.capacity(len(active))))
		}
	}
	if stream.ended {
		return nil
	}

	switch page := s.nextPage(stream, min(wanted, stream.capacity(len(active)))); {
	case page.err != nil:
		children, err := s.successors(stream, page.err)
		if err != nil {
			return err
		}
		s.streams = slices.Replace(s.streams, s.current, s.current+1, children...)
		s.current = 0
	case len(page.rows) > wanted && page.size > wanted && s.demand.taken < s.demand.want:
		// It was fetched ahead and runs past the caller's last row. We fetch it again, because a token
		// at the end of a page stays exact whatever happens to the rows before it.
		stream.rows, stream.taken, stream.from = nil, 0, stream.next
	default:
		if stream.turn(page); wanted > len(page.rows) {
			s.request(stream, min(wanted-len(page.rows), stream.capacity(len(active))))
		}
	}
	return nil
}

// widen looks as far ahead as the rest of the demand takes, if the ranges to come are like those that ended.
func (s *scan) widen(ended *stream) {
	if !s.demand.limited() || ended.resumed {
		return
	}
	s.sampled, s.found = s.sampled+1, s.found+ended.fetched
	s.width = min(4*s.width, maxInFlight)
	if s.found > 0 {
		wanted := min(s.demand.rows(), maxInFlight*s.found)
		s.width = min(s.width, (wanted*s.sampled+s.found-1)/s.found)
	}
}

// position lists the streams up to the last that has moved. Those after it are implied.
func (s *scan) position() (at position, more bool) {
	if s.start != nil {
		return *s.start, true
	}
	at.Rest = wire.MaxEPK
	for _, stream := range slices.Backward(s.streams) {
		m := mark{Min: stream.Min, Max: stream.Max, Continuation: stream.next}
		if stream.unread() > 0 {
			m.Continuation, m.Skip, m.page = stream.from, stream.taken, stream.rows
		} else if stream.ended {
			continue
		}
		// A finished range leaves a gap, which only a list can express.
		if untouched := m.Continuation == "" && m.Skip == 0; untouched && at.Marks == nil && s.nothingBetween(m.Max, at.Rest) {
			at.Rest = m.Min
		} else {
			at.Marks = append(at.Marks, m)
		}
		more = true
	}
	slices.Reverse(at.Marks)
	return at, more
}

func (s *scan) nothingBetween(low, high string) bool {
	return low == high || len(s.feed.streams(wire.Span{Min: low, Max: high}, "")) == 0
}
