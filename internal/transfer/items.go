package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Items turns records into writes of whole items.
type Items struct {
	Verb     account.Verb
	KeyPaths []string
	// IDFrom, if set, is the property whose string or number becomes the id.
	IDFrom string
	// IDSeed, if set, gives a record without an id one that depends only on this and on its number.
	IDSeed string
	// Nest holds paths that take the value of the top-level property that has their last name.
	Nest []string
}

// Task returns the write for the record of this number.
func (it *Items) Task(number int64, record json.RawMessage) (task Task) {
	task.Record, task.Op.Verb = record, it.Verb
	task.Err = it.fill(&task.Op, number, account.Content(record))
	return task
}

func (it *Items) fill(op *account.Operation, number int64, item json.RawMessage) (err error) {
	if rawjson.KindOf(item) == rawjson.Obj {
		if item, err = it.identify(number, item); err != nil {
			return err
		}
		for _, path := range it.Nest {
			if item, err = nest(item, rawjson.SplitPath(path)); err != nil {
				return err
			}
		}
	}
	if op.ID, err = account.ItemID(item); err != nil {
		return err
	}
	if len(item) > wire.MaxItemBytes {
		return fmt.Errorf("the item has %d bytes, and the limit is %d; split it", len(item), wire.MaxItemBytes)
	}
	op.Item = item
	op.Key, err = account.KeyOf(item, it.KeyPaths)
	return err
}

func (it *Items) identify(number int64, item json.RawMessage) (json.RawMessage, error) {
	if it.IDSeed == "" && it.IDFrom == "" {
		return item, nil
	}
	have := rawjson.Get(item, "id")
	blank := have == nil || string(have) == `""` || string(have) == "null"
	var id string
	if it.IDSeed != "" {
		if !blank {
			return item, nil
		}
		hash := sha256.Sum256(fmt.Append(nil, it.IDSeed, number))
		hash[6], hash[8] = hash[6]&0x0f|0x40, hash[8]&0x3f|0x80 // It looks like any random UUID.
		id = fmt.Sprintf("%x-%x-%x-%x-%x", hash[:4], hash[4:6], hash[6:8], hash[8:10], hash[10:16])
	} else {
		source := rawjson.Get(item, it.IDFrom)
		if objectID := rawjson.Get(source, "$oid"); objectID != nil { // as mongoexport writes an _id
			source = objectID
		}
		if kind := rawjson.KindOf(source); kind != rawjson.String && kind != rawjson.Number {
			return nil, fmt.Errorf("the record has no string or number in %q to be its id; give it one, or check --id", it.IDFrom)
		}
		id = rawjson.Text(source)
		if hex, wrapped := strings.CutPrefix(id, "ObjectId("); wrapped && it.IDFrom == "_id" { // as it writes one in CSV
			id = strings.TrimSuffix(hex, ")")
		}
		if !blank && rawjson.Text(have) != id {
			return nil, fmt.Errorf(`the record has an "id" already, which %q would replace; rename that property, or drop --id`, it.IDFrom)
		}
	}
	object := rawjson.ParseObject(item)
	if have == nil {
		object = append(rawjson.Object{{Name: "id"}}, object...)
	}
	object.Set("id", id)
	return object.Bytes(), nil
}

// nest moves the top-level property that has a path's last name to that path.
func nest(item json.RawMessage, path []string) (json.RawMessage, error) {
	if len(path) < 2 || rawjson.Get(item, path...) != nil {
		return item, nil
	}
	object, name := rawjson.ParseObject(item), path[len(path)-1]
	moved := object.Get(name)
	if moved == nil {
		return item, nil
	}
	if name != "id" {
		object.Delete(name)
	}
	return put(object.Bytes(), path, moved)
}

func put(into json.RawMessage, path []string, moved json.RawMessage) (json.RawMessage, error) {
	if len(path) == 0 {
		return moved, nil
	}
	if into != nil && rawjson.KindOf(into) != rawjson.Obj {
		return nil, errors.New("the partition key's path leads through a value that is not an object; rename that column, or give it the type json")
	}
	object := rawjson.ParseObject(into)
	inner, err := put(object.Get(path[0]), path[1:], moved)
	object.Set(path[0], inner)
	return object.Bytes(), err
}

// Load creates or upserts a sequence of items, and stops at the first that fails.
func Load(ctx context.Context, data account.Data, path account.Path, verb account.Verb, items iter.Seq[json.RawMessage]) error {
	layout, err := data.Layout(ctx, path)
	if err != nil {
		return err
	}
	maker := Items{Verb: verb, KeyPaths: layout.KeyPaths}
	_, err = Write(ctx, data, path, func(yield func(Task, error) bool) {
		number := 0
		for item := range items {
			number++
			task := maker.Task(int64(number), item)
			if task.Line = number; !yield(task, nil) {
				return
			}
		}
	}, Options{})
	return err
}
