package value

import (
	"iter"
	"maps"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// largeJSON is the size from which a value remembers its parts, so that a loop
// over $list.values[$i] does not scan the text each time round.
const largeJSON = 4 << 10

// maxRemembered bounds that memory, as a remembered element can be 16 times the size of its text.
const maxRemembered = 1 << 22

func nested(kind Kind, text string) Value {
	v := Value{form: &forms[kind], text: text}
	if len(text) >= largeJSON {
		v.form = &form{kind: kind}
	}
	return v
}

func (v Value) isLarge() bool { return v.Kind() >= Array && len(v.text) >= largeJSON }

// Elements yields the values of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for element := range rawjson.Elements(v.JSON()) {
			if !yield(OfJSON(element)) {
				return
			}
		}
	}
}

// Len returns the number of elements in an array.
func (v Value) Len() (count int) {
	for range rawjson.Elements(v.JSON()) {
		count++
	}
	return count
}

// Members yields the properties of an object in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for name, member := range rawjson.Members(v.JSON()) {
			if !yield(name, OfJSON(member)) {
				return
			}
		}
	}
}

// Keys returns the names of an object's properties in order.
func (v Value) Keys() (names []string) {
	for name := range rawjson.Members(v.JSON()) {
		names = append(names, name)
	}
	return names
}

// Get returns a property of an object.
func (v Value) Get(name string) (member Value, found bool) {
	if !v.isLarge() {
		raw := rawjson.Get(v.JSON(), name)
		return OfJSON(raw), raw != nil
	}
	if v.form.members == nil {
		v.form.members = maps.Collect(v.Members())
	}
	member, found = v.form.members[name]
	return member, found
}

// At returns the element of an array at an index that is an [Int].
func (v Value) At(index Value) (element Value, found bool) {
	i := index.int()
	if !v.isLarge() || i >= maxRemembered {
		for element := range rawjson.Elements(v.JSON()) {
			if i == 0 {
				return OfJSON(element), true
			}
			i--
		}
		return Value{}, false
	}
	if v.form.elements == nil {
		v.form.elements = make([]Value, 0, min(v.Len(), maxRemembered))
		for element := range v.Elements() {
			if v.form.elements = append(v.form.elements, element); len(v.form.elements) == maxRemembered {
				break
			}
		}
	}
	if i < 0 || i >= int64(len(v.form.elements)) {
		return Value{}, false
	}
	return v.form.elements[i], true
}

// List returns the array in a {type, values} result, and any other value as it is.
func (v Value) List() Value {
	if v.Kind() == Object {
		kind, _ := v.Get("type")
		if values, _ := v.Get("values"); kind.Kind() == Text && values.Kind() == Array {
			return values
		}
	}
	return v
}
