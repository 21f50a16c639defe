package guard

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/patch"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// item is what a caller's writes make of one item.
type item struct {
	// current is nil where the item is missing or out of scope, which the caller cannot tell apart.
	current json.RawMessage
	// etag is that of the state that was read. It guards the first write; a batch's later ones follow within its transaction.
	etag string
}

func (g *guarded) fetch(ctx context.Context, path account.Path, v *view, op account.Operation) (*item, error) {
	if op.Verb == account.Create {
		return &item{}, nil
	}
	stored, err := g.inner.Do(ctx, path, account.Operation{Verb: account.Read, ID: op.ID, Key: op.Key})
	switch {
	case account.IsNotFound(err) || err == nil && !v.sees(ctx, stored.Item):
		return &item{}, nil
	case err != nil:
		return nil, err
	}
	return &item{current: stored.Item, etag: stored.ETag}, nil
}

// admit checks a write against the item's old and new state, and returns the operation to send.
func (it *item) admit(ctx context.Context, v *view, op account.Operation) (_ account.Operation, err error) {
	if op.Verb == account.Upsert {
		// An upsert could overwrite an item that came into being, out of scope, after the check.
		if op.Verb = account.Replace; it.current == nil {
			op.Verb, op.IfMatch = account.Create, ""
		}
	}
	if op.Verb != account.Create {
		switch {
		case it.current == nil:
			return op, notFound("there is no item %q with the partition key %s", op.ID, op.Key)
		case op.Versioned() && op.IfMatch != it.etag:
			return op, &account.Error{Status: http.StatusPreconditionFailed, Message: "the item has changed since that etag was read"}
		}
		op.IfMatch = it.etag
	}

	var next json.RawMessage
	switch op.Verb {
	case account.Create:
		op.Item, err = v.mask.merge(nil, account.Content(op.Item), "")
		next = op.Item
	case account.Replace:
		op.Item, err = v.mask.merge(account.Content(it.current), account.Content(op.Item), "")
		next = op.Item
	case account.Patch:
		next, err = v.patched(it.current, &op)
	}
	if err == nil && next != nil && !v.sees(ctx, next) {
		err = refusal("the item would be outside this caller's scope; compare it with the items that you can read")
	}
	it.current, it.etag = next, ""
	return op, err
}

// patched checks that a patch touches and tests only what is visible, and returns the item as it would leave it.
func (v *view) patched(current json.RawMessage, op *account.Operation) (json.RawMessage, error) {
	for _, step := range op.Patches {
		touched := []string{step.Path}
		if step.Op == "move" {
			touched = append(touched, step.From)
		}
		for _, path := range touched {
			if !v.mask.showsAllAt(current, rawjson.SplitPointer(path)) {
				return nil, refusal("this caller cannot patch all of %s; patch a property that it can read in full", path)
			}
		}
	}
	if op.Condition != "" {
		if _, _, err := v.check("SELECT VALUE 1 "+op.Condition, nil); err != nil {
			return nil, err
		}
	}
	changes, err := patch.Parse(rawjson.From(op.Patches))
	if err == nil {
		current, err = changes.Apply(current)
	}
	if err != nil {
		return nil, &account.Error{Status: http.StatusBadRequest, Message: err.Error()}
	}
	return current, nil
}

// showsAllAt reports whether all that lies at the end of a pointer into value is visible.
func (m *mask) showsAllAt(value json.RawMessage, steps []string) bool {
	switch {
	case m == nil:
		return true
	case m == hidden || len(steps) == 0:
		return false
	case rawjson.KindOf(value) != rawjson.Array:
		return m.member(steps[0]).showsAllAt(rawjson.Get(value, steps[0]), steps[1:])
	}
	elements := slices.Collect(rawjson.Elements(value))
	i, err := strconv.Atoi(steps[0])
	return err == nil && i >= 0 && i < len(elements) && m.showsAllAt(elements[i], steps[1:])
}
