package cosmos

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// A verdict is what reading an item back says of a write whose reply was lost. A read tells how the item
// is, and never who made it so. That is enough only for a write that asks for no more than a state.
type verdict int

const (
	// unknown leaves the write uncertain.
	unknown verdict = iota
	// applied means that the item is as the write would leave it, and that it does not matter by whose hand.
	applied
	// repeatable means that the item does not show the write, and that sending it
	// again does no harm even if the first request is still on its way.
	repeatable
)

// settle replaces uncertain outcomes wherever reading back can tell what happened.
func settle(ctx context.Context, watch *watch, ops []account.Operation, outcomes []account.Outcome,
	send func(context.Context, []account.Operation) []account.Outcome,
) {
	var open []int
	for i, outcome := range outcomes {
		if isUncertain(outcome.Err) {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return
	}
	doubts := slices.Clone(outcomes)
	all, stored := workload{ops, outcomes}, workload{readsOf(ops), make([]account.Outcome, len(ops))}
	observed := watch.observe(ctx)
	sendAll := func(ops []account.Operation) []account.Outcome { return send(observed, ops) }

	for pace := (pacer{}); len(open) > 0 && pace.backOff() && pace.wait(ctx) == nil; {
		stored.run(open, sendAll)
		open = slices.DeleteFunc(open, func(i int) bool {
			switch watch.judge(ops[i], stored.outcomes[i]) {
			case applied:
				outcomes[i] = asApplied(ops[i], stored.outcomes[i])
			case unknown:
				outcomes[i] = doubts[i]
			case repeatable:
				if isUncertain(outcomes[i].Err) || lags(stored.outcomes[i], ops[i], outcomes[i]) {
					return false
				}
				if watch.mayHaveCaused(ops[i], stored.outcomes[i], outcomes[i]) {
					outcomes[i] = doubts[i]
				}
			}
			return true
		})
		all.run(open, sendAll)
		open = slices.DeleteFunc(open, func(i int) bool {
			if outcomes[i].Err != nil && outcomes[i].Status == 0 {
				outcomes[i] = doubts[i]
			}
			return outcomes[i].Err == nil
		})
	}
	for _, i := range open {
		outcomes[i] = doubts[i]
	}
}

// settleBatch is settle for an atomic batch, where one operation can speak for all.
func (k *container) settleBatch(ctx context.Context, watch *watch, ops []account.Operation, doubt error) ([]account.Outcome, error) {
	ids := map[string]bool{}
	for _, op := range ops {
		ids[op.ID] = true
	}
	if len(ids) < len(ops) {
		return nil, doubt // An item that is touched twice does not show each step.
	}
	var rolledBack []account.Outcome
	for pace := (pacer{}); pace.backOff() && pace.wait(ctx) == nil; {
		stored := k.bulk(watch.observe(ctx), readsOf(ops), false)
		switch watch.judgeBatch(ops, stored) {
		case unknown:
			return nil, doubt
		case applied:
			for i, op := range ops {
				stored[i] = asApplied(op, stored[i])
			}
			return stored, nil
		}
		for i, refusal := range rolledBack {
			if lags(stored[i], ops[i], refusal) || watch.mayHaveCaused(ops[i], stored[i], refusal) {
				return nil, doubt
			}
		}
		if rolledBack != nil {
			return rolledBack, nil
		}
		outcomes, err := k.transact(ctx, ops)
		if err == nil && outcomes[0].Err == nil {
			return outcomes, nil
		}
		rolledBack = outcomes
	}
	return nil, doubt
}

// lags reports whether a read came from a replica that is behind, since it shows the very ETag that was just refused.
func lags(stored account.Outcome, op account.Operation, refusal account.Outcome) bool {
	return refusal.Status == http.StatusPreconditionFailed && op.Condition == "" && stored.ETag == op.IfMatch
}

func readsOf(ops []account.Operation) []account.Operation {
	reads := make([]account.Operation, len(ops))
	for i, op := range ops {
		reads[i] = account.Operation{Verb: account.Read, ID: op.ID, Key: op.Key}
	}
	return reads
}

// asApplied returns the outcome that was lost. Whether an upsert created its item is lost with it.
func asApplied(op account.Operation, stored account.Outcome) account.Outcome {
	outcome := account.Outcome{Status: http.StatusOK, ETag: stored.ETag, Charge: stored.Charge}
	switch op.Verb {
	case account.Create:
		outcome.Status = http.StatusCreated
	case account.Delete:
		outcome.Status = http.StatusNoContent
	}
	if op.Echo || op.Verb == account.Read {
		outcome.Item = stored.Item
	}
	return outcome
}

// clockSlack covers the rounding of _ts and Date, and the drift between the service's machines.
const clockSlack = 5 * time.Second

// A watch knows when a write began, by the service's clock.
type watch struct {
	began time.Time
	ahead atomic.Int64 // how far the service's clock is ahead of ours
}

func startWatch() *watch { return &watch{began: time.Now()} }

// observe returns a context whose replies set the watch.
func (w *watch) observe(ctx context.Context) context.Context {
	return account.WithClock(ctx, func(serviceTime time.Time) { w.ahead.Store(int64(time.Until(serviceTime))) })
}

// predates reports whether a resource was certainly last written before the write began.
func (w *watch) predates(resource []byte) bool {
	written, ok := value.Parse(resource).Get("_ts").Int()
	return ok && time.Unix(written, 0).Before(w.began.Add(time.Duration(w.ahead.Load())-clockSlack))
}

// spared reports whether an item has certainly not been written since an operation was first sent.
func (w *watch) spared(op account.Operation, stored account.Outcome) bool {
	return stored.Err == nil && (w.predates(stored.Item) || op.Versioned() && op.IfMatch == stored.ETag)
}

// mayHaveCaused reports whether a repeat may have been refused because of its first request, whose work another client has changed since.
func (w *watch) mayHaveCaused(op account.Operation, stored, refusal account.Outcome) bool {
	collided := refusal.Status == http.StatusConflict || refusal.Status == http.StatusPreconditionFailed
	return collided && stored.Err == nil && !w.spared(op, stored)
}

func (w *watch) judge(op account.Operation, stored account.Outcome) verdict {
	missing := is(stored.Err, http.StatusNotFound, 0)
	spared := w.spared(op, stored)
	showing := stored.Err == nil && !spared && shows(stored.Item, op)
	switch {
	case stored.Err != nil && !missing:
		return unknown
	case spared && fenced(op):
		return repeatable
	case hasTriggers(op) || !op.Idempotent():
		return unknown
	case missing && op.Verb == account.Delete:
		return applied
	case op.Versioned(), showing && op.Condition != "":
		// Two clients who both read 1 both write 2. Only one wins, and the item does not say which.
		return unknown
	case showing:
		return applied
	}
	return repeatable
}

func (w *watch) judgeBatch(ops []account.Operation, stored []account.Outcome) verdict {
	var count [repeatable + 1]int
	var spared, refusesRepeat bool
	for i, op := range ops {
		switch {
		case op.Verb == account.Read && stored[i].Err == nil:
		case op.Verb == account.Read && stored[i].Status == http.StatusNotFound:
			count[repeatable]++
		case op.Verb == account.Read:
			count[unknown]++
		default:
			verdict := w.judge(op, stored[i])
			count[verdict]++
			// A created item that is missing proves nothing, since another client may have deleted it.
			spared = spared || w.spared(op, stored[i])
			refusesRepeat = refusesRepeat || verdict == repeatable && fenced(op)
		}
	}
	switch {
	case spared && refusesRepeat:
		return repeatable
	case count[unknown] > 0:
		return unknown
	case count[repeatable] == 0:
		return applied
	}
	return repeatable
}

// fenced reports whether the service would refuse an operation the second time.
func fenced(op account.Operation) bool { return op.Verb == account.Create || op.Versioned() }

// shows reports whether an item is as an operation would leave it.
func shows(item []byte, op account.Operation) bool {
	if carriesItem(op) {
		return includes(item, op.Item) && includes(op.Item, item)
	}
	if op.Verb != account.Patch {
		return false
	}
	return !slices.ContainsFunc(op.Patches, func(step account.PatchStep) bool {
		return !value.Equal(follow(value.Parse(item), step.Path), value.Parse(step.Value))
	})
}

// follow returns the value at a JSON pointer.
func follow(v value.Value, pointer string) value.Value {
	for _, name := range rawjson.SplitPointer(pointer) {
		if index, err := strconv.Atoi(name); err == nil && v.Kind() == value.KindArray {
			v = v.At(index)
		} else {
			v = v.Get(name)
		}
	}
	return v
}

// includes reports whether whole has every property of part, but for those that the service sets.
func includes(whole, part []byte) bool {
	members := maps.Collect(value.Parse(whole).Members())
	for name, member := range value.Parse(part).Members() {
		if !wire.IsSystemProperty(name) && !value.Equal(member, members[name]) {
			return false
		}
	}
	return true
}
