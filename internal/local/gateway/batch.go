package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

var (
	verbs = []wire.Verb{wire.Create, wire.Upsert, wire.Read, wire.Replace, wire.Delete, wire.Patch}
	// errRolledBack undoes an atomic batch, whose reply then names the operation that failed.
	errRolledBack = errors.New("the batch was rolled back")
)

// step is an operation of a batch, and then its outcome.
type step struct {
	items.Operation
	key    []json.RawMessage
	result items.Result
	charge float64
	err    error
}

// runBatch serves an atomic batch within one key, or a bulk request within one range.
func (x *exchange) runBatch() error {
	steps, err := x.parseBatch()
	if err != nil {
		return err
	}
	atomic := !strings.EqualFold(x.get(wire.HeaderBatchAtomic), "false")
	writes := slices.ContainsFunc(steps, func(s step) bool { return s.Verb != wire.Read })
	err = x.transact(writes, func(s *items.Session) error { return x.applyBatch(s, steps, atomic) })
	if err != nil && !errors.Is(err, errRolledBack) {
		return err
	}

	reply := append(x.emptyBuffer(), '[')
	for _, step := range steps {
		if step.err == nil && (err != nil || step.result.Status == 0) {
			step.err = &fault.Error{Status: http.StatusFailedDependency}
		}
		if step.err != nil {
			x.status = http.StatusMultiStatus
		}
		reply = append(step.appendOutcome(reply), ',')
	}
	reply[len(reply)-1] = ']'
	x.replyFromBuffer(reply)
	return nil
}

func (x *exchange) applyBatch(s *items.Session, steps []step, atomic bool) error {
	span, err := x.span(s)
	if err != nil {
		return err
	}
	if atomic && x.get(wire.HeaderPartitionKey) == "" {
		return fault.BadRequest("an atomic batch needs a partition key").With(wire.SubstatusKeyMismatch)
	}
	replied := 0
	for i := range steps {
		step, before := &steps[i], s.Charge
		switch {
		case step.err != nil:
		case replied > items.MaxPageBytes:
			step.err = fault.New(http.StatusRequestEntityTooLarge, "the reply is full; send this operation again").With(wire.SubstatusReplyTooLarge)
		case atomic:
			step.apply(s, span)
		default:
			if step.err = x.budget.admit(s.Charge); step.err == nil {
				step.apply(s, span)
			}
		}
		if !x.wantsBody(step.Verb) {
			step.result.Body = nil
		}
		step.charge, replied = s.Charge-before, replied+len(step.result.Body)
		if step.err != nil && atomic {
			return errRolledBack
		}
		if step.err != nil && !x.asks(wire.HeaderContinueOnError) {
			break
		}
	}
	x.setSessionToken(s.Container, span.Min, s.Tx.Tally(s.Container.ID).LSN)
	return nil
}

func (st *step) apply(s *items.Session, span wire.Span) {
	epk, err := s.EPK(st.key)
	switch {
	case err != nil:
		st.err = err
	case !span.Contains(epk):
		st.err = fault.BadRequest("the operation's partition key lies outside the key or range of the request").With(wire.SubstatusKeyMismatch)
	default:
		st.result, st.err = s.Apply(epk, st.Operation)
	}
}

// parseBatch does all that can be done before the transaction. It refuses an operation, where it can, rather than the request.
func (x *exchange) parseBatch() ([]step, error) {
	body, err := rawjson.Compact(x.body)
	if err != nil || rawjson.KindOf(body) != rawjson.Array {
		return nil, fault.BadRequest("the batch is not a JSON array of operations; the binary batches of the .NET SDK are not supported")
	}
	var steps []step
	for entry := range rawjson.Elements(body) {
		if len(steps) == wire.MaxBatch {
			return nil, fault.BadRequest("the batch has more than %d operations; split it", wire.MaxBatch)
		}
		steps = append(steps, parseStep(entry, x.get(wire.HeaderPartitionKey)))
	}
	if len(steps) == 0 {
		return nil, fault.BadRequest("the batch has no operations")
	}
	return steps, nil
}

func parseStep(entry json.RawMessage, requestKey string) step {
	var st step
	var body json.RawMessage
	var verb, key string
	for name, value := range rawjson.Members(entry) {
		if rawjson.KindOf(value) == rawjson.Null {
			continue
		}
		switch name {
		case "operationType":
			verb = rawjson.Text(value)
		case "id":
			st.ID = rawjson.Text(value)
		case "partitionKey":
			key = rawjson.Text(value)
		case "ifMatch":
			st.IfMatch = rawjson.Text(value)
		case "ifNoneMatch":
			st.IfNoneMatch = rawjson.Text(value)
		case "resourceBody":
			body = value
		}
	}
	at := slices.IndexFunc(verbs, func(v wire.Verb) bool { return strings.EqualFold(string(v), verb) })
	if at < 0 {
		st.err = fault.BadRequest("the operationType %q is not valid; use one of %v", verb, verbs)
		return st
	}
	st.Verb = verbs[at]
	if st.key, st.err = decodeKey(cmp.Or(key, requestKey)); st.err == nil {
		st.err = st.SetBody(body, items.NewDocument)
	}
	if st.ID == "" && st.Document != nil {
		st.ID = st.Document.ID
	}
	return st
}

// appendOutcome appends a [wire.BatchResult]. A success is written by hand, which spares its body a second parse.
func (st *step) appendOutcome(dst []byte) []byte {
	if st.err != nil {
		refusal := fault.From(st.err)
		return append(dst, rawjson.From(wire.BatchResult{
			Status: refusal.Status, Substatus: refusal.Substatus, Charge: charge.Round(st.charge),
			RetryAfterMS: int(refusal.RetryAfter.Milliseconds()), Message: refusal.Message,
		})...)
	}
	dst = strconv.AppendInt(append(dst, `{"statusCode":`...), int64(st.result.Status), 10)
	dst = strconv.AppendFloat(append(dst, `,"requestCharge":`...), charge.Round(st.charge), 'f', -1, 64)
	if st.result.ETag != "" {
		dst = rawjson.AppendQuote(append(dst, `,"eTag":`...), st.result.ETag)
	}
	if st.result.Body != nil {
		dst = append(append(dst, `,"resourceBody":`...), st.result.Body...)
	}
	return append(dst, '}')
}
