package commands

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// doItem runs an operation whose key the caller typed, and names the key's path when no item has that key.
func doItem(ctx context.Context, c *shell.Call, target shell.Target, op account.Operation) (account.Outcome, error) {
	if err := account.CheckID(op.ID); err != nil {
		return account.Outcome{}, shell.Usage(err)
	}
	outcome, err := target.Do(ctx, target.Path, op)
	if !account.IsNotFound(err) {
		return outcome, err
	}
	layout, missing := target.Layout(ctx, target.Path)
	if missing != nil {
		return outcome, err
	}
	failure := &account.Error{
		Status:  http.StatusNotFound,
		Message: fmt.Sprintf("%s has no item %q whose partition key, %s, is %s", target.Path, op.ID, strings.Join(layout.KeyPaths, ","), op.Key),
	}
	if couldBeString(op.Key) {
		if slices.Equal(layout.KeyPaths, []string{"/id"}) && op.Key.String() == op.ID {
			op.Key = account.Key{rawjson.Quote(op.ID)} // An id is a string, whatever it looks like.
			return doItem(ctx, c, target, op)
		}
		failure.Advice = "if the key is a string, write " + asStringKey(c, op.Key)
	}
	return outcome, failure
}

// withTriggers adds the call's --pre-trigger and --post-trigger to op.
func withTriggers(c *shell.Call, op account.Operation) account.Operation {
	op.PreTriggers, op.PostTriggers = c.Texts(preTriggerOption.Name), c.Texts(postTriggerOption.Name)
	return op
}

// expectedETag returns --etag. An empty one, as a failed lookup gives, would make the write unconditional.
func expectedETag(c *shell.Call) (string, error) {
	etag := c.Text(etagOption.Name)
	if c.Has(etagOption.Name) && strings.TrimSpace(etag) == "" {
		return "", shell.Usagef("--etag is empty; give the item's _etag, or leave it out to write whatever the item's state")
	}
	return etag, nil
}

// itemWrites counts what writeItems did.
type itemWrites struct{ created, replaced, failed int }

// writeItems writes each item of a JSON parameter or of the piped input. It checks them
// all before it writes any. The counts are nil when nothing was tried, or the only item failed.
func writeItems(ctx context.Context, c *shell.Call, param string, verb account.Verb) (*itemWrites, error) {
	data, err := c.JSON(param)
	if err != nil {
		return nil, err
	}
	if data == nil {
		return nil, shell.Usagef("%s needs an item, or an array of them, as an argument or from a pipe", c.Command.Name)
	}
	items := render.RowsOf(data)
	etag, err := expectedETag(c)
	if err != nil {
		return nil, err
	}
	if etag != "" && len(items) != 1 {
		return nil, shell.Usagef("--etag belongs to one item, and %d were given", len(items))
	}
	target, err := c.Container(ctx)
	if err != nil {
		return nil, err
	}
	layout, err := target.Layout(ctx, target.Path)
	if account.IsNotFound(err) {
		return nil, &shell.Failure{Code: shell.ExitFailure, Err: err}
	} else if err != nil {
		return nil, err
	}

	ops := make([]account.Operation, len(items))
	keyless := 0
	for i, item := range items {
		op := withTriggers(c, account.Operation{Verb: verb, Item: item, IfMatch: etag})
		if op.ID, err = account.ItemID(item); err == nil {
			op.Key, err = account.KeyOf(item, layout.KeyPaths)
		}
		if err != nil {
			return nil, shell.Usagef("nothing was written: item %d: %w", i+1, err)
		}
		if ops[i] = op; op.Key.HasAbsent() {
			keyless++
		}
	}
	warnKeyless(c, int64(keyless), layout.KeyPaths)
	if len(ops) > wire.MaxBatch && len(ops[0].PreTriggers)+len(ops[0].PostTriggers) == 0 {
		return applyInBulk(ctx, target, ops)
	}
	return applyWrites(ctx, target, ops)
}

func applyWrites(ctx context.Context, target shell.Target, ops []account.Operation) (*itemWrites, error) {
	var counts itemWrites
	var first error
	for i, op := range ops {
		outcome, err := target.Do(ctx, target.Path, op)
		switch {
		case err == nil && outcome.Created():
			counts.created++
		case err == nil:
			counts.replaced++
		case len(ops) == 1:
			return nil, err
		case !account.IsItemFault(err):
			counts.failed += len(ops) - i
			return &counts, fmt.Errorf("stopped at item %d of %d (%q): %w", i+1, len(ops), op.ID, errors.Join(err, first))
		default:
			if counts.failed++; first == nil {
				first = fmt.Errorf("item %d (%q): %w", i+1, op.ID, err)
			}
		}
	}
	return &counts, counts.failure(first)
}

// applyInBulk is applyWrites for many items. Only the writes to one item keep their order.
func applyInBulk(ctx context.Context, target shell.Target, ops []account.Operation) (*itemWrites, error) {
	s, err := transfer.Write(ctx, target, target.Path, func(yield func(transfer.Task, error) bool) {
		for i, op := range ops {
			if !yield(transfer.Task{Line: i + 1, Record: op.Item, Op: op}, nil) {
				return
			}
		}
	}, transfer.Options{KeepGoing: true})
	counts := itemWrites{int(s.Created), int(s.Succeeded - s.Created), len(ops) - int(s.Succeeded)}
	if problems, onlyProblems := errors.AsType[*transfer.ProblemsError](err); onlyProblems {
		first := problems.Problems[0]
		err = counts.failure(fmt.Errorf("item %d (%q): %s", first.Line, first.ID, first.Reason))
	} else if err != nil {
		err = fmt.Errorf("stopped after %d of %d items, which need not be the first: %w", s.Succeeded, len(ops), err)
	}
	return &counts, err
}

// failure returns the error for writes that have all had their turn, if any failed.
func (w itemWrites) failure(first error) error {
	if first == nil {
		return nil
	}
	return &shell.Failure{Code: shell.ExitFailure, Err: fmt.Errorf("%d of %d items failed, the first being %w", w.failed, w.created+w.replaced+w.failed, first)}
}
