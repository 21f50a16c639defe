package value

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Equal reports whether two values are the same JSON, whatever the order of keys or the spelling of numbers.
func Equal(x, y Value) bool {
	switch {
	case x.Kind() == Array && y.Kind() == Array:
		return equalElements(x, y)
	case x.Kind() == Object && y.Kind() == Object:
		return len(x.Keys()) == len(y.Keys()) && x.Includes(y)
	}
	return Compare(x, y) == 0
}

func equalElements(x, y Value) bool {
	next, stop := iter.Pull(y.Elements())
	defer stop()
	for element := range x.Elements() {
		if other, more := next(); !more || !Equal(element, other) {
			return false
		}
	}
	_, more := next()
	return !more
}

// Includes reports whether an object has every property of another, with an equal value.
func (v Value) Includes(other Value) bool {
	for name, wanted := range other.Members() {
		if member, found := v.Get(name); !found || !Equal(member, wanted) {
			return false
		}
	}
	return true
}

// Compare orders all values: null, booleans, numbers, text, arrays, objects. The last two go by their JSON text.
func Compare(x, y Value) int {
	if x.IsNumber() && y.IsNumber() {
		return compareNumbers(x, y)
	}
	if x.Kind() != y.Kind() {
		return cmp.Compare(x.Kind(), y.Kind())
	}
	return strings.Compare(x.String(), y.String())
}

func compareNumbers(x, y Value) int {
	if x.Kind() == Int && y.Kind() == Int {
		return cmp.Compare(x.int(), y.int())
	}
	return cmp.Compare(x.Float(), y.Float())
}

// Order returns the indexes of keys in the order of [Compare], or its reverse. Equal keys keep their order.
func Order(keys []Value, descending bool) []int {
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	sign := 1
	if descending {
		sign = -1
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(sign*Compare(keys[i], keys[j]), i-j) })
	return order
}
