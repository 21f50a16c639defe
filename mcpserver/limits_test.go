package mcpserver

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func TestWarningsAreFewAndShort(t *testing.T) {
	var l listener
	for i := range 25 {
		l.Warn(strconv.Itoa(i) + strings.Repeat("x", 1<<20))
	}
	if heard := l.heard(); len(heard) != 21 || len(heard[0]) != 2<<10+len("…") || heard[20] != "and 5 more" {
		t.Errorf("got %.30q", heard)
	}
}

func TestLargeQuestionsPushOutTheOldest(t *testing.T) {
	all := newQuestions()
	defer all.clear()
	confirmation := &shell.Confirmation{Line: strings.Repeat("x", 8<<20)}
	var states []string
	for range 5 {
		states = append(states, all.add(&question{confirmation: confirmation}))
	}
	for i, state := range states {
		if open := all.take(state) != nil; open != (i > 0) {
			t.Errorf("question %d is open: %v", i, open)
		}
	}
}

func TestAQuestionLastsTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := newQuestions()
		for wait, want := range map[time.Duration]bool{599 * time.Second: true, 601 * time.Second: false} {
			state := all.add(&question{confirmation: &shell.Confirmation{}})
			time.Sleep(wait)
			if open := all.take(state) != nil; open != want {
				t.Errorf("after %v it is open: %v", wait, open)
			}
		}
	})
}

// unconnected is a shell's accounts when it has none.
type unconnected struct{ shell.Accounts }

func (unconnected) Budget(ctx context.Context, _ shell.Caller) context.Context { return ctx }
func (unconnected) Names(shell.Caller) []string                                { return nil }

// hangingServer has one tool, which runs until it is cancelled.
func hangingServer(t *testing.T) *Server {
	hang := shell.Command{Name: "hang", Run: func(ctx context.Context, _ *shell.Call) (result.Result, error) {
		<-ctx.Done()
		return result.Result{}, ctx.Err()
	}}
	server := New(shell.New(shell.Options{Commands: []shell.Command{hang}, Accounts: unconnected{}}), Options{})
	t.Cleanup(func() { _ = server.Close() })
	return server
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`

func TestHowLongAQuietSessionLasts(t *testing.T) {
	for streamed, life := range map[bool]time.Duration{false: 8 * time.Hour, true: 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			handler, session := hangingServer(t).Handler(), ""
			send := func(method, body string) int {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second) // This closes a stream.
				defer cancel()
				request, reply := httptest.NewRequestWithContext(ctx, method, "http://localhost/", strings.NewReader(body)), httptest.NewRecorder()
				request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
				handler.ServeHTTP(reply, request)
				session = cmp.Or(session, reply.Header().Get("Mcp-Session-Id"))
				return reply.Code
			}
			if send(http.MethodPost, initialize); streamed {
				send(http.MethodGet, "")
			}
			for i, want := range []int{http.StatusOK, http.StatusNotFound} {
				quiet := life + time.Duration(2*i-1)*time.Second
				time.Sleep(quiet)
				if status := send(http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`); status != want {
					t.Errorf("after %v, the status is %d", quiet, status)
				}
			}
		})
	}
}

func TestACallOutlastsStandardInputBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input, began := initialize+"\n"+`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hang"}}`+"\n", time.Now()
		if err := hangingServer(t).ServeStdio(t.Context(), strings.NewReader(input), io.Discard); err != nil || time.Since(began) != 5*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
