package guard

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
)

// raceAttempts is how often a write is checked anew when another writer gets in between the check and the write.
const raceAttempts = 5

func (g *guarded) openFor(ctx context.Context, path account.Path, ops ...account.Operation) (*view, error) {
	v, err := g.open(ctx, path, abilityFor(ops...))
	hasTriggers := func(op account.Operation) bool { return len(op.PreTriggers)+len(op.PostTriggers) > 0 }
	if err == nil && slices.ContainsFunc(ops, hasTriggers) {
		err = g.allowManaging()
	}
	return v, err
}

func (g *guarded) Do(ctx context.Context, path account.Path, op account.Operation) (account.Outcome, error) {
	v, err := g.openFor(ctx, path, op)
	switch {
	case err != nil:
		return account.Outcome{}, err
	case v == nil:
		return g.inner.Do(ctx, path, op)
	}
	for attempt := 1; ; attempt++ {
		item, err := g.fetch(ctx, path, v, op)
		if err != nil {
			return account.Outcome{}, err
		}
		if op.Verb == account.Read && item.current != nil {
			return account.Outcome{Status: http.StatusOK, ETag: item.etag, Item: v.mask.strip(item.current)}, nil
		}
		sent, err := item.admit(ctx, v, op)
		if err != nil {
			return account.Outcome{}, err
		}
		outcome, err := g.inner.Do(ctx, path, sent)
		if attempt == raceAttempts || !wasRaced(op, sent, account.StatusOf(err)) {
			return v.show(outcome), err
		}
	}
}

func (g *guarded) Batch(ctx context.Context, path account.Path, key account.Key, ops []account.Operation) ([]account.Outcome, error) {
	v, err := g.openFor(ctx, path, ops...)
	switch {
	case err != nil:
		return nil, err
	case v == nil:
		return g.inner.Batch(ctx, path, key, ops)
	}
	items := map[string]*item{}
	sent := make([]account.Operation, len(ops))
	for i, op := range ops {
		if op.Verb == account.Read {
			return nil, refusal("a batch on this container cannot read; use print")
		}
		if op.Key = key; items[op.ID] == nil {
			if items[op.ID], err = g.fetch(ctx, path, v, op); err != nil {
				return nil, err
			}
		}
		if sent[i], err = items[op.ID].admit(ctx, v, op); account.StatusOf(err) != 0 {
			return rolledBack(len(ops), i, err), nil
		} else if err != nil {
			return nil, err
		}
	}
	outcomes, err := g.inner.Batch(ctx, path, key, sent)
	for i := range outcomes {
		outcomes[i] = v.show(outcomes[i])
	}
	return outcomes, err
}

// rolledBack answers as the service does for a batch in which one operation failed.
func rolledBack(count, culprit int, err error) []account.Outcome {
	skipped := &account.Error{Status: http.StatusFailedDependency, Message: "another operation of the batch failed"}
	outcomes := slices.Repeat([]account.Outcome{{Status: skipped.Status, Err: skipped}}, count)
	outcomes[culprit] = account.Outcome{Status: account.StatusOf(err), Err: err}
	return outcomes
}

func (g *guarded) Bulk(ctx context.Context, path account.Path, ops []account.Operation) ([]account.Outcome, error) {
	v, err := g.openFor(ctx, path, ops...)
	switch {
	case err != nil:
		return nil, err
	case v == nil:
		return g.inner.Bulk(ctx, path, ops)
	}
	// Each needs its own read and check, so they go one by one.
	outcomes := make([]account.Outcome, len(ops))
	var group panics.Group
	group.SetLimit(4)
	for i, op := range ops {
		group.Go(func() error {
			outcome, err := g.Do(ctx, path, op)
			if err != nil {
				outcome = account.Outcome{Status: account.StatusOf(err), Err: err}
			}
			if errors.Is(err, account.ErrRefused) {
				outcome.Status = http.StatusForbidden
			}
			outcomes[i] = outcome
			return nil
		})
	}
	return outcomes, group.Wait()
}

// wasRaced reports whether a write failed only on the condition that we added to it.
func wasRaced(asked, sent account.Operation, status int) bool {
	return status == http.StatusPreconditionFailed && asked.IfMatch == "" && asked.Condition == "" ||
		status == http.StatusConflict && asked.Verb == account.Upsert && sent.Verb == account.Create
}

func (v *view) show(outcome account.Outcome) account.Outcome {
	outcome.Item = v.mask.strip(outcome.Item)
	return outcome
}
