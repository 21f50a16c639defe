package query

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// pageTime is how long a page looks for rows before it returns those that it has.
const pageTime = 2 * time.Second

// Request asks for one page.
type Request struct {
	Span         wire.Span
	Continuation string
	// Partial lets the page aggregate, group and de-duplicate just its own items, for a client that merges.
	Partial bool
	// MaxItems is how many items a page examines before it ends, even without a row.
	MaxItems int
	Picker   index.Picker
}

// Outcome is what a page gives beside its rows.
type Outcome struct {
	Continuation string
	Metrics      Metrics
}

// page is the state of one page's run.
type page struct {
	*Query
	Request
	session *items.Session
	shape   *nosql.Shape
	spans   []wire.Span
	keyed   bool
	runner  *nosql.Runner
	rows    *items.Rows
	from    token
	started time.Time
	metrics Metrics
	key     []byte // reused for each row's sort key
	// err is a fault in the query's evaluation. It ends the page.
	err error
}

func (q *Query) newPage(s *items.Session, r Request, rows *items.Rows) (*page, error) {
	from, err := parseToken(r.Continuation)
	return &page{
		Query: q, Request: r, session: s, shape: &q.program.Shape, runner: q.program.NewRunner(s.Tx.Context),
		rows: rows, from: from, started: time.Now(),
	}, err
}

// Page adds the next rows of the query, and charges the session for them.
func (q *Query) Page(s *items.Session, r Request, rows *items.Rows) (Outcome, error) {
	p, err := q.newPage(s, r, rows)
	if err = cmp.Or(err, q.checkOrder()); err != nil {
		return Outcome{}, err
	}
	p.spans, p.keyed = p.route()
	prefix := len(rows.JSON)
	next, err := p.fill()
	if err != nil {
		return Outcome{}, err
	}
	if p.err != nil {
		return Outcome{}, cmp.Or(s.Tx.Context.Err(), q.refuse(p.err))
	}

	outcome := Outcome{Metrics: p.metrics}
	outcome.Metrics.rows, outcome.Metrics.rowBytes, outcome.Metrics.time = rows.Count, len(rows.JSON)-prefix, time.Since(p.started)
	s.Charge += charge.Page(p.partitions(), p.metrics.items, p.metrics.itemBytes)
	if next != nil {
		next.Dense = p.from.Dense
		outcome.Continuation = next.String()
	}
	return outcome, nil
}

// fill adds the rows in the way that suits the query. It returns where the next page starts, or nil at the end.
func (p *page) fill() (*token, error) {
	switch {
	case p.shape.Limit == 0:
		return nil, nil
	case !p.Partial && (p.shape.Whole || p.shape.Distinct), p.shape.Constant:
		source, err := p.unordered()
		if err != nil {
			return nil, err
		}
		return p.exact(source), nil
	case p.shape.Whole:
		return p.aggregate()
	}
	source, keyPerRow, err := p.source()
	if err != nil {
		return nil, err
	}
	return p.stream(source, keyPerRow), nil
}

// stream fills the page item by item.
// With keyPerRow an item comes once for each sort key that its rows have.
func (p *page) stream(source iter.Seq2[index.Position, store.Item], keyPerRow bool) *token {
	var (
		next       *token
		position   index.Position
		skip, nth  int64
		seen       value.Set
		counted    = p.from.Counted
		finished   bool
		considered int
	)
	take := func(row nosql.Row) bool {
		if keyPerRow && !bytes.Equal(p.sortKey(row.OrderBy), position.Key()) {
			return true
		}
		if nth++; nth <= skip || p.shape.Distinct && !seen.Add(row.Value) {
			return true
		}
		if counted >= p.shape.Offset && !add(p.rows, row.Value) {
			next = &token{At: slices.Clone(position), Skip: nth - 1, Counted: counted}
			return false
		}
		counted++
		finished = p.shape.Limit >= 0 && counted-p.shape.Offset >= p.shape.Limit
		return !finished
	}
	for at, item := range source {
		if p.spent(considered, p.MaxItems) {
			return &token{At: slices.Clone(at), Counted: counted}
		}
		if position, skip, nth = at, 0, 0; p.from.Skip > 0 && bytes.Equal(at, p.from.At) {
			skip = p.from.Skip
		}
		considered++
		if !keyPerRow { // Otherwise sorting has counted it.
			p.metrics.count(item)
		}
		if p.err = cmp.Or(p.err, p.runner.Rows(item.Body, take)); p.err != nil || next != nil || finished {
			break
		}
	}
	return next
}

// spent reports whether a page that has examined some items should end.
func (p *page) spent(examined, limit int) bool {
	return examined >= limit || examined%64 == 63 && time.Since(p.started) > pageTime
}

// aggregate gives the groups of as many items as yield one page of them.
func (p *page) aggregate() (*token, error) {
	source, err := p.unordered()
	if err != nil {
		return nil, err
	}
	empty, limit := *p.rows, int64(p.rows.Limit)
	for batch := min(cmp.Or(p.from.Batch, p.MaxItems), p.MaxItems); ; {
		var next *token
		*p.rows, p.metrics = empty, Metrics{}
		documents := func(yield func([]byte) bool) {
			for item := range source {
				if p.spent(p.metrics.items, batch) {
					next = &token{At: index.At(nil, item.Ref), Batch: batch}
					return
				}
				if p.metrics.count(item); !yield(item.Body) {
					return
				}
			}
		}
		groups := int64(0)
		for row, err := range p.program.Run(p.session.Tx.Context, documents) {
			if p.err = err; err != nil {
				return nil, nil
			}
			// The groups of a single item cannot be divided, so they all go in.
			if groups++; !add(p.rows, row) && p.metrics.items <= 1 {
				p.rows.Add(row.JSON())
			}
		}
		if fitted := int64(p.rows.Count); fitted < groups {
			batch = int(max(int64(p.metrics.items)*fitted/groups, 1))
			continue
		}
		if next != nil && 2*groups <= limit {
			next.Batch *= 2
		}
		return next, nil
	}
}

// exact gives a page of the whole result, for a client that merges nothing. Every page starts over.
func (p *page) exact(source iter.Seq[store.Item]) *token {
	documents := func(yield func([]byte) bool) {
		for item := range source {
			if p.metrics.count(item); !yield(item.Body) {
				return
			}
		}
	}
	nth := int64(0)
	for row, err := range p.program.Run(p.session.Tx.Context, documents) {
		if p.err = err; err != nil {
			break
		}
		if nth++; nth > p.from.Skip && !add(p.rows, row) {
			return &token{Skip: nth - 1}
		}
	}
	return nil
}

func add(rows *items.Rows, row value.Value) bool {
	if !rows.Fits(row.Size()) {
		return false
	}
	rows.Next()
	rows.JSON = row.AppendJSON(rows.JSON)
	return true
}
