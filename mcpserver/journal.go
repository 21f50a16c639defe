package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/recent"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// How a call ended.
const (
	outcomeOK           = "ok"
	outcomeError        = "error"
	outcomeRefused      = "refused"
	outcomeCancelled    = "cancelled"
	outcomePending      = "pending"
	outcomeUnauthorized = "unauthorized"
)

// What became of the question to the user.
const (
	confirmationNone        = "none"
	confirmationAsked       = "asked"
	confirmationApproved    = "approved"
	confirmationDeclined    = "declined"
	confirmationCancelled   = "cancelled"
	confirmationUnanswered  = "unanswered"
	confirmationUnsupported = "unsupported"
	confirmationInvalid     = "invalid"
)

const (
	auditVersion = 1
	// maxAuditedName bounds a tool's name, which for an unknown tool is whatever the caller sent.
	maxAuditedName = 64
)

// journal writes the audit log, and keeps each caller's totals.
type journal struct {
	audit io.Writer

	mu      sync.Mutex
	failure error // of the last write
	totals  recent.Map[totals]
}

// entry is one call, as the journal sees it.
type entry struct {
	started      time.Time
	caller, tool string
	arguments    json.RawMessage
	outcome      string
	confirmation string
	spent        spent
}

type totals struct {
	calls, failures int
	spent           spent
}

// spent is a sum of request charges.
type spent struct {
	sum     float64
	charged bool
}

func (s *spent) add(receipt shell.Receipt) {
	s.sum, s.charged = s.sum+receipt.Charge, s.charged || receipt.Charged
}

// ru returns the sum in the thousandths that charges come in.
func (s spent) ru() float64 { return math.Round(s.sum*1000) / 1000 }

func newJournal(audit io.Writer) *journal { return &journal{audit: audit} }

func newEntry(caller shell.Caller, tool string, arguments json.RawMessage) *entry {
	return &entry{started: time.Now(), caller: caller.Name, tool: tool, arguments: arguments}
}

// ready refuses a call while the audit log is failing. The refusal is logged too, so the first line that gets through ends it.
func (j *journal) ready() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failure != nil {
		return fmt.Errorf("%w: the audit log cannot be written; ask the server's owner to check its file and disk", account.ErrRefused)
	}
	return nil
}

// finish records a call that ended with err.
func (j *journal) finish(e *entry, err error) {
	unapproved := e.confirmation != "" && e.confirmation != confirmationApproved
	switch {
	case err == nil:
		e.outcome = outcomeOK
	case unapproved, errors.Is(err, account.ErrRefused), errors.Is(err, account.ErrBudget), shell.ExitCode(err) == shell.ExitUsage:
		e.outcome = outcomeRefused
	case errors.Is(err, context.Canceled):
		e.outcome = outcomeCancelled
	default:
		e.outcome = outcomeError
	}
	j.write(e)
}

func (j *journal) write(e *entry) {
	var line []byte
	if j.audit != nil {
		line = e.line()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.audit != nil {
		_, j.failure = j.audit.Write(line)
	}
	if e.outcome == outcomeUnauthorized {
		return
	}
	total := j.totals.Get(e.caller)
	total.calls++
	total.spent.sum += e.spent.sum
	if e.outcome != outcomeOK && e.outcome != outcomePending {
		total.failures++
	}
	j.totals.Set(e.caller, total)
}

func (j *journal) totalsOf(caller shell.Caller) totals {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.totals.Get(caller.Name)
}

func (e *entry) line() []byte {
	sum := digest(e.arguments)
	return append(rawjson.From(struct {
		Version       int     `json:"version"`
		Time          string  `json:"time"`
		Caller        string  `json:"caller"`
		Tool          string  `json:"tool"`
		Arguments     string  `json:"argumentsSha256"`
		Outcome       string  `json:"outcome"`
		Confirmation  string  `json:"confirmation"`
		DurationMs    float64 `json:"durationMs"`
		RequestCharge float64 `json:"requestCharge"`
	}{
		Version:       auditVersion,
		Time:          e.started.UTC().Format("2006-01-02T15:04:05.000Z"),
		Caller:        e.caller,
		Tool:          render.Shorten(e.tool, maxAuditedName),
		Arguments:     hex.EncodeToString(sum[:]),
		Outcome:       e.outcome,
		Confirmation:  cmp.Or(e.confirmation, confirmationNone),
		DurationMs:    float64(time.Since(e.started).Microseconds()) / 1000,
		RequestCharge: e.spent.ru(),
	}), '\n')
}

// digest hashes arguments without white space and with their names in order. Numbers keep their digits.
func digest(arguments json.RawMessage) [sha256.Size]byte {
	if rawjson.KindOf(arguments) <= rawjson.Null {
		arguments = json.RawMessage("{}")
	}
	canonical := jsontext.Value(bytes.Clone(arguments))
	if canonical.Format(jsontext.ReorderRawObjects(true)) != nil {
		return sha256.Sum256(arguments)
	}
	return sha256.Sum256(canonical)
}
