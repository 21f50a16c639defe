// Package shape describes what a sample of items holds.
package shape

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// The bounds on a description, which keep it small whatever the items are like.
const (
	MaxDepth  = 8
	MaxFields = 500

	mostValues     = 8
	mostValueBytes = 40
)

// Shape is what has been seen of some items.
type Shape struct {
	Items int
	// Truncated is set when properties were left out because there were too many.
	Truncated bool

	root   node
	fields int
}

// node is what has been seen at one path.
type node struct {
	kinds    map[string]int // values, by type
	values   int
	items    int // items that have the path
	lastItem int
	texts    map[string]bool // nil once they are too many or too long to list
	members  map[string]*node
	elements *node
}

// Field describes one path, such as address.city or items[].price.
type Field struct {
	Path  string   `json:"path"`
	Types []string `json:"types"` // the most common first
	// Presence is the share of the items that have the path.
	Presence float64 `json:"presence"`
	// Shares is each type's share of the values, where there is more than one type.
	Shares map[string]float64 `json:"shares,omitempty"`
	// Values lists the strings that were seen, where a few of them keep coming back.
	Values []string `json:"values,omitempty"`

	parent bool
}

// Add takes in one item.
func (s *Shape) Add(item json.RawMessage) {
	s.Items++
	s.add(&s.root, account.Content(item), 0)
}

func (s *Shape) add(n *node, value json.RawMessage, depth int) {
	if n.kinds == nil {
		n.kinds, n.texts, n.members = map[string]int{}, map[string]bool{}, map[string]*node{}
	}
	kind := rawjson.KindOf(value)
	n.kinds[kind.String()]++
	n.values++
	if n.lastItem != s.Items {
		n.items, n.lastItem = n.items+1, s.Items
	}
	if kind == rawjson.String && n.texts != nil {
		if n.texts[rawjson.Text(value)] = true; len(n.texts) > mostValues || len(value) > mostValueBytes {
			n.texts = nil
		}
	}
	if depth == MaxDepth {
		return
	}
	for element := range rawjson.Elements(value) {
		if n.elements == nil {
			n.elements = &node{}
		}
		s.add(n.elements, element, depth+1)
	}
	for name, member := range rawjson.Members(value) {
		switch {
		case n.members[name] != nil:
		case s.fields == MaxFields:
			s.Truncated = true
			continue
		default:
			n.members[strings.Clone(name)] = &node{}
			s.fields++
		}
		s.add(n.members[name], member, depth+1)
	}
}

// Fields returns every path, sorted.
func (s *Shape) Fields() []Field {
	fields := []Field{}
	var walk func(n *node, path string)
	walk = func(n *node, path string) {
		if n != &s.root {
			fields = append(fields, n.field(path[1:], s.Items))
		}
		if n.elements != nil {
			walk(n.elements, path+"[]")
		}
		for _, name := range slices.Sorted(maps.Keys(n.members)) {
			walk(n.members[name], path+"."+name)
		}
	}
	walk(&s.root, "")
	return fields
}

func (n *node) field(path string, items int) Field {
	field := Field{Path: path, Types: n.types(), Presence: share(n.items, items), parent: n.elements != nil || len(n.members) > 0}
	if len(n.kinds) > 1 {
		field.Shares = map[string]float64{}
		for kind, count := range n.kinds {
			field.Shares[kind] = share(count, n.values)
		}
	}
	if n.kinds["string"] >= 2*len(n.texts) {
		field.Values = slices.Sorted(maps.Keys(n.texts))
	}
	return field
}

func (n *node) types() []string {
	types := slices.Sorted(maps.Keys(n.kinds))
	slices.SortStableFunc(types, func(a, b string) int { return n.kinds[b] - n.kinds[a] })
	return types
}

func share(part, whole int) float64 { return math.Round(1000*float64(part)/float64(whole)) / 1000 }

// JSONSchema returns a JSON Schema that the sampled items satisfy.
func (s *Shape) JSONSchema(title string) json.RawMessage {
	var schema rawjson.Object
	schema.Set("$schema", "https://json-schema.org/draft/2020-12/schema")
	schema.Set("title", title)
	schema = append(schema, s.root.schema()...)
	schema.Set("type", "object")
	return schema.Bytes()
}

func (n *node) schema() (schema rawjson.Object) {
	if types := n.types(); len(types) == 1 {
		schema.Set("type", types[0])
	} else {
		schema.Set("type", types)
	}
	if n.elements != nil {
		schema.Set("items", n.elements.schema())
	}
	var properties rawjson.Object
	var required []string
	for _, name := range slices.Sorted(maps.Keys(n.members)) {
		member := n.members[name]
		properties = append(properties, rawjson.Member{Name: name, Value: member.schema().Bytes()})
		if member.values == n.kinds["object"] {
			required = append(required, name)
		}
	}
	if properties != nil {
		schema.Set("properties", properties)
	}
	if required != nil {
		schema.Set("required", required)
	}
	return schema
}

// Outline returns the fields on one line, such as "id: string, coupon?: string, items[].price: number".
func Outline(fields []Field) string {
	var parts []string
	for _, field := range fields {
		if field.parent && len(field.Types) == 1 {
			continue // Its children say what it is.
		}
		part := field.Path
		if field.Presence < 1 {
			part += "?"
		}
		part += ": " + strings.Join(field.Types, "|")
		if len(field.Values) > 1 {
			part += " (e.g. " + strings.Join(field.Values, "|") + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
