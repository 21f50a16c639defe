// Package filter is the language of the filter command. It looks like jq, but every
// expression has one value, and its operators are those of the shell.
package filter

import (
	"context"
	"fmt"

	"github.com/cosmosshell/cosmosshell/shell/syntax"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

// Error is an expression that is malformed, or that does not suit its input.
type Error struct{ message string }

func (e *Error) Error() string { return e.message }

func errorf(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

// Filter is a compiled expression.
type Filter struct {
	apply func(ctx context.Context, input value.Value) (value.Value, error)
	// many marks the array that .[] gives, whose elements go through a pipe one by one.
	many bool
}

// Apply returns the expression's value for an input.
func (f Filter) Apply(ctx context.Context, input value.Value) (value.Value, error) {
	if ctx.Err() != nil {
		return value.Value{}, context.Cause(ctx)
	}
	return f.apply(ctx, input)
}

// pure returns a filter that has no filters inside it.
func pure(apply func(value.Value) (value.Value, error)) Filter {
	return Filter{apply: func(_ context.Context, input value.Value) (value.Value, error) { return apply(input) }}
}

func identity() Filter {
	return pure(func(input value.Value) (value.Value, error) { return input, nil })
}

func constant(v value.Value) Filter {
	return pure(func(value.Value) (value.Value, error) { return v, nil })
}

// addTo appends f's value to an array, or each of its values if it has many.
func (f Filter) addTo(ctx context.Context, array *value.ArrayBuilder, input value.Value) error {
	v, err := f.Apply(ctx, input)
	if err != nil {
		return err
	}
	if !f.many {
		return array.Add(v)
	}
	for element := range v.Elements() {
		if err := array.Add(element); err != nil {
			return err
		}
	}
	return nil
}

// each applies f to every element of an array.
func (f Filter) each(ctx context.Context, elements value.Value) (value.Value, error) {
	var array value.ArrayBuilder
	for element := range elements.Elements() {
		if err := f.addTo(ctx, &array, element); err != nil {
			return value.Value{}, err
		}
	}
	return array.Value()
}

func pipe(left, right Filter) Filter {
	return Filter{many: left.many || right.many, apply: func(ctx context.Context, input value.Value) (value.Value, error) {
		v, err := left.Apply(ctx, input)
		switch {
		case err != nil:
			return v, err
		case left.many:
			return right.each(ctx, v)
		}
		return right.Apply(ctx, v)
	}}
}

// step selects by a key from one kind of value. With optional, another kind gives null.
func step(spelling string, kind value.Kind, optional bool, choose func(value.Value) value.Value) Filter {
	return pure(func(input value.Value) (value.Value, error) {
		switch {
		case input.Kind() == kind:
			return choose(input), nil
		case optional:
			return value.Value{}, nil
		case input.List().Kind() != input.Kind():
			return input, mismatch(spelling, kind, input)
		}
		return input, errorf("%s needs an %s, not %s; write %[1]s? to get null", spelling, kind, input.Describe())
	})
}

func mismatch(what string, kind value.Kind, input value.Value) error {
	hint := "'type' shows what a filter is given"
	if input.List().Kind() != input.Kind() {
		hint = "a command's rows are in .values, so begin with .values |"
	}
	return errorf("%s needs an %s, not %s; %s", what, kind, input.Describe(), hint)
}

func unary(op syntax.Op, operand Filter) Filter {
	return Filter{apply: func(ctx context.Context, input value.Value) (value.Value, error) {
		x, err := operand.Apply(ctx, input)
		if err != nil {
			return x, err
		}
		return value.Unary(op, forgive(op, x))
	}}
}

func binary(op syntax.Op, left, right Filter) Filter {
	ordering := op.Precedence() == syntax.Less.Precedence()
	return Filter{apply: func(ctx context.Context, input value.Value) (value.Value, error) {
		x, err := left.Apply(ctx, input)
		if err != nil {
			return x, err
		}
		if answer, decided, err := value.Decides(op, forgive(op, x)); decided {
			return answer, err
		}
		y, err := right.Apply(ctx, input)
		if err != nil || ordering && (x.Kind() == value.Null || y.Kind() == value.Null) {
			return value.OfBool(false), err
		}
		return value.Binary(op, forgive(op, x), forgive(op, y))
	}}
}

// forgive reads null as false in logic, as items often lack the property that is tested.
func forgive(op syntax.Op, v value.Value) value.Value {
	if v.Kind() == value.Null && (op == syntax.And || op == syntax.Or || op == syntax.Xor || op == syntax.Not) {
		return value.OfBool(false)
	}
	return v
}

func array(elements []Filter) Filter {
	return Filter{apply: func(ctx context.Context, input value.Value) (value.Value, error) {
		var built value.ArrayBuilder
		for _, element := range elements {
			if err := element.addTo(ctx, &built, input); err != nil {
				return value.Value{}, err
			}
		}
		return built.Value()
	}}
}

func object(names []string, members []Filter) Filter {
	return Filter{apply: func(ctx context.Context, input value.Value) (value.Value, error) {
		var built value.ObjectBuilder
		for i, member := range members {
			v, err := member.Apply(ctx, input)
			if err == nil {
				err = built.Set(names[i], v)
			}
			if err != nil {
				return v, err
			}
		}
		return built.Value()
	}}
}
