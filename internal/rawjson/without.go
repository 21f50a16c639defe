package rawjson

import (
	"encoding/json"
)

// Without returns a copy of an object, less the members whose names drop reports.
// A value of another kind is returned as it is.
func Without(object []byte, drop func(name string) bool) json.RawMessage {
	if KindOf(object) != Obj {
		return object
	}
	kept := append(make([]byte, 0, len(object)), '{')
	for c := cursorOver(object); c.NextMember(); {
		if drop(c.Name()) {
			continue
		}
		if len(kept) > 1 {
			kept = append(kept, ',')
		}
		kept = append(append(append(kept, c.key...), ':'), c.JSON()...)
	}
	return append(kept, '}')
}
