package mcpserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/shell"
)

const (
	// sessionPatience is how long a session lasts with no request open. A client's stream counts as one.
	sessionPatience = 8 * time.Hour
	// streamPatience takes its place for a client that had a stream, and so has most likely died.
	streamPatience = 30 * time.Second
	// maxIdleSessions is how many such sessions one caller may have. Beyond it, the longest idle ends.
	maxIdleSessions = 256
	// maxAllIdleSessions is the same for all callers together.
	maxAllIdleSessions = 4096
)

// sessions binds legacy HTTP sessions to their callers, and ends those that are abandoned.
// The SDK's own timeout would also cut off a client that is listening quietly on its stream.
type sessions struct {
	patience, streamPatience time.Duration
	maxAllIdle               int

	mu   sync.Mutex
	byID map[string]*session
}

type session struct {
	sdk       *mcp.ServerSession
	peer      *peer
	open      int // requests
	streamed  bool
	idleSince time.Time
	expiry    *time.Timer
}

func newSessions() *sessions {
	return &sessions{patience: sessionPatience, streamPatience: streamPatience, maxAllIdle: maxAllIdleSessions, byID: map[string]*session{}}
}

// add records the session that a peer's initialize has started. That request is open until settle.
func (all *sessions) add(sdk *mcp.ServerSession, peer *peer) {
	n := &session{sdk: sdk, peer: peer, open: 1}
	all.mu.Lock()
	defer all.mu.Unlock()
	if peer.life.Err() != nil { // The client hung up before it was answered.
		all.drop(n)
		return
	}
	all.byID[sdk.ID()], peer.session = n, n
	all.trim(maxIdleSessions, func(other *session) bool { return other.peer.caller.Name == peer.caller.Name })
	all.trim(all.maxAllIdle, func(*session) bool { return true })
}

// trim ends the longest idle of some sessions, if there are limit idle ones. It needs mu held.
func (all *sessions) trim(limit int, among func(*session) bool) {
	var longest *session
	idle := 0
	for _, n := range all.byID {
		if n.open == 0 && among(n) {
			if idle++; longest == nil || n.idleSince.Before(longest.idleSince) {
				longest = n
			}
		}
	}
	if idle >= limit {
		all.drop(longest)
	}
}

// settle ends a peer's first request, and the peer too unless that started a session.
func (all *sessions) settle(peer *peer) {
	all.mu.Lock()
	n := peer.session
	if n == nil {
		peer.end()
	}
	all.mu.Unlock()
	if n != nil {
		all.exit(n)
	}
}

// enter opens a request in a session. It returns nil if there is none, or it is another caller's,
// or the caller's parameters are no longer those that it began with.
func (all *sessions) enter(id string, caller shell.Caller, isStream bool) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	n := all.byID[id]
	same := func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }
	if n == nil || n.peer.caller.Name != caller.Name || !maps.EqualFunc(n.peer.caller.Params, caller.Params, same) {
		return nil
	}
	n.streamed = n.streamed || isStream
	if n.open++; n.open == 1 {
		n.expiry.Stop()
		n.peer.arrive()
	}
	return n
}

func (all *sessions) exit(n *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if n.open--; n.open > 0 || all.byID[n.sdk.ID()] != n {
		return
	}
	n.peer.leave()
	n.idleSince = time.Now()
	patience := all.patience
	if n.streamed {
		patience = all.streamPatience
	}
	n.expiry = time.AfterFunc(patience, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if n.open == 0 {
			all.drop(n)
		}
	})
}

func (all *sessions) remove(n *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.drop(n)
}

func (all *sessions) clear() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, n := range all.byID {
		all.drop(n)
	}
}

// drop ends a session, with mu held.
func (all *sessions) drop(n *session) {
	delete(all.byID, n.sdk.ID())
	if n.expiry != nil {
		n.expiry.Stop()
	}
	n.peer.end()
	go n.sdk.Close() // It waits for the calls that have just been cancelled.
}
