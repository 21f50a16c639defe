package transfer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const counter = `{"id":"#","pk":"#","n":0}`

func TestOperationsOnOneItemKeepTheirOrder(t *testing.T) {
	s := newSite(t)
	lines := numbered(150, `{"op":"create","item":{"id":"#","pk":#,"log":[]}}`)
	for step := range 4 {
		// The key is spelled another way, and is still the same key.
		lines = append(lines, numbered(150, fmt.Sprintf(`{"op":"patch","id":"#","partitionKey":#.0,"operations":[{"op":"add","path":"/log/-","value":%d}]}`, step))...)
	}
	if summary, err := s.write(spelled, lines, transfer.Options{}); err != nil || summary.Succeeded != 750 {
		t.Fatalf("%+v, %v", summary, err)
	}
	s.expect("SELECT DISTINCT VALUE c.log FROM c", "[0,1,2,3]")
}

func TestEveryRecordIsAccountedFor(t *testing.T) {
	s := newSite(t, numbered(30, counter)...)
	lines := append(numbered(500, counter), `{"pk":"no id"}`, `7`, `{"id":"big","x":"`+strings.Repeat("x", wire.MaxItemBytes)+`"}`)
	var rejects bytes.Buffer
	summary, err := s.write(creates, lines, transfer.Options{KeepGoing: true, Rejects: &rejects})
	if _, ok := errors.AsType[*transfer.ProblemsError](err); !ok || summary.Succeeded != 470 || summary.Failed != 33 || summary.NotAttempted() != 0 {
		t.Fatalf("%+v, %v", summary, err)
	}
	if first := summary.Problems[0]; len(summary.Problems) != transfer.MaxProblems || first.Line != 1 || first.Status != http.StatusConflict {
		t.Errorf("the problems are %v", summary.Problems)
	}
	count := 0
	for line := range bytes.Lines(rejects.Bytes()) {
		var reject struct {
			Line   int
			Record json.RawMessage
		}
		if count++; json.Unmarshal(line, &reject) != nil || string(reject.Record) != lines[reject.Line-1] {
			t.Errorf("the reject %.100s is not its line's record", line)
		}
	}
	if count != 33 {
		t.Errorf("%d rejects", count)
	}
}

func TestAFailureStopsTheRun(t *testing.T) {
	s := newSite(t, numbered(1, counter)...)
	summary, err := s.write(creates, numbered(5000, counter), transfer.Options{Concurrency: 1})
	if err == nil || summary.Failed != 1 || summary.Succeeded > 4000 {
		t.Fatalf("%+v, %v", summary, err)
	}
	s.expect("SELECT VALUE COUNT(1) FROM c", fmt.Sprint(summary.Succeeded+1))
}

func TestALostContainerOrRoleEndsTheRun(t *testing.T) {
	for _, fault := range []faults.Fault{faults.Status(http.StatusForbidden, 5301, "no role"), faults.Status(http.StatusNotFound, 1003, "no container")} {
		s := newSite(t)
		s.faults.OneIn(1, 1, fault)
		summary, err := s.write(creates, numbered(300, counter), transfer.Options{KeepGoing: true})
		if account.StatusOf(err) == 0 || summary.Finished() != 0 {
			t.Errorf("%+v, %v", summary, err)
		}
	}
}

func TestExactResultsWithAFaultOnOneRequestInFive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		s.faults.OneIn(5, 7)
		lines := slices.Concat(numbered(1500, `{"op":"create","item":`+counter+`}`), numbered(1500, increment("#", 1)),
			numbered(1500, increment("#", 10)), numbered(500, `{"op":"delete","id":"#","partitionKey":"#"}`))
		if summary, err := s.write(spelled, lines, transfer.Options{SoleWriter: true}); err != nil || summary.Succeeded != 5000 || s.faults.Injected() < 10 {
			t.Fatalf("%+v, %v, with %d faults", summary, err, s.faults.Injected())
		}
		s.expect("SELECT c.n, COUNT(1) AS items FROM c GROUP BY c.n", `{"n":11,"items":1000}`)
	})
}

func TestAJournalResumesAfterEachInterruption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		s.faults.OneIn(5, 11)
		lines := slices.Concat(numbered(400, `{"op":"create","item":`+counter+`}`), numbered(400, increment("#", 1)), numbered(400, increment("#", 10)))
		for run := 1; ; run++ {
			ctx, interrupt := context.WithCancel(t.Context())
			var requests atomic.Int32
			summary, err := s.resume(ctx, tapped{s.client, func(_ []account.Operation, send func() ([]account.Outcome, error)) ([]account.Outcome, error) {
				outcomes, err := send()
				if requests.Add(1) <= int32(2*run) {
					return outcomes, err
				}
				interrupt()
				return nil, context.Canceled
			}}, lines, transfer.Options{SoleWriter: true})
			if interrupt(); err == nil && run > 3 && summary.Resumed+summary.Succeeded == 1200 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("run %d: %+v, %v", run, summary, err)
			}
		}
		s.expect("SELECT c.n, COUNT(1) AS items FROM c GROUP BY c.n", `{"n":11,"items":400}`)
	})
}

func TestAWriteThatCannotBeSettledIsHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, numbered(1, counter)...)
		lines := []string{increment("0", 1), increment("0", 10)}
		var once sync.Once
		lossy := tapped{s.client, func(ops []account.Operation, send func() ([]account.Outcome, error)) (outcomes []account.Outcome, err error) {
			if outcomes, err = send(); ops[0].Verb == account.Patch {
				once.Do(func() {
					s.meanwhile(increment("0", 100))
					outcomes, err = nil, account.ErrUncertain
				})
			}
			return outcomes, err
		}}
		for range 2 {
			summary, err := s.resume(t.Context(), lossy, lines, transfer.Options{})
			if err == nil || summary.Uncertain != 1 || summary.Failed != 1 || !summary.Problems[0].Uncertain {
				t.Fatalf("%+v, %v", summary, err)
			}
			s.expect("SELECT VALUE c.n FROM c", "101")
		}
		if _, err := s.resume(t.Context(), s.client, lines, transfer.Options{RetryUncertain: true}); err != nil {
			t.Fatal(err)
		}
		s.expect("SELECT VALUE c.n FROM c", "112")
	})
}

func TestAnotherClientsIdenticalWriteIsNotCountedAsOurs(t *testing.T) {
	for _, line := range []string{increment("0", 1), `{"op":"replace","ifMatch":ETAG,"item":{"id":"0","pk":"0","n":1}}`} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, numbered(1, counter)...)
			before, err := s.direct.Do(t.Context(), path, account.Operation{Verb: account.Read, ID: "0", Key: account.Key{rawjson.Quote("0")}})
			if err != nil {
				t.Fatal(err)
			}
			lines := []string{strings.ReplaceAll(line, "ETAG", string(rawjson.Quote(before.ETag)))}
			var once sync.Once
			s.faults.Choose(func(request *http.Request) (fault faults.Fault) {
				if request.Method != http.MethodGet {
					once.Do(func() {
						s.meanwhile(lines[0])
						fault = faults.Reset
					})
				}
				return fault
			})
			for _, options := range []transfer.Options{{}, {}, {RetryUncertain: true}} {
				if summary, err := s.resume(t.Context(), s.client, lines, options); err == nil || summary.Uncertain != 1 {
					t.Fatalf("%s: %+v, %v", line, summary, err)
				}
			}
			s.expect("SELECT VALUE c.n FROM c", "1")
		})
	}
}

func TestARerunRetriesFailuresButNeverOutOfOrder(t *testing.T) {
	s := newSite(t, numbered(1, counter)...)
	lines := []string{`{"op":"create","item":{"id":"0","pk":"0"}}`, `{"op":"delete","id":"0","partitionKey":"0"}`, increment("1", 1), increment("1", 10)}
	if summary, _ := s.resume(t.Context(), s.client, lines, transfer.Options{KeepGoing: true}); summary.Failed != 3 {
		t.Fatalf("%+v", summary)
	}
	s.meanwhile(`{"op":"create","item":{"id":"1","pk":"1","n":0}}`)
	if summary, _ := s.resume(t.Context(), s.client, lines, transfer.Options{KeepGoing: true}); summary.Failed != 1 || summary.Succeeded != 2 || summary.Resumed != 1 {
		t.Fatalf("%+v", summary)
	}
	s.expect("SELECT * FROM c", `{"id":"1","pk":"1","n":11}`)
}

func TestABusyItemIsStillIncremented(t *testing.T) {
	s := newSite(t, numbered(1, counter)...)
	others := 0
	busy := tapped{s.client, func(_ []account.Operation, send func() ([]account.Outcome, error)) ([]account.Outcome, error) {
		others++
		s.meanwhile(increment("0", 100))
		return send()
	}}
	if _, err := s.resume(t.Context(), busy, []string{increment("0", 1)}, transfer.Options{}); err != nil {
		t.Fatal(err)
	}
	s.expect("SELECT VALUE c.n FROM c", fmt.Sprint(100*others+1))
}

func TestAnItemThatNoLongerMatchesIsLeftAlone(t *testing.T) {
	for op, want := range map[string]string{
		`"op":"delete"`: `["1",100]`,
		`"op":"patch","operations":[{"op":"incr","path":"/n","value":1}]`: `["0",1] ["1",100] ["2",3]`,
		`"op":"patch","operations":[{"op":"set","path":"/n","value":7}]`:  `["0",7] ["1",100] ["2",7]`,
	} {
		s := newSite(t, numbered(4, counter)...)
		var lines []string
		selection := transfer.Selection{Filter: transfer.Filter{Predicate: "c.n < 5 -- small"}}
		for match, err := range selection.Matches(t.Context(), s.client, path, &transfer.Budget{}) {
			if err != nil {
				t.Fatal(err)
			}
			lines = append(lines, fmt.Sprintf(`{%s,"where":%q,%s`, op, selection.Predicate, rawjson.From(match)[1:]))
		}
		s.meanwhile(increment("1", 100))
		s.meanwhile(increment("2", 2))
		s.meanwhile(`{"op":"delete","id":"3","partitionKey":"3"}`)
		if summary, err := s.write(spelled, lines, transfer.Options{}); err != nil || summary.Succeeded != 2 || summary.Unmatched != 2 {
			t.Fatalf("%s: %+v, %v", op, summary, err)
		}
		s.expect("SELECT VALUE [c.id, c.n] FROM c ORDER BY c.id", want)
	}
}

func TestAFailureEndsTheWaitForAPipe(t *testing.T) {
	s := newSite(t, numbered(1, counter)...)
	pipe, producer := io.Pipe()
	defer producer.Close()
	input := transfer.NewInput(t.Context(), pipe)
	defer input.Close()
	_, _ = io.WriteString(producer, numbered(1, counter)[0])
	summary, err := transfer.Write(t.Context(), s.client, path, input.Tasks(creates), transfer.Options{Unblock: input.Unblock})
	if _, ok := errors.AsType[*transfer.ProblemsError](err); !ok || summary.Failed != 1 {
		t.Errorf("%+v, %v", summary, err)
	}
}

func TestASplitLosesNothing(t *testing.T) {
	s := newSite(t)
	layout, _ := s.client.Layout(t.Context(), path)
	var once sync.Once
	splitting := tapped{s.client, func(_ []account.Operation, send func() ([]account.Outcome, error)) ([]account.Outcome, error) {
		defer once.Do(func() {
			if err := s.store.Split(t.Context(), path.Database, path.Container, layout.Partitions[0].ID); err != nil {
				t.Error(err)
			}
		})
		return send()
	}}
	if _, err := transfer.Write(t.Context(), splitting, path, tasks(creates, numbered(3000, counter)), transfer.Options{}); err != nil {
		t.Fatal(err)
	}
	s.expect("SELECT VALUE COUNT(1) FROM c", "3000")
}

func TestAPanicEndsTheRunAndLeavesItsWritesInDoubt(t *testing.T) {
	s := newSite(t)
	faulty := tapped{s.client, func(_ []account.Operation, send func() ([]account.Outcome, error)) ([]account.Outcome, error) {
		_, _ = send()
		panic("a fault")
	}}
	lines := numbered(1, `{"op":"create","item":`+counter+`}`)
	if summary, err := s.resume(t.Context(), faulty, lines, transfer.Options{}); !errors.Is(err, panics.ErrInternal) || summary.Uncertain != 1 {
		t.Fatalf("in a request: %+v, %v", summary, err)
	}
	if summary, err := s.resume(t.Context(), s.client, lines, transfer.Options{}); err != nil || summary.Succeeded != 1 {
		t.Fatalf("on resuming: %+v, %v", summary, err)
	}
	plan := func(int64, json.RawMessage) transfer.Task { panic("a fault") }
	if _, err := s.write(plan, lines, transfer.Options{}); !errors.Is(err, panics.ErrInternal) {
		t.Errorf("in the reader: %v", err)
	}
}

// The digest in a pin is part of the journal's format.
func TestAVersion1PinStillTellsThatItsPatchWasApplied(t *testing.T) {
	s := newSite(t, `{"id":"0","pk":"0","n":1,"more":[1.5,"é",null,{"b":true}]}`)
	text, err := os.ReadFile("testdata/pinned-version1.jsonl")
	if err == nil {
		err = os.WriteFile(s.journalName, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if summary, err := s.resume(t.Context(), s.client, []string{increment("0", 1)}, transfer.Options{SoleWriter: true}); err != nil || summary.Succeeded != 1 {
		t.Errorf("%+v, %v", summary, err)
	}
	s.expect("SELECT VALUE c.n FROM c", "1")
}
