package nosql

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/nosql/builtin"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
)

type evaluator = func(*Runner) value.Value

// expression is a compiled expression. When it is constant, value is its result.
type expression struct {
	eval     evaluator
	constant bool
	value    value.Value
}

func constant(v value.Value) expression {
	return expression{func(*Runner) value.Value { return v }, true, v}
}

// derived returns an expression whose result depends only on its operands.
func derived(eval evaluator, operands ...expression) expression {
	return expression{eval: eval, constant: allConstant(operands)}
}

func allConstant(list []expression) bool {
	return !slices.ContainsFunc(list, func(e expression) bool { return !e.constant })
}

// expr compiles e, and works out its value now if that is constant.
func (c *compiler) expr(e syntax.Expr, in *scope) expression {
	if key := in.groupKey(e); key != nil {
		return key.read()
	}
	compiled := c.operation(e, in)
	if !compiled.constant {
		return compiled
	}
	v := compiled.eval(c.folder)
	if _, given := e.(*syntax.Parameter); !given {
		c.folded += v.Size()
	}
	if c.folder.env.Err != nil {
		c.fail(e, "", "%v", c.folder.env.Err)
	}
	if c.folded > maxFolded {
		c.fail(e, "", "the query's constants come to more than %d MiB; build fewer or smaller ones", maxFolded>>20)
	}
	c.constants[e] = v
	return constant(v)
}

func (c *compiler) exprs(list []syntax.Expr, in *scope) []expression {
	compiled := make([]expression, len(list))
	for i, e := range list {
		compiled[i] = c.expr(e, in)
	}
	return compiled
}

func (c *compiler) operation(e syntax.Expr, in *scope) expression {
	switch e := e.(type) {
	case *syntax.Literal:
		return constant(e.Value)
	case *syntax.Parameter:
		return constant(value.Parse(c.program.options.Parameters[e.Name]))
	case *syntax.Ident:
		return c.reference(e, e, in)
	case *syntax.Member:
		return c.property(e, e.X, e.Name, in)
	case *syntax.Index:
		return c.index(e, in)
	case *syntax.Unary:
		return unary(builtin.Unary(e.Op), c.expr(e.X, in))
	case *syntax.Binary:
		return binary(e.Op, c.expr(e.X, in), c.expr(e.Y, in))
	case *syntax.Conditional:
		return conditional(c.expr(e.If, in), c.expr(e.Then, in), c.expr(e.Else, in))
	case *syntax.Between:
		return negate(e.Not, between(c.expr(e.X, in), c.expr(e.Low, in), c.expr(e.High, in)))
	case *syntax.In:
		return negate(e.Not, among(c.expr(e.X, in), c.exprs(e.List, in)))
	case *syntax.Like:
		return negate(e.Not, apply(builtin.Like(c.escape(e)), c.expr(e.X, in), c.expr(e.Pattern, in)))
	case *syntax.Call:
		return c.call(e, in)
	case *syntax.Array:
		return build(nil, c.exprs(e.Elements, in), (*value.Builder).Array)
	case *syntax.Object:
		if names := slices.Sorted(slices.Values(e.Names)); len(slices.Compact(names)) < len(e.Names) {
			c.fail(e, "SC2021", "A property name is specified more than once; give each a name of its own with AS.")
		}
		return build(e.Names, c.exprs(e.Values, in), (*value.Builder).Object)
	}
	return c.nested(e.(*syntax.Subquery), in)
}

// reference compiles a name, which is the start of the path whole.
func (c *compiler) reference(e *syntax.Ident, whole syntax.Expr, in *scope) expression {
	switch v := in.find(e.Name); {
	case v != nil:
		return v.read()
	case in.home(e.Name) != nil:
		c.fail(whole, "SC2102", "Property reference '%s' is invalid in the select list because it is not contained "+
			"in either an aggregate function or the GROUP BY clause.", syntax.Print(whole))
	case e.Name == "NaN":
		return constant(value.Number(math.NaN()))
	case e.Name != "Infinity":
		names := in.names()
		hint := syntax.Suggest(e.Name, names)
		if len(names) > 0 && whole == e && (hint == "" || len(e.Name) <= 2) {
			hint = " Did you mean '" + names[0] + "." + e.Name + "'?"
		} else if hint == "" && len(names) > 0 {
			hint = " Did you mean '" + names[0] + "'?"
		}
		c.fail(e, "SC2001", "Identifier '%s' could not be resolved.%s", e.Name, hint)
	}
	return constant(value.Number(math.Inf(1)))
}

func (c *compiler) property(e, of syntax.Expr, name string, in *scope) expression {
	if ident, ok := of.(*syntax.Ident); ok && in.groupKey(of) == nil {
		switch v := in.find(ident.Name); {
		case v == nil:
			c.reference(ident, e, in) // Its error names the whole path.
		case v.isDocument && !in.storedOnly && c.container.computed[name] != "":
			return c.computedProperty(e, name, v)
		default:
			return v.readProperty(name)
		}
	}
	return unary(func(v value.Value) value.Value { return v.Get(name) }, c.expr(of, in))
}

func (c *compiler) index(e *syntax.Index, in *scope) expression {
	index := c.expr(e.Index, in)
	if !index.constant {
		c.fail(e.Index, "SC2990", "The specified query includes 'member indexer' which is currently not supported.")
	}
	if index.value.Kind() == value.KindString {
		return c.property(e, e.X, index.value.Text(), in)
	}
	n, whole := index.value.Int()
	if !whole {
		n = -1
	}
	return unary(func(v value.Value) value.Value { return v.At(int(n)) }, c.expr(e.X, in))
}

func (c *compiler) escape(e *syntax.Like) string {
	if e.Escape == nil {
		return ""
	}
	escape := c.expr(e.Escape, nil).value.Text()
	if utf8.RuneCountInString(escape) != 1 {
		c.fail(e.Escape, "SC2070", "The ESCAPE value must be a single character.")
	}
	return escape
}

// nested compiles a subquery that stands in an expression.
func (c *compiler) nested(e *syntax.Subquery, in *scope) expression {
	s := c.subquery(e.Query, in, false)
	if e.Kind == "" && s.manyRows() {
		c.fail(e, "SC2201", "The cardinality of a scalar subquery result set cannot be greater than one. Consider using an ARRAY expression.")
	}
	return expression{eval: func(r *Runner) (result value.Value) {
		switch e.Kind {
		case "EXISTS":
			return value.Bool(!s.rows(r, func(value.Value) bool { return false }))
		case "ALL":
			return value.Bool(s.rows(r, value.Value.IsTrue))
		case "ARRAY":
			var rows value.Builder
			s.rows(r, func(row value.Value) bool {
				rows.Add(row)
				return r.env.Fits(rows.Size())
			})
			return rows.Array()
		}
		s.rows(r, func(row value.Value) bool {
			result = row
			return e.Kind == "LAST"
		})
		return result
	}}
}
