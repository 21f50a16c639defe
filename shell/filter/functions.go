package filter

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

// maxSorted bounds the memory of sort_by, which is many times the size of a short element.
const maxSorted = 10_000_000

const functionNames = "length, keys, type, contains(x), map(f), select(f) and sort_by(f)"

var plainFunctions = map[string]func(value.Value) (value.Value, error){
	"length": length,
	"keys":   keys,
	"type":   func(input value.Value) (value.Value, error) { return value.OfText(input.Kind().String()), nil },
}

var functionsOfFilters = map[string]func(context.Context, Filter, value.Value) (value.Value, error){
	"contains": contains,
	"map":      mapEach,
	"select":   selectEach,
	"sort_by":  sortBy,
}

func length(input value.Value) (value.Value, error) {
	count := 0
	switch input.Kind() {
	case value.Null:
	case value.Text:
		count = utf8.RuneCountInString(input.String())
	case value.Object:
		count = len(input.Keys())
	case value.Array:
		count = input.Len()
	default:
		return input, errorf("%s has no length; length is for arrays, objects and text", input.Describe())
	}
	return value.OfInt(int64(count)), nil
}

func keys(input value.Value) (value.Value, error) {
	if input.Kind() != value.Object {
		return input, mismatch("keys", value.Object, input)
	}
	names := append([]string{}, input.Keys()...)
	slices.Sort(names)
	return value.OfJSON(rawjson.From(names)), nil
}

func contains(ctx context.Context, argument Filter, input value.Value) (value.Value, error) {
	wanted, err := argument.Apply(ctx, input)
	switch {
	case input.Kind() == value.Array:
		for element := range input.Elements() {
			if value.Equal(element, wanted) {
				return value.OfBool(true), err
			}
		}
		return value.OfBool(false), err
	case input.Kind() == value.Text && wanted.Kind() == value.Text:
		return value.OfBool(strings.Contains(input.String(), wanted.String())), err
	case input.Kind() == value.Object && wanted.Kind() == value.Object:
		return value.OfBool(input.Includes(wanted)), err
	}
	return value.OfBool(value.Equal(input, wanted)), err
}

func mapEach(ctx context.Context, argument Filter, input value.Value) (value.Value, error) {
	if input.Kind() != value.Array {
		return input, mismatch("map", value.Array, input)
	}
	argument.many = false // One value for each element, even if that is an array.
	return argument.each(ctx, input)
}

func selectEach(ctx context.Context, test Filter, input value.Value) (value.Value, error) {
	if input.Kind() != value.Array {
		return input, mismatch("select", value.Array, input)
	}
	var kept value.ArrayBuilder
	for element := range input.Elements() {
		verdict, err := test.Apply(ctx, element)
		if err == nil && verdict.IsTrue() {
			err = kept.Add(element)
		}
		if err != nil {
			return input, err
		}
	}
	return kept.Value()
}

func sortBy(ctx context.Context, keyOf Filter, input value.Value) (value.Value, error) {
	if input.Kind() != value.Array {
		return input, mismatch("sort_by", value.Array, input)
	}
	count := input.Len()
	if count > maxSorted {
		return input, fmt.Errorf("sort_by takes at most %d elements; select some first, or use ORDER BY in the query", maxSorted)
	}
	elements := slices.AppendSeq(make([]value.Value, 0, count), input.Elements())
	sortKeys := make([]value.Value, count)
	size := 0
	for i, element := range elements {
		var err error
		if sortKeys[i], err = keyOf.Apply(ctx, element); err != nil {
			return input, err
		}
		if size += len(sortKeys[i].String()); size > result.MaxBytes {
			return input, result.ErrTooLarge
		}
	}
	var sorted value.ArrayBuilder
	for _, i := range value.Order(sortKeys, false) {
		if err := sorted.Add(elements[i]); err != nil {
			return input, err
		}
	}
	return sorted.Value()
}
