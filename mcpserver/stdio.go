package mcpserver

import (
	"context"
	"encoding/json"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
)

// drainPatience is how long the calls in progress may go on once the input has ended.
const drainPatience = 5 * time.Second

// ServeStdio serves one client until its input ends, ctx ends or the server is closed, none of which is an error.
// It writes nothing but protocol messages, and closes neither stream.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	peer := s.newPeer(shell.Caller{})
	peer.cloakroom = new(cloakroom)
	defer peer.end()
	defer context.AfterFunc(ctx, peer.end)()

	err := s.sdk.Run(withPeer(peer.life, peer), &stdio{peer: peer, in: in, out: out})
	if peer.life.Err() != nil {
		return nil
	}
	return err
}

// stdio is the transport and the connection of one client. The SDK's own would end the session
// at one bad line, and would cancel the requests of a client that writes them and then closes its end.
type stdio struct {
	peer  *peer
	in    io.Reader
	calls openCalls

	inbox   chan jsonrpc.Message
	readErr error // why inbox was closed
	open    context.Context
	close   context.CancelFunc

	writing sync.Mutex
	out     io.Writer
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	s.inbox = make(chan jsonrpc.Message)
	s.open, s.close = context.WithCancel(context.Background())
	go func() { // Nothing can interrupt a read of standard input, so Read must not wait in one.
		defer close(s.inbox)
		s.readErr = s.receive()
		s.peer.leave()
		patience, cancel := context.WithTimeout(s.open, drainPatience)
		defer cancel()
		s.calls.wait(patience)
	}()
	return s, nil
}

// receive passes messages to the inbox, and itself answers the lines that hold none.
func (s *stdio) receive() error {
	lines := newLineReader(s.in)
	for {
		line, err := lines.next()
		if err != nil {
			return err
		}
		if answer := s.calls.add(line); answer != nil {
			if err := s.send(answer); err != nil {
				return err
			}
		}
		for _, message := range line.messages {
			select {
			case s.inbox <- message:
			case <-s.open.Done():
				return io.EOF
			}
		}
		runtime.Gosched() // The request then starts on this thread, rather than wait for another to wake.
	}
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-s.inbox:
		if !ok {
			return nil, s.readErr
		}
		return message, nil
	case <-s.open.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	text, err := s.encode(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		text = s.calls.answer(response.ID, text)
	}
	if text == nil {
		return nil
	}
	return s.send(text)
}

// encode takes a result as it is, where the SDK would parse it once more.
func (s *stdio) encode(message jsonrpc.Message) (json.RawMessage, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil {
		return jsonrpc.EncodeMessage(message)
	}
	text := append([]byte(`{"jsonrpc":"2.0","id":`), rawjson.From(response.ID.Raw())...)
	return append(s.peer.cloakroom.appendResult(append(text, `,"result":`...), response.Result), '}'), nil
}

func (s *stdio) send(text []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(text, '\n'))
	return err
}

// DropResponse is how the SDK tells of a call that the client has cancelled.
func (s *stdio) DropResponse(id jsonrpc.ID) { s.calls.cancel(id) }

func (s *stdio) Close() error {
	s.close()
	return nil
}

func (*stdio) SessionID() string { return "" }
