package mcpserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/mcpserver"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// statusOf returns the HTTP status with which a client's request fails, or 0.
func statusOf(ctx context.Context, client *mcptest.Client) int {
	_, err := client.Call(ctx, "pwd", nil)
	status, _ := errors.AsType[mcptest.StatusError](err)
	return int(status)
}

func TestEndpoint(t *testing.T) {
	t.Parallel()
	f := start(t, setup{empty: true})
	for _, era := range []string{"2024-11-05", "2025-03-26", "2025-06-18", mcptest.Legacy, mcptest.Modern} {
		for _, path := range []string{"/", "/mcp"} {
			mcptest.Connect(t, &mcptest.Client{URL: f.url + path, Era: era}).Do("version", nil)
		}
	}
	equal(t, statusOf(t.Context(), &mcptest.Client{URL: f.url + "/.well-known/oauth-authorization-server", Era: mcptest.Modern}), http.StatusNotFound)
	_, err := f.connect(mcptest.Modern, "").Call(t.Context(), "mkitem", object{"data": strings.Repeat("x", 9<<20)})
	if err == nil {
		t.Error("a request of 9 MiB was read")
	}
}

func TestEveryRequestIsAuthenticated(t *testing.T) {
	inBothEras(t, setup{config: fmt.Sprintf(twoTenants, true)}, func(t *testing.T, f *fixture, acme mcptest.Tester) {
		for _, token := range []string{"", "not-one-of-the-tokens"} {
			equal(t, statusOf(t.Context(), &mcptest.Client{URL: f.url, Era: acme.Era, Session: acme.Session, Token: token}), http.StatusUnauthorized)
		}
		if acme.Era == mcptest.Legacy {
			other := &mcptest.Client{URL: f.url, Era: acme.Era, Session: acme.Session, Token: zetaToken}
			equal(t, statusOf(t.Context(), other), http.StatusNotFound)
			_, err := other.Stream(t.Context(), http.MethodDelete, nil)
			equal(t, errors.Is(err, mcptest.StatusError(http.StatusNotFound)), true)
		}

		zeta := f.connect(acme.Era, zetaToken)
		equal(t, acme.Do("cd", object{"item": "/shop"}).Text("currentLocation"), "/shop")
		equal(t, zeta.Do("pwd", nil).Text("currentLocation"), "/")
		query := object{"query": "SELECT VALUE c.tenant FROM c", "max": 2, "database": "shop", "container": "orders"}
		equal(t, zeta.Do("query", query).Raw("result", "values"), `["zeta","zeta"]`)
		query["continuation"] = acme.Do("query", query).Text("continuationToken")
		zeta.Fails("query", query, "continuation token")
	})
}

func TestASessionEndsWhenItsCallersParametersChange(t *testing.T) {
	t.Parallel()
	var tenant atomic.Value
	tenant.Store(`"a"`)
	f := start(t, setup{empty: true, server: &mcpserver.Options{Authenticate: func(*http.Request) (shell.Caller, error) {
		return shell.Caller{Name: "one", Params: map[string]json.RawMessage{"tenant": []byte(tenant.Load().(string))}}, nil
	}}})
	client := f.connect(mcptest.Legacy, "")
	client.Do("pwd", nil)
	tenant.Store(`"b"`)
	equal(t, statusOf(t.Context(), client.Client), http.StatusNotFound)
}

func TestAbandonedSessionsEnd(t *testing.T) {
	t.Parallel()
	f := start(t, setup{empty: true})
	f.server.SetPatience(4*time.Second, time.Hour)
	listening, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	quiet := f.connect(mcptest.Legacy, "")
	_, err := quiet.Stream(listening, http.MethodGet, nil)
	must(t, err)
	alone := f.server.Held()

	gone := f.connect(mcptest.Legacy, "")
	eventually(t, "the later session ends", func() bool { return f.server.Held() == alone })
	equal(t, statusOf(t.Context(), gone.Client), http.StatusNotFound)
	quiet.Do("pwd", nil)

	hangUp()
	eventually(t, "the session without its stream ends", func() bool { return f.server.Held() == 0 })
}

func TestIdleSessionsAreCappedAcrossCallers(t *testing.T) {
	t.Parallel()
	byToken := func(r *http.Request) (shell.Caller, error) {
		return shell.Caller{Name: r.Header.Get("Authorization")}, nil
	}
	f := start(t, setup{empty: true, server: &mcpserver.Options{Authenticate: byToken}})
	f.server.SetMaxAllIdle(3)
	first := f.connect(mcptest.Legacy, "first")
	var last mcptest.Tester
	for i := range 20 {
		last = f.connect(mcptest.Legacy, fmt.Sprint(i))
	}
	equal(t, statusOf(t.Context(), first.Client), http.StatusNotFound)
	last.Do("pwd", nil)
}

func TestIdleSessionsAreCapped(t *testing.T) {
	t.Parallel()
	f := start(t, setup{empty: true})
	first := f.connect(mcptest.Legacy, "")
	var last mcptest.Tester
	for range mcpserver.MaxIdleSessions + 10 {
		last = f.connect(mcptest.Legacy, "")
	}
	equal(t, statusOf(t.Context(), first.Client), http.StatusNotFound)
	last.Do("pwd", nil)
}

// holder returns a command that keeps the shell's lock until it is cancelled, and says when it starts and ends.
func holder() (_ shell.Command, events chan string) {
	events = make(chan string, 4)
	return shell.Command{Name: "hold", Run: func(ctx context.Context, _ *shell.Call) (result.Result, error) {
		events <- "started"
		<-ctx.Done()
		events <- "ended"
		return result.Result{}, ctx.Err()
	}}, events
}

// callInBackground returns the function that cancels a call as its era does, and waits for it to end.
func callInBackground(t *testing.T, f *fixture, era, tool string) (cancel func()) {
	client := f.connect(era, "")
	ctx, hangUp := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = client.Call(ctx, tool, nil)
	}()
	return func() {
		defer hangUp()
		eventually(t, "the call ends", func() bool {
			if era == mcptest.Modern {
				hangUp()
			} else {
				must(t, client.Tell(t.Context(), object{"method": "notifications/cancelled", "params": object{"requestId": client.LastID()}}))
			}
			select {
			case <-ended:
				return true
			default:
				return false
			}
		})
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	for _, era := range mcptest.Eras {
		hold, events := holder()
		f := withCommands(t, hold, returning("quick", result.OfText("done")))
		cancelRunning := callInBackground(t, f, era, "hold")
		equal(t, <-events, "started")

		callInBackground(t, f, era, "hold")() // This one only ever waits for the lock.
		if era == mcptest.Modern {
			eventually(t, "the server drops the waiting call", func() bool { return f.server.Held() == 1 })
		}
		cancelRunning()
		equal(t, <-events, "ended")
		f.connect(era, "").Do("quick", nil)
		equal(t, len(events), 0)
	}
}

func TestEndingASessionOrTheServerCancelsCalls(t *testing.T) {
	t.Parallel()
	hold, events := holder()
	f := withCommands(t, hold)
	for _, end := range []func(mcptest.Tester) error{
		func(client mcptest.Tester) error {
			_, err := client.Stream(t.Context(), http.MethodDelete, nil)
			return err
		},
		func(mcptest.Tester) error { return f.server.Close() },
	} {
		client := f.connect(mcptest.Legacy, "")
		go func() { _, _ = client.Call(t.Context(), "hold", nil) }()
		equal(t, <-events, "started")
		must(t, end(client))
		equal(t, <-events, "ended")
	}
}

func TestProgress(t *testing.T) {
	t.Parallel()
	f := withCommands(t, shell.Command{Name: "work", Run: func(_ context.Context, c *shell.Call) (result.Result, error) {
		c.Progress(shell.Progress{Verb: "checked", Items: 100})
		c.Progress(shell.Progress{Done: true})
		c.Progress(shell.Progress{Verb: "imported", Items: 25, Fraction: 0.25, RU: 140})
		c.Progress(shell.Progress{Verb: "imported", Items: 25, Done: true})
		return result.Result{}, nil
	}})
	for _, era := range mcptest.Eras {
		var notes []string
		client := f.connect(era, "")
		client.Notified = func(message json.RawMessage) { notes = append(notes, mcptest.Envelope(message).Raw("params")) }
		client.Do("work", nil)
		client.Ask("tools/call", object{"name": "work", "_meta": object{"progressToken": "t"}})
		same(t, notes,
			`{"progressToken":"t","message":"checked 100 items, 0 RU","progress":100}`,
			`{"progressToken":"t","message":"imported 25 items, 140 RU","progress":125,"total":200}`)
	}
}

// It runs alone, since it counts the process's goroutines and heap.
func TestVanishedClientsLeaveNothingBehind(t *testing.T) {
	f := start(t, setup{})
	f.server.SetPatience(3*time.Second, time.Second)
	vanish := func(era string) error {
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		client := &mcptest.Client{URL: f.url, Era: era, Answer: always("")}
		if err := client.Start(ctx); err != nil {
			return err
		}
		if _, err := client.Subscribe(ctx, locationURI); err != nil {
			return err
		}
		if _, err := client.Call(ctx, "rmcon", removeSpare); !errors.Is(err, mcptest.ErrHungUp) {
			return fmt.Errorf("the call ended with %w", err)
		}
		return nil
	}
	const clients, each = 8, 25
	round := func() (heap int64) {
		var all sync.WaitGroup
		for i := range clients {
			all.Go(func() {
				for range each {
					if err := vanish(mcptest.Eras[i%2]); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		mcptest.CloseIdleConnections()
		eventually(t, "the server lets go", func() bool { return f.server.Held() == 0 })
		runtime.GC()
		runtime.GC() // This one empties the pools.
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}

	running := goleak.IgnoreCurrent()
	before := round()
	if growth := (round() - before) / (clients * each); growth > 2<<10 {
		t.Errorf("each vanished client left %d bytes", growth)
	}
	goleak.VerifyNone(t, running)
	equal(t, f.hasSpare(), true)
}

type faultyLog struct{ once sync.Once }

func (l *faultyLog) Write(line []byte) (int, error) {
	l.once.Do(func() { panic("a fault") })
	return len(line), nil
}

func TestAPanicOutsideTheCommandFailsOnlyItsRequest(t *testing.T) {
	t.Parallel()
	client := start(t, setup{empty: true, server: &mcpserver.Options{Audit: &faultyLog{}}}).connect(mcptest.Legacy, "")
	_, err := client.Call(t.Context(), "pwd", nil)
	contains(t, fmt.Sprint(err), "internal error (a fault")
	client.Do("pwd", nil)
}
