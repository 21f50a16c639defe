package cosmos_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

var (
	lostReply   = faults.Applied(faults.Reset)
	lostRequest = faults.Reset
	increment   = []account.PatchStep{{Op: "incr", Path: "/n", Value: []byte("1")}}
)

func (r *rig) read(t failer, path account.Path, id, pk string) account.Outcome {
	t.Helper()
	outcome, err := r.Do(t.Context(), path, account.Operation{Verb: account.Read, ID: id, Key: key(pk)})
	must(t, err)
	return outcome
}

func TestAWriteWithAnUnknownOutcomeIsSettledOrReported(t *testing.T) {
	const current, uncertain = "the current ETag", 0
	set := []account.PatchStep{{Op: "set", Path: "/n", Value: []byte("2")}}
	for name, c := range map[string]struct {
		op                      account.Operation
		ifLost, ifApplied       int    // the status when the request was lost, and when the reply was
		afterLost, afterApplied string // the values of n
	}{
		"create":             {account.Operation{Verb: account.Create, Item: []byte(`{"id":"b","pk":1,"n":2}`)}, 201, 201, "1 2", "1 2"},
		"conflicting create": {account.Operation{Verb: account.Create, Item: []byte(`{"id":"a","pk":1,"n":2}`)}, uncertain, uncertain, "1", "1"},
		"upsert":             {account.Operation{Verb: account.Upsert, Item: []byte(`{"id":"a","pk":1,"n":2}`)}, 200, 200, "2", "2"},
		"guarded replace":    {account.Operation{Verb: account.Replace, Item: []byte(`{"id":"a","pk":1,"n":2}`), IfMatch: current}, 200, uncertain, "2", "2"},
		"delete":             {account.Operation{Verb: account.Delete, ID: "a"}, 204, 204, "", ""},
		"conditional set":    {account.Operation{Verb: account.Patch, ID: "a", Patches: set, Condition: "FROM c WHERE c.n = 1"}, 200, uncertain, "2", "2"},
		"increment":          {account.Operation{Verb: account.Patch, ID: "a", Patches: increment}, uncertain, uncertain, "1", "2"},
		"guarded increment":  {account.Operation{Verb: account.Patch, ID: "a", Patches: increment, IfMatch: current}, 200, uncertain, "2", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			routes := []func(account.Path, account.Operation) (account.Outcome, error){
				func(path account.Path, op account.Operation) (account.Outcome, error) {
					return r.Do(t.Context(), path, op)
				},
				func(path account.Path, op account.Operation) (account.Outcome, error) {
					outcomes, err := r.Batch(t.Context(), path, op.Key, []account.Operation{op})
					if err != nil {
						return account.Outcome{}, err
					}
					return outcomes[0], outcomes[0].Err
				},
				func(path account.Path, op account.Operation) (account.Outcome, error) {
					outcomes, err := r.Bulk(t.Context(), path, []account.Operation{op, {Verb: account.Read, ID: "other", Key: op.Key}})
					must(t, err)
					return outcomes[0], outcomes[0].Err
				},
			}
			for _, send := range routes {
				try := func(fault faults.Fault, status int, after string) {
					t.Helper()
					path, op := r.container(t, byPK, `{"id":"a","pk":1,"n":1}`), c.op
					if op.Key = key("1"); op.IfMatch == current {
						op.IfMatch = r.read(t, path, "a", "1").ETag
					}
					r.faults.Next(fault)
					outcome, err := send(path, op)
					equal(t, outcome.Status, status)
					equal(t, errors.Is(err, account.ErrUncertain), status == uncertain)
					equal(t, strings.Join(r.rows(t, path, account.Query{Text: "SELECT VALUE c.n FROM c ORDER BY c.n"}), " "), after)
				}
				try(lostRequest, c.ifLost, c.afterLost)
				try(lostReply, c.ifApplied, c.afterApplied)
			}
		})
	}
}

func TestAnotherClientsWriteIsNotMistakenForOurs(t *testing.T) {
	r := newRig(t)
	other := r.connect(t, cosmos.Options{Transport: r.local})
	// meanwhile lets the other client write just before the connection drops.
	meanwhile := func(path account.Path, op account.Operation) faults.Fault {
		return func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			op.Key = key("1")
			_, err := other.Do(t.Context(), path, op)
			must(t, err)
			return faults.Reset(request, next)
		}
	}
	const one, two = `{"id":"a","pk":1,"n":1}`, `{"id":"a","pk":1,"n":2}`
	replace := account.Operation{Verb: account.Replace, Item: []byte(two)}
	for name, ours := range map[string]account.Operation{
		"with an ETag":     {Verb: account.Replace, Item: []byte(two), IfMatch: "current"},
		"with a trigger":   {Verb: account.Replace, Item: []byte(two), PostTriggers: []string{"count"}},
		"with a condition": {Verb: account.Patch, ID: "a", Condition: "FROM c WHERE c.n = 1", Patches: []account.PatchStep{{Op: "set", Path: "/n", Value: []byte("2")}}},
	} {
		path := r.container(t, byPK, one)
		if ours.Key = key("1"); ours.IfMatch != "" {
			ours.IfMatch = r.read(t, path, "a", "1").ETag
		}
		r.faults.Next(meanwhile(path, replace))
		if _, err := r.Do(t.Context(), path, ours); !errors.Is(err, account.ErrUncertain) {
			t.Errorf("a lost write %s, beside its twin: %v", name, err)
		}
	}

	// A worker takes the job that our batch has just queued, so that the batch seems not to have run.
	path := r.container(t, byPK, one)
	r.faults.Next(faults.Applied(meanwhile(path, account.Operation{Verb: account.Delete, ID: "job"})))
	_, err := r.Batch(t.Context(), path, key("1"), []account.Operation{
		{Verb: account.Create, Item: []byte(`{"id":"job","pk":1}`)}, {Verb: account.Patch, ID: "a", Patches: increment},
	})
	failsWith(t, err, account.ErrUncertain)
	equal(t, r.rows(t, path, account.Query{Text: "SELECT VALUE c.n FROM c"}), []string{"2"})

	// Our own item, changed since, is no conflict.
	path = r.container(t, byPK, `{"id":"b","pk":1}`)
	r.faults.Next(faults.Applied(meanwhile(path, replace)))
	_, err = r.Do(t.Context(), path, account.Operation{Verb: account.Create, Item: []byte(one)})
	failsWith(t, err, account.ErrUncertain)
}

func TestARequestThatLandsLateIsNotMistakenForAConflict(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, `{"id":"a","pk":1,"n":1}`)
	create := account.Operation{Verb: account.Create, Item: []byte(`{"id":"b","pk":1}`)}
	guarded := account.Operation{Verb: account.Patch, ID: "a", Key: key("1"), Patches: increment, IfMatch: r.read(t, path, "a", "1").ETag}
	// The first request is held up until just before its repeat.
	race := func() {
		var late *http.Request
		r.faults.Next(func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			body, _ := io.ReadAll(request.Body)
			late = request.Clone(t.Context())
			late.Body = io.NopCloser(bytes.NewReader(body))
			return faults.Reset(request, next)
		}, nil, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			response, err := next.RoundTrip(late)
			must(t, err)
			response.Body.Close()
			return next.RoundTrip(request)
		})
	}
	race()
	outcome, err := r.Do(t.Context(), path, create)
	must(t, err)
	equal(t, outcome.Created(), true)

	race()
	_, err = r.Do(t.Context(), path, guarded)
	failsWith(t, err, account.ErrUncertain)
	equal(t, string(rawjson.Get(r.read(t, path, "a", "1").Item, "n")), "2")
}

func TestASlowReplyIsGivenUpAndSettled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deletes := 0
		client := new(rig).connect(t, cosmos.Options{Transport: transportFunc(func(request *http.Request) (*http.Response, error) {
			switch {
			case request.URL.Path == "/":
				return respond(http.StatusOK, `{"id":"x"}`)
			case request.Method == http.MethodDelete:
				deletes++
				return faults.Hang(request, nil)
			case deletes == 0:
				return respond(http.StatusOK, `{"id":"db","_rid":"AAAAAA=="}`)
			}
			return respond(http.StatusNotFound, "{}")
		})})
		began := time.Now()
		must(t, client.DeleteDatabase(t.Context(), "db"))
		equal(t, deletes == 1 && time.Since(began) >= time.Minute, true)
	})
}

func TestEndlessThrottlingEndsWithANoticeAndAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var notices []string
		ctx := account.WithOrigin(t.Context(), account.Origin{Notify: func(message string) { notices = append(notices, message) }})
		attempts := 0
		_, err := cosmos.Open(ctx, cosmos.Options{Endpoint: "https://x.test", Key: "AA==", Transport: transportFunc(func(request *http.Request) (*http.Response, error) {
			attempts++
			response, err := faults.Throttle(request, nil)
			response.Header.Set(wire.HeaderRetryAfter, "10000")
			return response, err
		})})
		fails(t, err, "raise the throughput")
		equal(t, []int{attempts, len(notices)}, []int{7, 1})
	})
}

func TestWithOneFaultInFiveImportsAndPagedQueriesAreExact(t *testing.T) {
	r := newRig(t)
	proxy := httptest.NewServer(r.faults)
	defer proxy.Close()
	overTCP, err := cosmos.Open(t.Context(), cosmos.Options{Endpoint: proxy.URL, Key: wire.EmulatorKey})
	must(t, err)
	defer overTCP.Close()
	r.Client = overTCP

	r.faults.OneIn(5, 1)
	items := numbered(1500)
	path := r.container(t, byPK, items[:1000]...)
	r.split(t, path, 1)
	r.write(t, path, account.Upsert, items[500:])

	var want []string
	for i := range items {
		want = append(want, strconv.Itoa(i))
	}
	equal(t, r.paged(t, path, "SELECT VALUE c.n FROM c ORDER BY c.n", 97), want)
	equal(t, sorted(r.paged(t, path, "SELECT VALUE c.n FROM c ORDER BY c.g DESC", 97)), sorted(want))
	equal(t, sorted(r.paged(t, path, "SELECT VALUE c.n FROM c", 97)), sorted(want))
	equal(t, r.rows(t, path, account.Query{Text: "SELECT VALUE COUNT(1) FROM c"}), []string{"1500"})
	if n := r.faults.Injected(); n < 30 {
		t.Errorf("only %d faults were injected", n)
	}
}

func TestWithOneFaultInFiveNoIncrementAppliesTwice(t *testing.T) {
	r := newRig(t)
	const n = 300
	items, ops := make([]string, n), make([]account.Operation, n)
	for i := range n {
		items[i] = fmt.Sprintf(`{"id":"%d","pk":%d,"n":0}`, i, i/2)
		ops[i] = account.Operation{Verb: account.Patch, ID: strconv.Itoa(i), Key: key(strconv.Itoa(i / 2)), Patches: increment}
	}
	path := r.container(t, byPK, items...)
	r.faults.OneIn(5, 2)
	var outcomes []account.Outcome
	for i := 0; i < n; i += 10 {
		bulk, err := r.Bulk(t.Context(), path, ops[i:i+6])
		must(t, err)
		batch, err := r.Batch(t.Context(), path, ops[i+6].Key, ops[i+6:i+8])
		if err != nil {
			batch = []account.Outcome{{Err: err}, {Err: err}}
		}
		outcomes = append(append(outcomes, bulk...), batch...)
		for _, op := range ops[i+8 : i+10] {
			_, err := r.Do(t.Context(), path, op)
			outcomes = append(outcomes, account.Outcome{Err: err})
		}
	}
	for i, outcome := range outcomes {
		allowed := "1"
		if errors.Is(outcome.Err, account.ErrUncertain) {
			allowed = "0 1"
		} else if outcome.Err != nil {
			equal(t, outcome.Status, http.StatusTooManyRequests)
			allowed = "0"
		}
		if got := string(rawjson.Get(r.read(t, path, ops[i].ID, ops[i].Key.String()).Item, "n")); !strings.Contains(allowed, got) {
			t.Errorf("item %d was incremented %s times, with the error %v", i, got, outcome.Err)
		}
	}
}

func TestBulk(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, `{"id":"taken","pk":1}`)
	big := func(id string, size int) []byte {
		return fmt.Appendf(nil, `{"id":%q,"pk":1,"text":%q}`, id, strings.Repeat("x", size))
	}
	outcomes, err := r.Bulk(t.Context(), path, []account.Operation{
		{Verb: account.Create, Item: big("a", 900<<10)},
		{Verb: account.Create, Item: big("b", 900<<10)},
		{Verb: account.Create, Item: big("c", 1900<<10)},
		{Verb: account.Create, Item: big("d", 2100<<10)},
		{Verb: account.Create, Item: big("taken", 1)},
		{Verb: account.Create, Item: big("..", 1)},
		{Verb: account.Delete, ID: "a", Key: key("1")},
		{Verb: account.Delete, ID: "b", Key: key("1", "2")},
	})
	must(t, err)
	var statuses []int
	for _, outcome := range outcomes {
		statuses = append(statuses, outcome.Status)
	}
	equal(t, statuses, []int{201, 201, 201, 413, 409, 400, 204, 400})

	two := []account.Operation{{Verb: account.Create, Item: big("e", 1)}, {Verb: account.Create, Item: big("f", 1)}}
	r.faults.Next(faults.Throttle)
	outcomes, err = r.Bulk(t.Context(), path, two)
	must(t, err)
	equal(t, []any{outcomes[1].Status, outcomes[1].RetryAfter}, []any{429, time.Millisecond})

	r.faults.Next(faults.Status(http.StatusForbidden, wire.SubstatusNoDataRole, ""))
	_, err = r.Bulk(t.Context(), path, two)
	fails(t, err, "Data Contributor")
}

func TestResourcesSurviveLostRepliesAndRequests(t *testing.T) {
	r := newRig(t)
	for _, fault := range []faults.Fault{lostRequest, lostReply} {
		r.faults.Next(fault)
		path := r.container(t, byPK)
		script := account.Script{Kind: account.Function, ID: "f", Body: "function () {}"}
		must(t, r.CreateScript(t.Context(), path, script))
		script.Body = "function () { return 1 }"
		r.faults.Next(fault)
		must(t, r.ReplaceScript(t.Context(), path, script))
		equal(t, r.rows(t, path, account.Query{Text: "SELECT VALUE udf.f()"}), []string{"1"})
		r.faults.Next(nil, fault)
		must(t, r.DeleteContainer(t.Context(), path))
		_, err := r.Container(t.Context(), path)
		equal(t, account.IsNotFound(err), true)
	}
}

func TestARepeatedDeleteSparesASuccessor(t *testing.T) {
	r := newRig(t)
	other := r.connect(t, cosmos.Options{Transport: r.local})
	r.faults.Next(nil, faults.Applied(func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		must(t, other.CreateDatabase(t.Context(), "db", account.Throughput{}))
		return faults.Reset(request, next)
	}))
	must(t, r.DeleteDatabase(t.Context(), "db"))
	_, err := r.Database(t.Context(), "db")
	must(t, err)
}

func TestAnotherClientsContainerIsNotMistakenForOurs(t *testing.T) {
	r := newRig(t)
	other := r.connect(t, cosmos.Options{Transport: r.local})
	keyedBy := func(path string) account.Container {
		return account.Container(`{"id":"c","partitionKey":{"paths":["` + path + `"],"kind":"Hash"}}`)
	}
	r.faults.Next(func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		must(t, other.CreateContainer(t.Context(), "db", keyedBy("/theirs"), account.Throughput{}))
		return faults.Reset(request, next)
	})
	failsWith(t, r.CreateContainer(t.Context(), "db", keyedBy("/ours"), account.Throughput{}), account.ErrUncertain)
}

func TestALaggingReplicaCannotTurnALostReplyIntoARefusal(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, `{"id":"a","pk":1,"n":1}`)
	before := r.read(t, path, "a", "1")
	stale := func(*http.Request, http.RoundTripper) (*http.Response, error) {
		response, err := respond(http.StatusOK, string(before.Item))
		response.Header.Set("Etag", before.ETag)
		return response, err
	}
	r.faults.Next(lostReply, stale, nil, stale)
	_, err := r.Do(t.Context(), path, account.Operation{Verb: account.Patch, ID: "a", Key: key("1"), Patches: increment, IfMatch: before.ETag})
	failsWith(t, err, account.ErrUncertain)
}

func TestAnOldTwinIsNotMistakenForTheWrite(t *testing.T) {
	r := newRig(t)
	const item = `{"id":"a","pk":1}`
	path := r.container(t, byPK, item)
	anHourLater := func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		response.Header.Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		return response, err
	}
	r.faults.Next(lostReply, anHourLater, nil, anHourLater)
	_, err := r.Do(t.Context(), path, account.Operation{Verb: account.Create, Item: []byte(item)})
	equal(t, account.IsConflict(err), true)
}

func TestAPanicOnAWorkerFailsOnlyItsOwnWork(t *testing.T) {
	r := newRig(t)
	path := r.container(t, byPK, `{"id":"a","pk":1,"n":1}`)
	r.faults.Choose(func(request *http.Request) faults.Fault {
		if request.Header.Get(wire.HeaderRangeID) == "" {
			return nil
		}
		return func(*http.Request, http.RoundTripper) (*http.Response, error) { panic("a fault") }
	})
	op := account.Operation{Verb: account.Patch, ID: "a", Key: key("1"), Patches: increment}
	outcomes, err := r.Bulk(t.Context(), path, []account.Operation{op, {Verb: account.Delete, ID: "b", Key: op.Key}})
	must(t, err)
	failsWith(t, outcomes[0].Err, panics.ErrInternal)
	failsWith(t, outcomes[0].Err, account.ErrUncertain)
	for _, failure := range account.Rows(t.Context(), r, path, account.Query{Text: "SELECT * FROM c ORDER BY c.n"}) {
		err = failure
	}
	failsWith(t, err, panics.ErrInternal)
}
