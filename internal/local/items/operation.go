package items

import (
	"encoding/json"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/patch"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Operation is one thing to do to one item.
type Operation struct {
	Verb        wire.Verb
	ID          string
	ByRID       bool // ID is the item's _rid, as in a link that names the container by its own
	IfMatch     string
	IfNoneMatch string
	Document    *Document
	Patch       patch.Patch
}

// SetBody gives the operation its document or its patch, if the verb takes one.
func (op *Operation) SetBody(body json.RawMessage, parse func([]byte) (*Document, error)) (err error) {
	switch op.Verb {
	case wire.Create, wire.Upsert:
		if op.Document, err = parse(body); err == nil {
			op.ID = op.Document.ID
		}
	case wire.Replace:
		op.Document, err = parse(body)
	case wire.Patch:
		if op.Patch, err = patch.Parse(body); err != nil {
			return fault.BadRequest("%v", err)
		}
	}
	return err
}

// Result is the outcome of an operation that was not refused.
type Result struct {
	Status int
	Body   json.RawMessage
	ETag   string
	LSN    int64
}
