package mcpserver

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// openCalls are the requests of a stdio client that have no response yet.
type openCalls struct {
	mu    sync.Mutex
	calls map[jsonrpc.ID]openCall
	// finite counts the calls that end by themselves, and none is called when they all have.
	finite int
	none   context.CancelFunc
}

type openCall struct {
	answer             *answer
	endless, cancelled bool
}

// An answer collects the responses to one line.
type answer struct {
	batch     bool
	due       int
	responses []json.RawMessage
}

// text returns the answer once it is complete, and nil before that or if there is nothing to say.
func (a *answer) text() json.RawMessage {
	switch {
	case a.due > 0 || len(a.responses) == 0:
		return nil
	case a.batch:
		return rawjson.Join(a.responses)
	}
	return a.responses[0]
}

// add opens a line's calls. It returns the line's answer, if that waits for none of them.
func (o *openCalls) add(l line) json.RawMessage {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.calls == nil {
		o.calls = map[jsonrpc.ID]openCall{}
	}
	a := &answer{batch: l.batch, responses: l.refusals}
	for _, message := range l.messages {
		request, ok := message.(*jsonrpc.Request)
		if !ok || !request.IsCall() || o.calls[request.ID].answer != nil { // The SDK ignores an id that is in use.
			continue
		}
		call := openCall{answer: a, endless: request.Method == "subscriptions/listen"}
		if o.calls[request.ID] = call; !call.endless {
			o.finite++
		}
		a.due++
	}
	return a.text()
}

// cancel drops the response to a call, as the protocol asks.
func (o *openCalls) cancel(id jsonrpc.ID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if call, ok := o.calls[id]; ok {
		call.cancelled = true
		o.calls[id] = call
	}
}

// answer closes a call, and returns what to send now, if anything.
func (o *openCalls) answer(id jsonrpc.ID, response json.RawMessage) json.RawMessage {
	o.mu.Lock()
	defer o.mu.Unlock()
	call, ok := o.calls[id]
	if !ok {
		return response
	}
	if delete(o.calls, id); !call.endless {
		o.finite--
	}
	if o.finite == 0 && o.none != nil {
		o.none()
	}
	if call.answer.due--; !call.cancelled {
		call.answer.responses = append(call.answer.responses, response)
	}
	return call.answer.text()
}

// wait returns when only endless calls are open, or ctx ends.
func (o *openCalls) wait(ctx context.Context) {
	ctx, none := context.WithCancel(ctx)
	defer none()
	o.mu.Lock()
	if o.none = none; o.finite == 0 {
		none()
	}
	o.mu.Unlock()
	<-ctx.Done()
}
