package cosmos

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos/pipeline"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	// maxBulkBytes leaves half of a request's 2 MB for the escaping of ids and keys.
	maxBulkBytes = wire.MaxRequestBytes / 2
	// entryOverhead is about what an entry of a batch takes beside its id and item.
	entryOverhead = 128
)

// Bulk implements [account.Data]. A failure of the whole request, such as a missing role, is the
// error if no operation got further. Otherwise it is in the outcomes, so that none is lost.
func (c *Client) Bulk(ctx context.Context, path account.Path, ops []account.Operation) ([]account.Outcome, error) {
	if len(ops) > wire.MaxBatch {
		return nil, fmt.Errorf("a bulk request holds up to %d operations, and this one has %d", wire.MaxBatch, len(ops))
	}
	var previous *container
	return within(ctx, c, path, func(k *container) ([]account.Outcome, error) {
		all := workload{slices.Clone(ops), make([]account.Outcome, len(ops))}
		// Operations on one item go in successive waves, so that no retry can reorder them.
		var waves [][]int
		turns := make(map[[2]string]int, len(ops))
		for i, op := range ops {
			var err error
			if all.ops[i], err = k.prepare(op, previous); err != nil {
				all.outcomes[i] = failed(asBadRequest(err))
				continue
			}
			item := [2]string{all.ops[i].ID, all.ops[i].Key.String()}
			if turns[item] == len(waves) {
				waves = append(waves, nil)
			}
			waves[turns[item]] = append(waves[turns[item]], i)
			turns[item]++
		}
		previous = k
		for _, wave := range waves {
			all.run(wave, func(ops []account.Operation) []account.Outcome {
				watch := startWatch()
				outcomes := k.bulk(ctx, ops, true)
				settle(ctx, watch, ops, outcomes, func(ctx context.Context, ops []account.Operation) []account.Outcome {
					return k.bulk(ctx, ops, false)
				})
				return outcomes
			})
		}
		if len(ops) > 0 && !slices.ContainsFunc(all.outcomes, concernsItem) {
			return nil, all.outcomes[0].Err
		}
		return all.outcomes, nil
	})
}

func asBadRequest(err error) error {
	if account.StatusOf(err) != 0 {
		return err
	}
	return &account.Error{Status: http.StatusBadRequest, Message: err.Error()}
}

// concernsItem reports whether an outcome is about its own operation, rather than one that any would have met.
func concernsItem(o account.Outcome) bool {
	switch {
	case o.Err == nil || isUncertain(o.Err) || is(o.Err, http.StatusForbidden, wire.SubstatusPartitionFull):
		return true
	case isStale(o.Err) || is(o.Err, http.StatusNotFound, wire.SubstatusParentMissing):
		return false
	}
	return o.Status != 0 && o.Status != http.StatusUnauthorized && o.Status != http.StatusForbidden
}

// A workload is operations and, in the same order, their outcomes so far.
type workload struct {
	ops      []account.Operation
	outcomes []account.Outcome
}

// run sends the operations with the given indexes, and notes their outcomes.
func (w workload) run(indexes []int, send func([]account.Operation) []account.Outcome) {
	if len(indexes) == 0 {
		return
	}
	ops := make([]account.Operation, len(indexes))
	for i, index := range indexes {
		ops[i] = w.ops[index]
	}
	for i, outcome := range send(ops) {
		outcome.Charge += w.outcomes[indexes[i]].Charge
		w.outcomes[indexes[i]] = outcome
	}
}

// bulk sends operations on distinct items, and repeats those that were certainly not applied.
func (k *container) bulk(ctx context.Context, ops []account.Operation, impatient bool) []account.Outcome {
	all := workload{ops, make([]account.Outcome, len(ops))}
	pending := make([]int, len(ops))
	for i := range pending {
		pending[i] = i
	}
	for pace := (pacer{}); ; {
		var requests sync.WaitGroup
		for _, group := range k.group(ops, pending) {
			requests.Go(func() {
				all.run(group.indexes, func(ops []account.Operation) []account.Outcome {
					return k.sendGroup(ctx, group.rangeID, ops, impatient)
				})
			})
		}
		requests.Wait()

		before := len(pending)
		var retryAfter time.Duration
		pending = slices.DeleteFunc(pending, func(i int) bool {
			outcome := all.outcomes[i]
			retryAfter = max(retryAfter, outcome.RetryAfter)
			return !notAttempted(outcome) && (impatient || outcome.Status != http.StatusTooManyRequests)
		})
		if len(pending) < before {
			pace = pacer{}
		}
		if len(pending) == 0 {
			return all.outcomes
		}
		if again := !impatient && retryAfter > 0 && pace.throttle(retryAfter) || pace.backOff(); !again || pace.wait(ctx) != nil {
			return all.outcomes
		}
	}
}

// notAttempted reports whether the service passed over an operation for no fault of its own.
func notAttempted(o account.Outcome) bool {
	return o.Status == http.StatusGone && !isStale(o.Err) || o.Status == wire.StatusRetryWith ||
		o.Status == http.StatusFailedDependency || is(o.Err, http.StatusRequestEntityTooLarge, wire.SubstatusReplyTooLarge)
}

// A group is the operations of one request.
type group struct {
	rangeID string
	indexes []int
	bytes   int
}

// group sorts operations into requests by range and size. One with triggers travels alone.
func (k *container) group(ops []account.Operation, indexes []int) []*group {
	var groups []*group
	open := map[string]*group{}
	for _, i := range indexes {
		op := ops[i]
		if hasTriggers(op) {
			groups = append(groups, &group{indexes: []int{i}})
			continue
		}
		size := len(bodyOf(op)) + len(op.ID) + entryOverhead
		for _, component := range op.Key {
			size += len(component)
		}
		id := k.rangeOf(op.Key)
		g := open[id]
		if g == nil || g.bytes+size > maxBulkBytes {
			g = &group{rangeID: id}
			groups, open[id] = append(groups, g), g
		}
		g.indexes, g.bytes = append(g.indexes, i), g.bytes+size
	}
	return groups
}

// sendGroup is sendBulk on a goroutine of its own. A panic may come after the request has left, so it leaves the outcomes open.
func (k *container) sendGroup(ctx context.Context, rangeID string, ops []account.Operation, impatient bool) (outcomes []account.Outcome) {
	if err := panics.Catch(func() error {
		outcomes = k.sendBulk(ctx, rangeID, ops, impatient)
		return nil
	}); err != nil {
		return slices.Repeat([]account.Outcome{{Err: &uncertainError{cause: err}}}, len(ops))
	}
	return outcomes
}

// sendBulk sends one group.
func (k *container) sendBulk(ctx context.Context, rangeID string, ops []account.Operation, impatient bool) []account.Outcome {
	if len(ops) == 1 {
		return []account.Outcome{k.do(ctx, ops[0], impatient)}
	}
	request := k.newBatch(ops, true).set(wire.HeaderRangeID, rangeID).
		set(wire.HeaderBatchAtomic, "False").set(wire.HeaderContinueOnError, "True")
	request.impatient = impatient
	outcomes, err := k.sendBatch(ctx, request, ops, rangeID)
	if status := account.StatusOf(err); status == http.StatusRequestEntityTooLarge || status == http.StatusBadRequest && !isStale(err) {
		// One operation spoiled the request. Halving finds it and saves the rest.
		half := len(ops) / 2
		return append(k.sendBulk(ctx, rangeID, ops[:half], impatient), k.sendBulk(ctx, rangeID, ops[half:], impatient)...)
	}
	if err != nil {
		outcomes = slices.Repeat([]account.Outcome{failed(err)}, len(ops))
	}
	gone := func(o account.Outcome) bool { return pipeline.IsGone(o.Err) }
	if slices.ContainsFunc(outcomes, gone) {
		if _, err := k.Successors(ctx, wire.Part{RangeID: rangeID}); err != nil {
			for i := range outcomes {
				if gone(outcomes[i]) {
					outcomes[i] = failed(err)
				}
			}
		}
	}
	return outcomes
}
