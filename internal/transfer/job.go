package transfer

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/patch"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer/journal"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Task is one record's write.
type Task struct {
	// Line is where the record starts in its file or, without a file, its number.
	Line int
	// Record goes to the rejects if the write fails.
	Record json.RawMessage
	// Err, if set, is why the record cannot be written.
	Err error
	Op  account.Operation
	// Where, if set, selected the item, at the version in Op.IfMatch.
	// One that has changed since is written only if it still matches.
	Where *Filter
	// Repeated means that an earlier run may have made this Create, so finding the same item is no conflict.
	Repeated bool
	// Done, if set, is called on success, with the item if the operation was a read.
	Done func(item json.RawMessage) error
}

// A step is the request that a job makes next.
type step uint8

const (
	writing    step = iota
	pinning         // read the item, to make the write conditional on that version
	verifying       // read the item, to learn whether a write in doubt was applied
	rechecking      // ask whether an item that has changed still matches
)

// A verdict is where a job stands after an answer.
type verdict uint8

const (
	unfinished verdict = iota
	succeeded
	unmatched
	failed
	uncertain
)

const (
	// maxPins is how often a busy item is pinned before it is patched without that protection.
	maxPins = 3
	// maxMisses is how often an item may change under a job before the job fails.
	maxMisses = 10
)

// job is a task on its way. It decides its own steps; the writer only carries them out.
type job struct {
	Task
	number  int64  // in the journal
	item    uint64 // a hash of the id and key
	next    *job   // the next on the same item
	follows int64  // an earlier record on the same item, which failed

	step step
	pin  journal.Pin
	// doubt means that the write has been sent, and no answer says what came of it.
	doubt bool
	// force gives up the doubt, once, if it cannot be settled.
	force bool
	// alone means that no other client writes the item, so a change to it is our own.
	alone   bool
	refusal error // the answer that verifying is to explain
	answer  json.RawMessage
	created bool
	misses  int
	faults  int
}

var (
	errUnsettled = fmt.Errorf("%w, and reading the item back does not tell", account.ErrUncertain)
	errLookalike = fmt.Errorf("%w: the item is as it would leave it, but the same write by another client would look alike; "+
		"if there is no other, --sole-writer counts it as done", account.ErrUncertain)
)

// repeatable reports whether sending the write again is harmless, and succeeds if the first did.
func (j *job) repeatable() bool {
	return j.Op.Idempotent() && !slices.ContainsFunc(j.Op.Patches, func(s account.PatchStep) bool { return s.Op == "remove" })
}

// needsOwnHand reports whether a write builds on the item's earlier state, as a step of a counter does.
// Another client's identical write then does not stand in for it.
func (j *job) needsOwnHand() bool {
	return !j.Op.Idempotent() || j.Where == nil && j.Op.Versioned()
}

// plan chooses the step that leads to the next write.
func (j *job) plan() (verdict, error) {
	switch j.step = writing; {
	case j.repeatable() || j.doubt && j.pin.ETag != "":
	case j.doubt:
		return j.giveUp()
	case j.misses < maxPins || j.Op.IfMatch != "":
		j.step = pinning
	}
	return unfinished, nil
}

func (j *job) giveUp() (verdict, error) {
	if !j.force {
		return uncertain, errUnsettled
	}
	j.force, j.doubt, j.pin = false, false, journal.Pin{}
	return j.plan()
}

// request returns the operation of any step but rechecking.
func (j *job) request() account.Operation {
	op := j.Op
	if j.step != writing {
		return account.Operation{Verb: account.Read, ID: op.ID, Key: op.Key}
	}
	if j.pin.ETag != "" {
		op.IfMatch = j.pin.ETag
	}
	return op
}

// advance takes a success, or a failure that is the item's own.
func (j *job) advance(answer account.Outcome) (verdict, error) {
	missing := account.IsNotFound(answer.Err)
	switch {
	case j.step == verifying:
		return j.verify(answer)
	case j.step == writing && (answer.Err == nil || missing && j.doubt && j.Op.Verb == account.Delete):
		j.answer, j.created = answer.Item, answer.Created()
		return succeeded, nil
	case missing && j.Where != nil:
		return unmatched, nil
	case j.step == writing:
		return j.refused(answer.Err)
	case answer.Err != nil:
		return failed, answer.Err
	case j.step == rechecking:
		j.Op.IfMatch = answer.ETag
		return j.plan()
	}
	switch j.step = writing; {
	case j.Op.IfMatch == "" || j.Op.IfMatch == "*" || j.Op.IfMatch == answer.ETag:
		j.pin = journal.Pin{ETag: answer.ETag, Result: j.resultOn(answer.Item)}
	case j.Where != nil:
		return j.changed()
	default:
		j.pin = journal.Pin{ETag: j.Op.IfMatch}
	}
	return unfinished, nil
}

func (j *job) refused(err error) (verdict, error) {
	stale := account.StatusOf(err) == http.StatusPreconditionFailed
	switch {
	case j.Op.Verb == account.Create && account.IsConflict(err) && (j.doubt || j.Repeated),
		j.Op.Verb != account.Delete && j.doubt && (stale || j.pin.ETag != ""):
		// Our own first attempt may be what stands in the way.
		j.step, j.refusal = verifying, err
		return unfinished, nil
	case stale && (j.Where != nil || j.pin.ETag != "" && j.pin.ETag != j.Op.IfMatch):
		return j.changed()
	}
	return failed, err
}

// changed starts again on an item that someone else has written.
func (j *job) changed() (verdict, error) {
	j.doubt, j.pin = false, journal.Pin{}
	if j.misses++; j.misses > maxMisses {
		return failed, &account.Error{Status: http.StatusPreconditionFailed, Message: "the item kept changing", Advice: "try again when it is less busy"}
	}
	if j.Where != nil {
		j.step = rechecking
		return unfinished, nil
	}
	return j.plan()
}

func (j *job) verify(stored account.Outcome) (verdict, error) {
	want := j.pin.Result
	if j.repeatable() && stored.Err == nil {
		want = j.resultOn(stored.Item)
	}
	switch {
	case stored.Err == nil && want == digest(stored.Item):
		if j.needsOwnHand() && !j.alone {
			return uncertain, errLookalike // It has most likely been applied, so not even force repeats it.
		}
		return succeeded, nil
	case j.Op.Verb == account.Create:
		return failed, j.refusal
	case stored.Err == nil && stored.ETag == j.request().IfMatch:
		if account.StatusOf(j.refusal) != http.StatusPreconditionFailed {
			return failed, j.refusal
		}
		// The write was refused for a version that the read still shows, so the read's replica is behind.
		if j.misses++; j.misses <= maxMisses {
			return unfinished, nil
		}
	case j.repeatable() && j.Where != nil:
		return j.changed()
	}
	return j.giveUp()
}

// resultOn returns the digest of what the write makes of an item, or "" if it does not apply.
func (j *job) resultOn(item json.RawMessage) string {
	if j.Op.Verb != account.Patch {
		return digest(j.Op.Item)
	}
	steps, err := patch.Parse(rawjson.From(j.Op.Patches))
	if err == nil {
		item, err = steps.Apply(item)
	}
	if err != nil {
		return ""
	}
	return digest(item)
}

// digest is the same for items of the same content, however the service spells it.
func digest(item json.RawMessage) string {
	hash := value.Parse(account.Content(item)).Hash()
	return hex.EncodeToString(hash[:])
}

// isTransient reports whether the same request could succeed in a moment.
func isTransient(err error) bool {
	status := account.StatusOf(err)
	return errors.Is(err, account.ErrUncertain) || errors.Is(err, account.ErrUnreachable) || status >= http.StatusInternalServerError ||
		status == http.StatusRequestTimeout || status == http.StatusGone || status == wire.StatusRetryWith
}

// mayHaveApplied reports whether a write that failed this way could have taken effect.
func mayHaveApplied(err error) bool {
	status := account.StatusOf(err)
	return errors.Is(err, account.ErrUncertain) || errors.Is(err, context.Canceled) || errors.Is(err, panics.ErrInternal) ||
		status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}
