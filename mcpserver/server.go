// Package mcpserver serves a shell's commands as MCP tools, with resources and prompts,
// to clients of both protocol eras over HTTP and stdio.
package mcpserver

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/shell"
)

const (
	serverName = "cosmosshell"
	// firstModernVersion is the first protocol revision without sessions. Revisions sort as text.
	firstModernVersion = "2026-07-28"
)

// Options configure a [Server]. The zero value serves anyone.
type Options struct {
	Version string
	// Authenticate says who sent an HTTP request, and is asked about every one. An error is a 401.
	// Without it, everyone is the caller who shares the prompt's location.
	Authenticate func(*http.Request) (shell.Caller, error)
	// Audit, if set, gets one JSON line a call. While it cannot be written, calls are refused.
	Audit io.Writer
	// Format is how rows are returned when a call does not say: "json", the default, or "toon".
	Format string
	// Separator is the character between CSV cells, where it is not the shell's default.
	Separator string
	// Connections, if set, is what the connection manager app edits. The app is offered
	// only over stdio, and only to clients that declare MCP Apps.
	Connections Connections
}

// Server is an MCP server over one shell.
type Server struct {
	shell   *shell.Shell
	options Options
	sdk     *mcp.Server
	tools   func() []*mcp.Tool

	life context.Context
	stop context.CancelFunc

	sessions    *sessions
	questions   *questions
	subscribers *subscribers
	journal     *journal
}

// New returns a server for the shell's commands. Call Close when it is no longer needed.
func New(sh *shell.Shell, options Options) *Server {
	s := &Server{
		shell:     sh,
		options:   options,
		tools:     sync.OnceValue(func() []*mcp.Tool { return describeTools(sh) }),
		sessions:  newSessions(),
		questions: newQuestions(),
		journal:   newJournal(options.Audit),
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.subscribers = newSubscribers(s)
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: serverName, Title: "Cosmos DB shell", Version: options.Version}, &mcp.ServerOptions{
		Instructions: instructions(sh),
		Capabilities: &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{},
			Prompts:   &mcp.PromptCapabilities{},
			Resources: &mcp.ResourceCapabilities{},
		},
		CompletionHandler:  s.complete,
		SubscribeHandler:   s.subscribers.add,
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		// What a caller is shown depends on who it is and on where the shell is.
		SetCacheable: func(_ context.Context, _ mcp.Request, cache *mcp.Cacheable) { cache.CacheScope = "private" },
	})
	s.addResources()
	s.addPrompts()
	s.sdk.AddReceivingMiddleware(s.receive)
	s.sdk.AddSendingMiddleware(s.subscribers.onlyThoseWhoMoved)
	sh.Watch(s.subscribers.notice)
	return s
}

// Close cancels the calls in progress and ends every session.
func (s *Server) Close() error {
	s.stop()
	s.questions.clear()
	s.sessions.clear()
	var closing sync.WaitGroup
	for session := range s.sdk.Sessions() {
		closing.Go(func() { _ = session.Close() }) // Its error is only that of a client that has gone.
	}
	closing.Wait()
	return nil
}

// receive sees every request before the SDK does. It answers for the tools itself, because the SDK's
// registry is the same for every client, makes an unknown tool a protocol error, and encodes a reply three times.
func (s *Server) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		defer panics.Recover(&err) // The SDK runs each request on a goroutine of its own.
		peer := peerOf(ctx)
		ctx, cancel := within(ctx, peer.life)
		defer cancel()

		switch request := request.(type) {
		case *mcp.CallToolRequest:
			return s.callTool(ctx, request), nil
		case *mcp.ListToolsRequest:
			return s.listTools(ctx, request), nil
		case *mcp.ListResourcesRequest:
			return s.listResources(ctx, request, next)
		case *mcp.ReadResourceRequest:
			return s.readResource(ctx, request, next)
		}
		answer, err := next(ctx, method, request)
		if session, _ := request.GetSession().(*mcp.ServerSession); method == "initialize" && err == nil && !peer.overStdio() {
			s.sessions.add(session, peer)
		}
		return answer, err
	}
}

// within returns a context that also ends when limit does.
func within(ctx, limit context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(limit, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}
