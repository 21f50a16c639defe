// Package gateway speaks Cosmos DB's REST protocol for a local account.
package gateway

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/query"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
)

// Settings are the figures that an account runs by. None may be zero.
type Settings struct {
	Partitions     int
	PartitionBytes int64
	IndexFrom      int64
	PageItems      int
	ScriptTime     time.Duration
}

// Rules are what one endpoint demands of its clients.
type Rules struct {
	Key      []byte // signs requests
	ReadOnly bool   // refuses every write
	Throttle bool   // enforces provisioned throughput with 429s
}

// Gateway is an endpoint of an account. It serves HTTP, and is a transport that needs no socket.
type Gateway struct {
	store    *store.Store
	settings Settings
	rules    Rules
	budgets  sync.Map // *budget by offer
	queries  query.Recent
}

// New returns an endpoint for the account in a store.
func New(s *store.Store, settings Settings, rules Rules) *Gateway {
	return &Gateway{store: s, settings: settings, rules: rules}
}

// ServeHTTP answers a request.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := g.answer(r, w.Header())
	defer x.release()
	w.WriteHeader(x.status)
	_, _ = w.Write(x.reply) // A client that has gone away needs no answer.
}

// RoundTrip answers a request in this process, whatever its host.
func (g *Gateway) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	x := g.answer(r, make(http.Header, 8))
	if err := r.Context().Err(); err != nil && x.status >= http.StatusBadRequest {
		return nil, err
	}
	x.set("Date", time.Now().UTC().Format(http.TimeFormat))
	return &http.Response{
		Status: strconv.Itoa(x.status) + " " + http.StatusText(x.status), StatusCode: x.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: x.header, ContentLength: int64(len(x.reply)), Request: r,
		Body: &replyBody{unread: *bytes.NewReader(x.reply), exchange: x},
	}, nil
}

// replyBody lends out a reply until it is closed.
type replyBody struct {
	mu       sync.Mutex
	unread   bytes.Reader
	exchange *exchange
}

func (b *replyBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unread.Read(p)
}

func (b *replyBody) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unread.Reset(nil)
	b.exchange.release()
	return nil
}
