// Package transfer moves data in bulk. Its one writer streams operations to a container as fast as
// the service and a budget allow, keeps the order of those on one item, and accounts for every record.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/transfer/journal"
)

const (
	defaultConcurrency = 16
	// MaxConcurrency is the most requests that a run may have in flight.
	MaxConcurrency = 256

	// readAheadBytes bounds the memory of the records that are read and not yet finished.
	readAheadBytes = 8 << 20
	jobOverhead    = 768
	// grace is how long the requests in flight get to be answered after Ctrl+C, which saves their writes from doubt.
	grace = 2 * time.Second
	// ProgressInterval is the time between reports of progress.
	ProgressInterval = 200 * time.Millisecond
)

// Options say how to write. The zero value stops at the first failure, and has no budget.
type Options struct {
	Concurrency int
	// Budget must be that of the context.
	Budget *Budget
	// KeepGoing carries on past a record that fails.
	KeepGoing bool
	// Journal numbers the tasks in order, so every run must bring the same ones.
	Journal *journal.Journal
	// RetryUncertain repeats the journal's writes that cannot be settled, at the risk of applying them twice.
	RetryUncertain bool
	// SoleWriter says that no other client writes these items, so one that shows a write in doubt has had it.
	SoleWriter bool
	// Rejects gets a line of JSON for each [Problem].
	Rejects  io.Writer
	Progress func(Summary)
	// Unblock, if set, is called when the run ends early, to end any wait of the tasks for their next record.
	Unblock func()
}

// writer is one run. All but its reading and its requests happen on one goroutine.
type writer struct {
	Options
	data     account.Data
	path     account.Path
	layout   account.Layout
	past     journal.Past
	room     *semaphore.Weighted
	roomSize int64
	summary  Summary

	input   <-chan *job // nil once no more is taken
	lanes   []*lane
	turn    int
	last    map[uint64]*job  // the last unfinished job on each item
	blocked map[uint64]bool  // the items that an uncertain write has been made to
	failed  map[uint64]int64 // the last record that failed on each item, where a journal needs it

	replies  chan *request
	inFlight int
	reserved float64 // the estimated cost of the requests in flight
	price    price
	served   time.Time // when the service last took anything
	stopped  bool
	err      error
}

// Write runs tasks against a container. The error is what ended the run early, or else that of the summary.
func Write(ctx context.Context, data account.Data, path account.Path, tasks iter.Seq2[Task, error], options Options) (Summary, error) {
	layout, err := data.Layout(ctx, path)
	if err != nil {
		return Summary{}, err
	}
	w := &writer{
		Options: options, data: data, path: path, layout: layout,
		last: map[uint64]*job{}, blocked: map[uint64]bool{}, failed: map[uint64]int64{},
		replies: make(chan *request, MaxConcurrency), served: time.Now(),
	}
	w.Concurrency, w.Budget = cmp.Or(w.Concurrency, defaultConcurrency), cmp.Or(w.Budget, &Budget{})
	w.roomSize = int64(min(readAheadBytes, float64(w.Budget.mostWrites())*2*jobOverhead))
	w.room = semaphore.NewWeighted(w.roomSize)
	if w.Journal != nil {
		w.past = w.Journal.Past
		w.summary.Resumed = w.past.Done()
	}
	for range max(len(layout.Partitions), 1) {
		w.lanes = append(w.lanes, newLane())
	}

	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	input := make(chan *job, 1024)
	var readErr error
	var records int64
	var whole bool
	go func() {
		defer close(input)
		defer panics.Recover(&readErr)
		records, whole, readErr = w.read(reading, tasks, input)
	}()
	w.input = input
	w.run(ctx)
	if stopReading(); w.stopped && w.Unblock != nil {
		w.Unblock()
	}
	for range input { // Draining waits for the reader to end.
	}
	w.abandon()
	w.summary.Records, w.summary.Unread = max(records, w.summary.Finished()), !whole
	if w.stopped {
		readErr = nil // It lies beyond the record that the run stopped at, or is the stop's own doing.
	}
	return w.summary, cmp.Or(w.err, readErr, w.summary.Err())
}

// read turns tasks into jobs, as far ahead as memory allows, and counts them. Whole means that it came to their end.
func (w *writer) read(ctx context.Context, tasks iter.Seq2[Task, error], input chan<- *job) (records int64, whole bool, _ error) {
	var items itemHasher
	for task, err := range tasks {
		if err != nil {
			return records, false, err
		}
		records++
		state, pin := w.past.State(records)
		if state == journal.Done {
			continue
		}
		j := &job{Task: task, number: records, item: items.hash(task.Op), pin: pin, doubt: state == journal.Sent}
		j.force, j.alone = j.doubt && w.RetryUncertain, w.SoleWriter
		if w.room.Acquire(ctx, w.weight(j)) != nil {
			return records, false, context.Cause(ctx)
		}
		input <- j
		if task.Err != nil && !w.KeepGoing {
			return records, false, nil
		}
	}
	return records, true, nil
}

// appendKey appends bytes that are the same for equal keys, such as 1 and 1.0.
func appendKey(dst []byte, key account.Key) []byte {
	for _, component := range key {
		dst = value.Parse(component).AppendKey(dst)
	}
	return dst
}

func (w *writer) weight(j *job) int64 {
	weight := len(j.Record) + jobOverhead
	if len(j.Op.Item) != len(j.Record) { // Otherwise they are nearly always the same bytes.
		weight += len(j.Op.Item)
	}
	return min(int64(weight), w.roomSize)
}

func (w *writer) run(ctx context.Context) {
	requests, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	progress, wake := time.NewTicker(ProgressInterval), time.NewTimer(0)
	defer progress.Stop()
	defer wake.Stop()

	for interrupted := ctx.Done(); ; {
		if ctx.Err() != nil {
			w.stop(context.Cause(ctx))
		}
		if next := w.dispatch(requests); !next.IsZero() {
			wake.Reset(time.Until(next))
		}
		if w.inFlight == 0 && w.input == nil && (w.stopped || len(w.last) == 0) {
			return
		}
		// While every request is taken, jobs can wait in the channel, which saves waking for each.
		input := w.input
		if w.inFlight == w.Concurrency {
			input = nil
		}
		select {
		case j, more := <-input:
			w.accept(j, more)
		case r := <-w.replies:
			w.settle(r)
		case <-wake.C:
		case <-progress.C:
			if w.Progress != nil {
				w.Progress(w.summary)
			}
		case <-interrupted:
			interrupted = nil
			time.AfterFunc(grace, cancel)
		}
		for len(w.input) > 0 {
			w.accept(<-w.input, true)
		}
	}
}

func (w *writer) accept(j *job, more bool) {
	switch {
	case !more:
		w.input = nil
	case j.Err != nil:
		// Without KeepGoing the reading has ended here, and the records before this one are still written.
		w.room.Release(w.weight(j))
		w.report(j, failed, j.Err)
	default:
		earlier := w.last[j.item]
		if w.last[j.item] = j; earlier != nil {
			earlier.next = j
		} else {
			w.begin(j)
		}
	}
}

var (
	errBlocked   = errors.New("not attempted, because an earlier write to the item is uncertain; settle that one first")
	errOvertaken = errors.New("it failed in an earlier run, and a later write to the item has run since; apply it by hand if it is still wanted")
)

// begin starts a job whose turn on its item has come, or the first of its successors that can start.
func (w *writer) begin(j *job) {
	for ; j != nil; j = j.next {
		outcome, err := j.plan()
		switch {
		case w.blocked[j.item]:
			outcome, err = failed, errBlocked
		case !j.doubt && w.past.Overtaken(j.number):
			outcome, err = failed, errOvertaken
		}
		if outcome == unfinished {
			j.follows = w.failed[j.item]
			lane := w.lanes[0]
			if len(w.lanes) > 1 {
				lane = w.lanes[w.layout.Locate(j.Op.Key)]
			}
			lane.ready = append(lane.ready, j)
			return
		}
		w.finish(j, outcome, err)
	}
}

// finish ends a job. The caller begins the next on its item.
func (w *writer) finish(j *job, outcome verdict, err error) {
	w.room.Release(w.weight(j))
	if j.next == nil {
		delete(w.last, j.item)
	}
	switch outcome {
	case succeeded:
		if w.summary.Succeeded++; j.created || j.Op.Verb == account.Create {
			w.summary.Created++
		}
		if j.Done != nil {
			w.check(j.Done(j.answer))
		}
	case unmatched:
		w.summary.Unmatched++
	case uncertain:
		w.blocked[j.item] = true
		w.report(j, outcome, err)
	default:
		if w.Journal != nil {
			w.failed[j.item] = j.number
		}
		w.report(j, outcome, err)
	}
}

func (w *writer) report(j *job, outcome verdict, err error) {
	w.check(w.summary.add(j.Task, outcome, err, w.Rejects))
}

// stop sends no more requests. The first error stands.
func (w *writer) stop(err error) { w.stopped, w.input, w.err = true, nil, cmp.Or(w.err, err) }

func (w *writer) check(err error) {
	if err != nil {
		w.stop(err)
	}
}

// abandon reports the writes that an early end leaves in doubt.
func (w *writer) abandon() {
	for _, lane := range w.lanes {
		for _, j := range lane.ready {
			if j.doubt {
				w.report(j, uncertain, account.ErrUncertain)
			}
		}
	}
}
