package value

import (
	"iter"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Get returns the named property of an object, or undefined.
func (v Value) Get(name string) Value {
	for cursor := v.Cursor(); cursor.Next(); {
		if cursor.Name() == name {
			return cursor.Value()
		}
	}
	return Undefined
}

// Path follows property names down from v.
func (v Value) Path(names ...string) Value {
	for _, name := range names {
		v = v.Get(name)
	}
	return v
}

// At returns an array's element, or undefined.
func (v Value) At(index int) Value {
	for element := range v.Elements() {
		if index == 0 {
			return element
		}
		index--
	}
	return Undefined
}

// Len returns the number of elements of an array, and 0 for other kinds.
func (v Value) Len() int {
	n := 0
	for range v.Elements() {
		n++
	}
	return n
}

// Elements yields the values of an array, and nothing for other kinds.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind != KindArray {
			return
		}
		for cursor := rawjson.NewCursor(v.text); cursor.NextElement(); {
			if !yield(fromJSON(cursor.JSON())) {
				return
			}
		}
	}
}

// Members yields the names and values of an object, and nothing for other kinds.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for cursor := v.Cursor(); cursor.Next(); {
			if !yield(cursor.Name(), cursor.Value()) {
				return
			}
		}
	}
}

// Cursor steps through an object's members, and can pause between them.
type Cursor struct{ members rawjson.Cursor }

// Cursor returns a cursor that stands before v's first member. Only objects have any.
func (v Value) Cursor() Cursor {
	if v.kind != KindObject {
		return Cursor{}
	}
	return Cursor{rawjson.NewCursor(v.text)}
}

// Next moves to the next member and reports whether there is one.
func (c *Cursor) Next() bool { return c.members.NextMember() }

// Name returns the current member's name.
func (c *Cursor) Name() string { return c.members.Name() }

// Value returns the current member's value.
func (c *Cursor) Value() Value { return fromJSON(c.members.JSON()) }
