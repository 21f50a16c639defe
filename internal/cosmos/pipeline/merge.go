package pipeline

import (
	"container/heap"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// maxAnchorBytes bounds what a token spends on continuations that only save reading.
const maxAnchorBytes = 2 << 10

// A merge interleaves ranges that are each in order.
//
// Ties go by _rid, as they do within a range, so the order does not depend on the partitions,
// and the last row alone says where to resume, whatever has split or merged since.
type merge struct {
	*feed
	order  order
	demand demand
	lanes  []*lane // in order of key, finished ones included
	ready  lanes   // a heap of those that have a row
	hungry []*lane // those that need a page before the next row is known

	// last is the latest row to resume after, and repeats how many rows its item has given, which
	// with a JOIN can be many. Rows sorted by an array or an object cannot serve, because the service
	// orders those by a hash of its own, so beyond counts them instead.
	last            sortedRow
	repeats, beyond int

	// start is last as the token had it. skip and replay are the repeats and the rows beyond that are still to be dropped.
	start        *sortedRow
	skip, replay int
}

// A lane is a stream within a merge.
type lane struct {
	*stream
	head     sortedRow
	dropping bool // its rows are not yet past start
	size     int  // of the latest page requested

	// Resuming reads every row again that ties with the last in the first column, which can be most of
	// a container. An anchor is a continuation that skips such rows, and no row that is still due.
	anchor, candidate anchor
}

type anchor struct {
	continuation string
	// key and rid are of the row just before it.
	key value.Value
	rid uint64
}

func newMerge(f *feed, info *nosql.QueryInfo, demand demand, start position) *merge {
	demand.taken = -start.Beyond
	m := &merge{feed: f, order: newOrder(info), demand: demand, beyond: start.Beyond, replay: start.Beyond}
	m.ready.order = &m.order
	filter, key := "true", value.Undefined
	if start.Last != nil {
		m.last, m.repeats, m.skip = start.Last.row(), start.Last.Repeats, start.Last.Repeats
		m.start, key = new(start.Last.row()), m.last.keys[0]
		filter, f.parameters = resumeFilter(info.OrderByExpressions[0], m.order.descending[0], key, f.parameters)
	}
	f.text = strings.ReplaceAll(f.text, nosql.FilterPlaceholder, filter)

	add := func(span wire.Span, continuation string) {
		for _, stream := range f.streams(span, continuation) {
			at := anchor{continuation: continuation, key: key}
			m.lanes = append(m.lanes, &lane{stream: stream, dropping: m.start != nil, anchor: at, candidate: at})
		}
	}
	covered := wire.MinEPK
	for _, mark := range start.Marks {
		add(wire.Span{Min: covered, Max: mark.Min}, "")
		add(mark.span(), mark.Continuation)
		covered = mark.Max
	}
	add(wire.Span{Min: covered, Max: wire.MaxEPK}, "")
	m.hungry = slices.Clone(m.lanes)
	return m
}

func (m *merge) next() (json.RawMessage, error) {
	for {
		if err := m.fill(); err != nil {
			return nil, err
		}
		if m.ready.Len() == 0 {
			return nil, io.EOF
		}
		l := m.ready.all[0]
		payload, replayed := l.head.payload, m.replay > 0
		if replayed {
			m.replay--
		} else {
			m.note(&l.head)
		}
		m.demand.taken++
		if l.take(); l.unread() > 0 {
			l.head.parse(l.rows[l.taken])
			heap.Fix(&m.ready, 0)
		} else if heap.Pop(&m.ready); !l.ended {
			m.hungry = append(m.hungry, l)
		}
		if payload != nil && !replayed {
			return payload, nil
		}
	}
}

// note moves the position past a row.
func (m *merge) note(row *sortedRow) {
	if slices.ContainsFunc(row.keys, func(key value.Value) bool { return key.Kind() >= value.KindArray }) {
		m.beyond++
		return
	}
	if m.repeats++; m.last.keys == nil || row.rid != m.last.rid || m.order.compare(row, &m.last) != 0 {
		m.repeats = 1
	}
	m.last.rid, m.last.keys, m.beyond = row.rid, append(m.last.keys[:0], row.keys...), 0
}

// take passes a lane's head.
func (l *lane) take() {
	// An anchor within an item's rows would upset the count of them, so it waits for the next item.
	if l.head.rid != l.candidate.rid {
		l.anchor = l.candidate
	}
	if l.taken++; l.unread() == 0 && !l.ended && len(l.head.keys) > 0 {
		l.candidate = anchor{l.next, l.head.keys[0].Clone(), l.head.rid}
	}
}

// fill gets a row from every hungry lane that has one left.
func (m *merge) fill() error {
	for len(m.hungry) > 0 {
		for _, l := range m.hungry {
			m.requestFor(l)
		}
		l := m.hungry[0]
		page := m.nextPage(l.stream, l.size)
		if page.err != nil {
			if err := m.replace(l, page.err); err != nil {
				return err
			}
			continue
		}
		m.hungry = m.hungry[1:]
		if l.turn(page); len(page.rows) > 0 {
			m.order.adopt(page.header)
		}
		switch {
		case m.seek(l):
			heap.Push(&m.ready, l)
			// A caller who wants only some rows may have a budget, which the pages that the next row needs must get first.
			if m.demand.rows()/len(m.lanes) > l.unread() && (len(m.hungry) == 0 || !m.demand.limited()) {
				m.requestFor(l)
			}
		case !l.ended:
			m.hungry = append(m.hungry, l)
		}
	}
	return nil
}

// requestFor asks first for twice the lane's even share of the demand, and for more each time it runs out.
func (m *merge) requestFor(l *lane) {
	if l.pending != nil {
		return
	}
	capacity := l.capacity(len(m.lanes))
	wanted := min(m.demand.rows(), maxPageRows*len(m.lanes)) + 1
	size := min(max(2*wanted/len(m.lanes)+2, 2*l.size), wanted)
	if l.dropping {
		size = max(size+1, 4*l.size)
	}
	l.size = min(size, capacity)
	m.request(l.stream, l.size)
}

// seek makes the lane's first row that is still due its head, and reports whether the page has one.
func (m *merge) seek(l *lane) bool {
	for ; l.unread() > 0; l.take() {
		if l.head.parse(l.rows[l.taken]); !l.dropping {
			return true
		}
		switch order := m.order.compare(&l.head, m.start); {
		case order == 0 && m.skip > 0:
			m.skip--
		case order >= 0:
			l.dropping = false
			return true
		}
	}
	return false
}

// replace puts the successors of the first hungry lane in its place.
func (m *merge) replace(gone *lane, cause error) error {
	streams, err := m.successors(gone.stream, cause)
	if err != nil {
		return err
	}
	children := make([]*lane, len(streams))
	for i, stream := range streams {
		children[i] = &lane{stream: stream, dropping: gone.dropping, anchor: gone.anchor, candidate: gone.candidate}
	}
	i := slices.Index(m.lanes, gone)
	m.lanes, m.hungry = slices.Replace(m.lanes, i, i+1, children...), append(m.hungry[1:], children...)
	return nil
}

func (m *merge) position() (at position, more bool) {
	at.Beyond, more = m.beyond, m.ready.Len()+len(m.hungry) > 0
	if m.last.keys == nil {
		return at, more
	}
	at.Last = lastRowOf(m.last, m.repeats)
	size := 0
	for _, l := range m.lanes {
		// Without the candidate, a call that can pay for one page a lane would never get on. It serves unless it may lie among the counted rows.
		latest := l.anchor
		if l.candidate.rid != m.last.rid || hasOneRowAnItem(m.text) {
			latest = l.candidate
		}
		if m.beyond > 0 || latest.continuation == "" || !value.Equal(latest.key, m.last.keys[0]) {
			continue
		}
		if size += len(l.Min) + len(l.Max) + len(latest.continuation); size <= maxAnchorBytes {
			at.Marks = append(at.Marks, mark{Min: l.Min, Max: l.Max, Continuation: latest.continuation})
		}
	}
	return at, more
}

func hasOneRowAnItem(text string) bool {
	query, err := syntax.Parse(text)
	if err != nil || len(query.From) != 1 {
		return false
	}
	_, isContainer := query.From[0].Expr.(*syntax.Ident)
	return isContainer && !query.From[0].Iterate
}

// lanes implements [heap.Interface].
type lanes struct {
	all   []*lane
	order *order
}

func (h *lanes) Len() int           { return len(h.all) }
func (h *lanes) Less(i, j int) bool { return h.order.compare(&h.all[i].head, &h.all[j].head) < 0 }
func (h *lanes) Swap(i, j int)      { h.all[i], h.all[j] = h.all[j], h.all[i] }
func (h *lanes) Push(l any)         { h.all = append(h.all, l.(*lane)) }

func (h *lanes) Pop() any {
	last := h.all[len(h.all)-1]
	h.all = h.all[:len(h.all)-1]
	return last
}
