// Package recent bounds what a server keeps for each of its callers, of whom there can be any number.
package recent

// Callers is how many other callers can come before one is forgotten, at the least.
const Callers = 10_000

// Map holds a value for each of the latest [Callers] names, and for at most as many earlier ones.
// The zero value is ready to use. It is not safe for concurrent use.
type Map[V any] struct {
	// Keep, if set, reports the values that must not be forgotten. Their number is for its owner to bound.
	Keep func(V) bool

	young, old map[string]V
}

// Get returns a name's value, or the zero value, and counts as a use of it.
func (m *Map[V]) Get(name string) V {
	if value, found := m.old[name]; found {
		m.Set(name, value)
	}
	return m.young[name]
}

// Set stores a name's value.
func (m *Map[V]) Set(name string, value V) {
	delete(m.old, name)
	if _, found := m.young[name]; !found && (m.young == nil || len(m.young) == Callers) {
		m.age()
	}
	m.young[name] = value
}

// age forgets the names that have not been used since it last ran.
func (m *Map[V]) age() {
	for name, value := range m.old {
		if m.Keep != nil && m.Keep(value) {
			m.young[name] = value
		}
	}
	m.young, m.old = map[string]V{}, m.young
}
