package transfer_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
)

func TestARunGivesUp(t *testing.T) {
	run := func(t *testing.T, status int) (attempts int, took time.Duration) {
		s, began := newSite(t), time.Now()
		refusing := tapped{s.client, func([]account.Operation, func() ([]account.Outcome, error)) ([]account.Outcome, error) {
			attempts++
			return nil, &account.Error{Status: status}
		}}
		if _, err := transfer.Write(t.Context(), refusing, path, tasks(creates, numbered(1, counter)), transfer.Options{}); account.StatusOf(err) != status {
			t.Errorf("got %v", err)
		}
		return attempts, time.Since(began)
	}
	synctest.Test(t, func(t *testing.T) {
		if attempts, _ := run(t, http.StatusServiceUnavailable); attempts != 1+8 {
			t.Errorf("a failing request was sent %d times", attempts)
		}
		if _, took := run(t, http.StatusTooManyRequests); took.Round(time.Minute) != 5*time.Minute {
			t.Errorf("throttling went on for %v", took)
		}
	})
}

func TestOnlyTheFirstUpsertsAreCompared(t *testing.T) {
	var census transfer.Census
	plan := census.Of(func(int64, json.RawMessage) transfer.Task {
		return transfer.Task{Op: account.Operation{Verb: account.Upsert, ID: "same"}}
	})
	for range 1<<20 + 10 {
		plan(0, nil)
	}
	if repeats := census.Repeats(); repeats != 1<<20-1 {
		t.Errorf("%d repeats were counted", repeats)
	}
}
