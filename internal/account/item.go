package account

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Content returns an item without its system properties. The rest keeps its spelling.
func Content(item json.RawMessage) json.RawMessage {
	if !bytes.Contains(item, []byte(`"_`)) {
		return item
	}
	return rawjson.Without(item, wire.IsSystemProperty)
}

// Versioned reports whether the operation is for one version of its item.
func (op Operation) Versioned() bool { return op.IfMatch != "" && op.IfMatch != "*" }

// Idempotent reports whether applying the operation twice leaves the same item as applying it once.
func (op Operation) Idempotent() bool {
	return !slices.ContainsFunc(op.Patches, func(step PatchStep) bool {
		last := step.Path[strings.LastIndexByte(step.Path, '/')+1:]
		shifts := strings.Trim(last, "-0123456789") == "" // It may name a place in an array.
		return step.Op == "incr" || step.Op == "move" || last == "-" || shifts && (step.Op == "add" || step.Op == "remove")
	})
}

// IsItemFault reports whether a write failed for a reason of its own, so that another item's could still succeed.
func IsItemFault(err error) bool {
	switch StatusOf(err) {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusPreconditionFailed, http.StatusRequestEntityTooLarge:
		return true
	}
	return false
}
