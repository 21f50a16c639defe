package nosql

import (
	"context"
	"math"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/nosql/builtin"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
)

// The service's limits.
const (
	maxJoins         = 10
	maxFolded        = 64 << 20
	maxUDFs          = 10
	maxDocumentDepth = 128
	maxCount         = math.MaxUint32 // of TOP, OFFSET and LIMIT
)

// maxGroupKeys is a limit of our own, as every part of the SELECT clause is compared with each key.
const maxGroupKeys = 256

// compiler turns a tree into closures, and panics with a *syntax.Error at the first fault.
type compiler struct {
	program   *Program
	container *Container
	folder    *Runner // evaluates constant expressions
	folded    int     // bytes that they have made
	constants map[syntax.Expr]value.Value
	udfs      map[string]UDF
}

func compile(text string, q *syntax.Query, options Options) (program *Program, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *syntax.Error:
			program, err = nil, fault
		default:
			panic(fault)
		}
	}()
	if options.Container == nil {
		options.Container = &Container{}
	}
	p := &Program{text: text, options: options, query: q, Shape: Shape{Constant: true}}
	c := &compiler{
		program: p, container: options.Container, folder: p.NewRunner(context.Background()),
		constants: map[syntax.Expr]value.Value{}, udfs: map[string]UDF{},
	}
	if q.Rank {
		c.checkRankSources(q)
	}
	p.main = c.selection(q, nil, true)
	c.window(q)
	if q.Rank {
		p.ranking = c.ranking(q, p.main.scope)
	} else {
		c.orderBy(q, p.main)
	}
	c.analyse()
	return p, nil
}

func (c *compiler) fail(at syntax.Node, code, format string, args ...any) {
	panic(syntax.Errorf(at, code, format, args...))
}

// selection compiles the clauses that subqueries have too. With overContainer, the first source names the container.
func (c *compiler) selection(q *syntax.Query, outer *scope, overContainer bool) *selection {
	s := &selection{query: q, scope: &scope{outer: outer, variables: map[string]*variable{}}}
	if len(q.From) > maxJoins+1 {
		c.fail(q.From[maxJoins+1], "SC3030", "The query has more than %d JOINs.", maxJoins)
	}
	for i, from := range q.From {
		s.sources = append(s.sources, c.source(from, s.scope, overContainer && i == 0))
	}
	c.filter(s)
	projecting := s.scope
	if len(q.GroupBy) > 0 || slices.ContainsFunc(projected(q), hasAggregate) {
		projecting = c.group(s)
	}
	s.project = c.projection(s, projecting).eval
	return s
}

// filter gives each conjunct of WHERE to the earliest source that has bound all that it and those
// before it read. A leading test of the document thus shields the JOINs and the other tests from it.
func (c *compiler) filter(s *selection) {
	from := s.query.From
	s.filters = make([][]evaluator, len(from)+1)
	bound := min(1, len(from))
	for _, conjunct := range operands(nil, "AND", s.query.Where) {
		syntax.Walk(conjunct, func(e syntax.Expr) bool {
			if ident, ok := e.(*syntax.Ident); ok {
				bound = max(bound, 1+slices.IndexFunc(from, func(s syntax.Source) bool { return s.Name() == ident.Name }))
			} else if call, ok := e.(*syntax.Call); ok && (call.UDF || call.Key() == "RAND") {
				bound = len(from) // It may differ from row to row.
			}
			return true
		})
		s.filters[bound] = append(s.filters[bound], c.expr(conjunct, s.scope).eval)
	}
}

// operands appends the operands of a chain of one operator, from left to right.
func operands(list []syntax.Expr, operator string, e syntax.Expr) []syntax.Expr {
	if chain, ok := e.(*syntax.Binary); ok && chain.Op == operator {
		return operands(operands(list, operator, chain.X), operator, chain.Y)
	} else if e == nil {
		return list
	}
	return append(list, e)
}

func (c *compiler) subquery(q *syntax.Query, outer *scope, overContainer bool) *selection {
	s := c.selection(q, outer, overContainer)
	switch {
	case q.Rank:
		c.fail(q, "SC2228", "The ORDER BY RANK clause is not supported in subqueries.")
	case len(q.OrderBy) > 0:
		c.fail(q, "SC2202", "'ORDER BY' is not supported in subqueries.")
	case q.Top != nil:
		c.fail(q.Top, "SC2203", "'TOP' is not supported in subqueries.")
	case q.Offset != nil:
		c.fail(q.Offset, "SC2204", "'OFFSET LIMIT' clause is not supported in subqueries.")
	}
	return s
}

func (c *compiler) source(from syntax.Source, in *scope, overContainer bool) source {
	s := source{iterate: from.Iterate}
	var origin resolver
	if sub, ok := from.Expr.(*syntax.Subquery); ok {
		s.subquery = c.subquery(sub.Query, in, overContainer)
		origin = func(path documentPath) (documentPath, bool) {
			if s.subquery.grouping != nil {
				return path, false
			}
			return c.resolve(rowExpr(sub.Query), s.subquery.scope, path)
		}
	} else {
		home := in
		if overContainer {
			s.document = c.newVariable(func(path documentPath) (documentPath, bool) { return path, true })
			s.document.isDocument, c.program.Shape.Constant = true, false
			home = &scope{variables: map[string]*variable{syntax.Root(from.Expr).Name: s.document}}
		}
		s.path = c.expr(from.Expr, home).eval
		origin = func(path documentPath) (documentPath, bool) { return c.resolve(from.Expr, home, path) }
		if ident, ok := from.Expr.(*syntax.Ident); ok && !from.Iterate && home.find(ident.Name) != nil {
			s.variable = home.find(ident.Name) // Another name for the same value.
			s.path = nil
		}
	}
	if from.Iterate {
		origin = nil
	}
	if s.variable == nil {
		s.variable = c.newVariable(origin)
	}
	if name := from.Name(); in.variables[name] != nil {
		c.fail(from, "SC2020", "The input set alias '%s' is specified more than once.", name)
	} else if name != "" {
		in.variables[name] = s.variable
	}
	return s
}

// projected returns the expressions of the SELECT clause.
func projected(q *syntax.Query) []syntax.Expr {
	if q.Value != nil {
		return []syntax.Expr{q.Value}
	}
	list := make([]syntax.Expr, len(q.Items))
	for i, item := range q.Items {
		list[i] = item.Expr
	}
	return list
}

// rowExpr returns the one expression that makes a row of q.
func rowExpr(q *syntax.Query) syntax.Expr {
	switch {
	case q.Star:
		return &syntax.Ident{Name: q.From[0].Name()}
	case q.Value != nil:
		return q.Value
	}
	return &syntax.Object{Span: q.Span, Names: q.Names(), Values: projected(q)}
}

func (c *compiler) projection(s *selection, in *scope) expression {
	switch q := s.query; {
	case !q.Star:
		return c.expr(rowExpr(q), in)
	case len(q.GroupBy) > 0:
		c.fail(q, "SC2041", "'SELECT *' is not allowed with GROUP BY.")
	case len(q.From) != 1:
		c.fail(q, "SC2040", "'SELECT *' is only valid with a single input set.")
	}
	return s.sources[0].variable.read()
}

// window reads TOP, OFFSET and LIMIT.
func (c *compiler) window(q *syntax.Query) {
	count := func(e syntax.Expr, code, message string) int64 {
		n, whole := c.expr(e, nil).value.Int()
		if !whole || n < 0 || n > maxCount {
			c.fail(e, code, "%s", message)
		}
		return n
	}
	shape := &c.program.Shape
	switch shape.Limit = -1; {
	case q.Top != nil && q.Offset != nil:
		c.fail(q.Top, "SC2063", "'TOP' and 'OFFSET LIMIT' cannot be used in the same query.")
	case q.Top != nil:
		shape.Limit = count(q.Top, "SC2060", "The count value provided for a TOP clause must be an integer.")
	case q.Offset != nil:
		const rule = " count value exceeds the maximum allowed value. It must be a whole number from 0 to 4294967295."
		shape.Offset, shape.Limit = count(q.Offset, "SC2062", "The OFFSET"+rule), count(q.Limit, "SC2061", "The LIMIT"+rule)
	}
}

func (c *compiler) orderBy(q *syntax.Query, s *selection) {
	if len(q.OrderBy) > 0 && len(q.GroupBy) > 0 {
		c.fail(q.OrderBy[0].Expr, "SC2103", "'ORDER BY' is not supported in presence of GROUP BY.")
	}
	for _, order := range q.OrderBy {
		key := c.expr(order.Expr, s.scope)
		if s.grouping != nil {
			continue // There is only one row.
		}
		s.orderBy = append(s.orderBy, key.eval)
		c.program.Shape.OrderBy = append(c.program.Shape.OrderBy, c.sortKey(order, s))
	}
}

func (c *compiler) sortKey(order syntax.Order, s *selection) SortKey {
	key := SortKey{Descending: order.Direction == "DESC"}
	if call, ok := order.Expr.(*syntax.Call); ok && len(s.query.OrderBy) == 1 {
		switch call.Key() {
		case "VECTORDISTANCE":
			if order.Direction != "" {
				c.fail(call, "SC2210", "A sort order cannot be given for VectorDistance; the most similar items always come first.")
			}
			s.needsKey = true
			return SortKey{Descending: c.distanceFunction(call, s.scope) != builtin.Euclidean}
		case "_VECTORSCORE", "_FULLTEXTSCORE":
			return key
		}
	}
	path, ok := c.resolve(order.Expr, s.scope, documentPath{})
	if !ok || len(path.names) == 0 {
		c.fail(order.Expr, "2206", "Unsupported ORDER BY clause. ORDER BY item expression could not be mapped to a document path.")
	}
	if key.IndexPath = path.String(); !path.element {
		key.Path, key.Computed = path.names, path.computed
	}
	return key
}
