package jq

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"unsafe"

	"github.com/itchyny/gojq"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// codec turns JSON into gojq's values and back. gojq's objects are maps, so the order of keys is kept beside them.
type codec struct {
	sortKeys bool
	// These have the text of the objects that were decoded: since the last call of forget, and before it.
	recent, kept map[unsafe.Pointer]json.RawMessage
	inInput      ranks
	inProgram    ranks
}

// ranks numbers names from 1, in the order in which they were first seen.
type ranks map[string]int

func (r ranks) add(name string) {
	if r[name] == 0 {
		r[name] = len(r) + 1
	}
}

func newCodec(p Program) *codec {
	c := &codec{sortKeys: p.SortKeys, kept: map[unsafe.Pointer]json.RawMessage{}, inInput: ranks{}, inProgram: ranks{}}
	for _, key := range regexp.MustCompile(`[{,]\s*(?:"([^"]*)"|\$?(\w+))`).FindAllStringSubmatch(p.Text, -1) {
		c.inProgram.add(key[1] + key[2])
	}
	c.forget()
	return c
}

func identity(object map[string]any) unsafe.Pointer { return reflect.ValueOf(object).UnsafePointer() }

// original returns the text that an object was decoded from, or nil for one that the program made.
func (c *codec) original(object map[string]any) json.RawMessage {
	if raw := c.recent[identity(object)]; raw != nil {
		return raw
	}
	return c.kept[identity(object)]
}

// forget lets go of what was decoded, but for what was given to keep.
func (c *codec) forget() { c.recent = map[unsafe.Pointer]json.RawMessage{} }

func (c *codec) keep(v any) any {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			c.keep(element)
		}
	case map[string]any:
		if raw := c.recent[identity(v)]; raw != nil {
			c.kept[identity(v)] = raw
		}
		for _, member := range v {
			c.keep(member)
		}
	}
	return v
}

func (c *codec) decode(raw json.RawMessage) any {
	switch rawjson.KindOf(raw) {
	case rawjson.Bool:
		return string(raw) == "true"
	case rawjson.Number:
		return json.Number(raw)
	case rawjson.String:
		return rawjson.Text(raw)
	case rawjson.Array:
		array := []any{}
		for element := range rawjson.Elements(raw) {
			array = append(array, c.decode(element))
		}
		return array
	case rawjson.Obj:
		object := map[string]any{}
		for name, member := range rawjson.Members(raw) {
			c.inInput.add(name)
			object[name] = c.decode(member)
		}
		c.recent[identity(object)] = raw // gojq copies an object to change it.
		return object
	}
	return nil
}

func (c *codec) encode(text []byte, output any, depth int) (_ []byte, err error) {
	if depth > rawjson.MaxDepth {
		return nil, fmt.Errorf("an output is not usable: %w", rawjson.ErrTooDeep)
	}
	switch output := output.(type) {
	case []any:
		text = append(text, '[')
		for i, element := range output {
			if i > 0 {
				text = append(text, ',')
			}
			if text, err = c.encode(text, element, depth+1); err != nil {
				return nil, err
			}
		}
		return append(text, ']'), nil
	case map[string]any:
		if raw := c.original(output); raw != nil && !c.sortKeys {
			return append(text, raw...), nil
		}
		text = append(text, '{')
		for i, name := range c.ordered(output) {
			if i > 0 {
				text = append(text, ',')
			}
			if text, err = c.encode(append(rawjson.AppendQuote(text, name), ':'), output[name], depth+1); err != nil {
				return nil, err
			}
		}
		return append(text, '}'), nil
	}
	scalar, err := gojq.Marshal(output)
	return append(text, scalar...), err
}

// ordered returns the keys of a new object as the program wrote them or, if it did not, as the input had them.
func (c *codec) ordered(object map[string]any) []string {
	names := slices.Sorted(maps.Keys(object))
	if c.sortKeys {
		return names
	}
	rank := c.inProgram
	if slices.ContainsFunc(names, func(name string) bool { return rank[name] == 0 }) {
		rank = c.inInput
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(cmp.Or(rank[a], math.MaxInt), cmp.Or(rank[b], math.MaxInt)) })
	return names
}
