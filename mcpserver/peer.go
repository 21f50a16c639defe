package mcpserver

import (
	"context"
	"sync"

	"github.com/cosmosshell/cosmosshell/shell"
)

// peer is the client at the other end of a session, or of a request that has none.
type peer struct {
	caller    shell.Caller
	cloakroom *cloakroom // nil over HTTP
	// life ends with the session, and takes the calls in progress with it.
	life context.Context
	end  context.CancelFunc
	// session is set for a legacy client over HTTP. sessions.mu guards it.
	session *session

	mu sync.Mutex
	// present ends when the client can no longer be heard, and so cannot answer a question.
	present context.Context
	absent  context.CancelFunc
}

type peerKey struct{}

// withPeer returns the context to hand the SDK, which passes its values on to every handler of the session.
func withPeer(ctx context.Context, p *peer) context.Context {
	return context.WithValue(ctx, peerKey{}, p)
}

func peerOf(ctx context.Context) *peer { return ctx.Value(peerKey{}).(*peer) }

func (p *peer) overStdio() bool { return p.cloakroom != nil }

// arrive marks the client as present, until leave.
func (p *peer) arrive() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.present, p.absent = context.WithCancel(context.Background())
}

func (p *peer) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.absent()
}

func (p *peer) presence() context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.present
}

// newPeer returns a present client. Call its end when it has gone.
func (s *Server) newPeer(caller shell.Caller) *peer {
	caller.Tool = true
	p := &peer{caller: caller}
	p.life, p.end = context.WithCancel(s.life)
	p.arrive()
	return p
}
