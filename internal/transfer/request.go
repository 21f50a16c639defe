package transfer

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/transfer/journal"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	// maxFaults is how often in a row a job may meet a failure of the network or the service before the run ends.
	maxFaults = 8
	// patience is how long the service may throttle everything before the run ends.
	patience = 5 * time.Minute
)

// request is the next step of some jobs in one lane.
type request struct {
	lane     *lane
	round    int
	cost     float64 // estimated
	jobs     []*job
	outcomes []account.Outcome
}

// dispatch sends what may be sent now, and returns when it is worth trying again without any other event.
func (w *writer) dispatch(ctx context.Context) (next time.Time) {
	now := time.Now()
	waitFor := func(t time.Time) {
		if next.IsZero() || t.Before(next) {
			next = t
		}
	}
	for idle := 0; idle < len(w.lanes) && w.inFlight < w.Concurrency && !w.stopped; w.turn = (w.turn + 1) % len(w.lanes) {
		idle++
		lane := w.lanes[w.turn]
		jobs := lane.peek(w.input == nil, len(w.input) == 0)
		if len(jobs) == 0 {
			continue
		}
		if lane.resumes.After(now) {
			waitFor(lane.resumes)
			continue
		}
		n, cost := w.afford(jobs)
		if n == 0 {
			if w.inFlight == 0 {
				w.stop(w.Budget.spent())
			}
			return next
		}
		if allowed := w.Budget.allows(w.reserved + cost); allowed.After(now) {
			waitFor(allowed)
			return next // The lane keeps its turn.
		}
		r := &request{lane: lane, round: lane.round, cost: cost, jobs: lane.take(n)}
		idle, w.inFlight, w.reserved = 0, w.inFlight+1, w.reserved+cost
		go func() {
			if err := panics.Catch(func() (err error) {
				r.outcomes, err = w.send(ctx, r.jobs)
				return err
			}); err != nil {
				r.outcomes = slices.Repeat([]account.Outcome{{Err: err}}, len(r.jobs))
			}
			w.replies <- r
		}()
	}
	return next
}

// afford returns how many of the jobs the budget has room for, and their estimated cost.
func (w *writer) afford(jobs []*job) (n int, cost float64) {
	if !w.Budget.isLimited() {
		return len(jobs), 0
	}
	if !w.price.known {
		return 1 - min(w.inFlight, 1), 0
	}
	helping := w.Budget.helping(w.reserved)
	for _, j := range jobs {
		more := w.price.ru * j.kilobytes()
		// One job alone may exceed a helping, as long as the whole budget can pay for it.
		if cost+more > helping && (n > 0 || more+2*w.reserved > w.Budget.left()) {
			break
		}
		n, cost = n+1, cost+more
	}
	return n, cost
}

func (j *job) kilobytes() float64 { return max(float64(len(j.Op.Item))/1024, 1) }

// send takes each job's step. It has the jobs to itself.
func (w *writer) send(ctx context.Context, jobs []*job) ([]account.Outcome, error) {
	if err := w.announce(jobs); err != nil {
		return nil, err
	}
	ops := make([]account.Operation, 0, len(jobs))
	for _, j := range jobs {
		if j.step != rechecking {
			ops = append(ops, j.request())
		}
	}
	var outcomes []account.Outcome
	if len(ops) > 0 {
		var err error
		if outcomes, err = w.data.Bulk(ctx, w.path, ops); err != nil {
			outcomes = slices.Repeat([]account.Outcome{{Err: wholeFailure{err}}}, len(ops))
		}
	}
	for i, j := range jobs {
		if j.step == rechecking {
			outcomes = slices.Insert(outcomes, i, j.Where.recheck(ctx, w.data, w.path, j.Op))
		}
	}
	return outcomes, nil
}

// wholeFailure marks the failure of a whole request, whose 404 is the container's and not an item's.
type wholeFailure struct{ error }

func (f wholeFailure) Unwrap() error { return f.error }

func isItemFault(err error) bool {
	_, whole := errors.AsType[wholeFailure](err)
	return !whole && (account.IsItemFault(err) || errors.Is(err, account.ErrRefused))
}

// announce puts the writes that are about to be sent in the journal.
func (w *writer) announce(jobs []*job) error {
	if w.Journal == nil {
		return nil
	}
	entry := journal.Entry{Pins: map[int64]journal.Pin{}, Follows: map[int64]int64{}}
	for _, j := range jobs {
		if j.step != writing || j.doubt {
			continue
		}
		entry.Sent = append(entry.Sent, j.number)
		if j.pin.ETag != "" {
			entry.Pins[j.number] = j.pin
		}
		if j.follows != 0 {
			entry.Follows[j.number] = j.follows
		}
	}
	return w.Journal.Record(entry)
}

// settle acts on the answers to a request.
func (w *writer) settle(r *request) {
	w.inFlight, w.reserved = w.inFlight-1, w.reserved-r.cost
	r.lane.inFlight -= len(r.jobs)
	entry := journal.Entry{}
	var again []*job
	served := 0
	for i, j := range r.jobs {
		answer := r.outcomes[i]
		wasSent := j.step == writing || j.doubt
		var outcome verdict
		var err error
		if answer.Err == nil || isItemFault(answer.Err) {
			if served++; j.step == writing {
				w.price.observe(answer.Charge / j.kilobytes())
			}
			j.faults = 0
			outcome, err = j.advance(answer)
		} else {
			outcome, err = w.setBack(r, j, answer)
		}

		switch {
		case w.Journal == nil:
		case outcome == succeeded || outcome == unmatched:
			entry.Done = append(entry.Done, j.number)
		case wasSent && (outcome == failed || outcome == unfinished && !j.doubt):
			entry.Open = append(entry.Open, j.number)
		}
		if outcome == unfinished {
			again = append(again, j)
			continue
		}
		if w.finish(j, outcome, err); outcome == failed && !w.KeepGoing {
			w.stop(nil)
		}
		w.begin(j.next)
	}
	r.lane.retry(again)
	if served > 0 {
		w.served = time.Now()
	}
	if served == len(r.jobs) {
		r.lane.widen(served, w.Concurrency*wire.MaxBatch)
	}
	// This comes before the next dispatch, so the journal never shows two writes to one item in doubt.
	w.check(w.Journal.Record(entry))
}

// setBack handles a failure that is not the item's own: the job waits, or the run ends.
func (w *writer) setBack(r *request, j *job, answer account.Outcome) (verdict, error) {
	err := answer.Err
	switch refusal, _ := errors.AsType[*account.Error](err); {
	case account.StatusOf(err) == http.StatusTooManyRequests && time.Since(w.served) < patience:
		r.lane.narrow(r.round, max(answer.RetryAfter, refusal.RetryAfter))
	case isTransient(err) && j.faults < maxFaults:
		r.lane.backOff(j.faults)
		j.faults++
	default:
		w.stop(err)
	}
	if j.step == writing && mayHaveApplied(err) {
		j.doubt = true
		return j.plan()
	}
	return unfinished, nil
}
