package jq

import (
	"slices"

	"github.com/itchyny/gojq"
)

// The functions that a rewritten program calls.
const (
	rowsFunction = "_rows" // yields what .values[] would
	keepFunction = "_keep" // passes on a value that outlasts its row
)

// streamRows rewrites a program that only goes once through the rows of its input, so that it
// need not hold them all. It reports false, and changes nothing, for any other program.
func streamRows(q *gojq.Query) bool {
	if slices.ContainsFunc(q.FuncDefs, func(def *gojq.FuncDef) bool { return def.Name == "map" || def.Name == "length" }) {
		return false
	}
	first, rest := stages(q)
	switch {
	case first == nil:
		return false
	case first.Type == gojq.TermTypeArray && first.Array.Query != nil && first.SuffixList == nil: // [.values[] | f]
		if !streamRows(first.Array.Query) {
			return false
		}
		first.Array.Query = pipe(first.Array.Query, call(keepFunction))
		return true
	case first.Type != gojq.TermTypeIndex || first.Index.Name != "values":
		return false
	case first.SuffixList != nil: // .values[].id
		return pullRows(first)
	case rest == nil || rest.FuncDefs != nil:
		return false
	}

	switch second, _ := stages(rest); {
	case second == nil:
		return false
	case second.Type == gojq.TermTypeIdentity: // .values | .[]
		return pullRows(second)
	case isCall(second, "map", 1):
		*second = gather(second.Func.Args[0])
	case isCall(second, "length", 0):
		*first = gather(&gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeNull}})
	default:
		return false
	}
	return true
}

// stages splits a pipe after its first stage, which is nil unless it is one term that alone sees the input.
func stages(q *gojq.Query) (first *gojq.Term, rest *gojq.Query) {
	if q.Op == gojq.OpPipe && q.Patterns == nil && q.Left.FuncDefs == nil {
		return q.Left.Term, q.Right
	}
	return q.Term, nil
}

// pullRows rewrites a term whose steps begin with []. A step that is computed would see the whole input.
func pullRows(term *gojq.Term) bool {
	steps := term.SuffixList
	isComputed := func(step *gojq.Suffix) bool { return step.Index != nil && step.Index.Name == "" }
	if len(steps) == 0 || !steps[0].Iter || slices.ContainsFunc(steps, isComputed) {
		return false
	}
	*term = *call(rowsFunction).Term
	term.SuffixList = steps[1:]
	return true
}

// gather returns map(f) over the rows.
func gather(f *gojq.Query) gojq.Term {
	return gojq.Term{Type: gojq.TermTypeArray, Array: &gojq.Array{Query: pipe(call(rowsFunction), pipe(f, call(keepFunction)))}}
}

func isCall(term *gojq.Term, name string, arguments int) bool {
	return term.Type == gojq.TermTypeFunc && term.Func.Name == name && len(term.Func.Args) == arguments && term.SuffixList == nil
}

func call(name string) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}
