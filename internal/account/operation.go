package account

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Verb is what an operation does to its item.
type Verb = wire.Verb

// The protocol's verbs, so that callers need only this package.
const (
	Read    = wire.Read
	Create  = wire.Create
	Upsert  = wire.Upsert
	Replace = wire.Replace
	Patch   = wire.Patch
	Delete  = wire.Delete
)

// Operation is one read or write of one item.
type Operation struct {
	Verb    Verb
	ID      string
	Key     Key             // ignored within a batch, which has one key for all
	Item    json.RawMessage // for Create, Upsert and Replace
	Patches []PatchStep     // for Patch
	// Condition makes a Patch fail with 412 unless the item matches, as in "FROM c WHERE c.n = 3".
	Condition    string
	IfMatch      string
	PreTriggers  []string
	PostTriggers []string
	// Echo asks for the written item in the outcome.
	Echo bool
}

// PatchStep is one change within a Patch.
type PatchStep struct {
	Op    string          `json:"op"` // add, set, replace, remove, incr or move
	Path  string          `json:"path"`
	From  string          `json:"from,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Outcome is the service's answer to one operation.
type Outcome struct {
	Status int
	ETag   string
	Item   json.RawMessage
	Charge float64
	// Err says why the operation failed within a batch or a bulk request:
	// an [*Error], or [ErrUncertain] with a Status of 0.
	Err        error
	RetryAfter time.Duration
}

// Created reports whether the operation made a new item.
func (o Outcome) Created() bool { return o.Status == http.StatusCreated }

// ItemID returns an item's id, or says why the service would refuse it.
func ItemID(item []byte) (string, error) {
	if kind := rawjson.KindOf(item); kind != rawjson.Obj {
		return "", fmt.Errorf("an item must be a JSON object, not a JSON %s", kind)
	}
	value := rawjson.Get(item, "id")
	switch kind := rawjson.KindOf(value); kind {
	case rawjson.String:
		id := rawjson.Text(value)
		return id, CheckID(id)
	case rawjson.Undefined:
		return "", errors.New(`the item has no "id"; give it one`)
	default:
		return "", fmt.Errorf(`the item's "id" is a JSON %s; make it a string`, kind)
	}
}

// CheckID refuses ids that cannot be addressed. In a URL, "." and ".." would name the container.
func CheckID(id string) error {
	switch {
	case id == "" || len(id) > wire.MaxIDBytes:
		return fmt.Errorf("an id must have 1 to %d bytes, and this one has %d", wire.MaxIDBytes, len(id))
	case id == "." || id == ".." || strings.ContainsAny(id, `/\`):
		return fmt.Errorf(`the id %q cannot be addressed: an id has no / or \, and is not "." or ".."`, id)
	}
	return nil
}
