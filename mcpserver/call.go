package mcpserver

import (
	"cmp"
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// toolCall is one tools/call request on its way to a reply.
type toolCall struct {
	server   *Server
	peer     *peer
	request  *mcp.CallToolRequest
	entry    *entry
	listener listener
	envelope envelope
}

func (s *Server) callTool(ctx context.Context, request *mcp.CallToolRequest) mcp.Result {
	peer, params := peerOf(ctx), request.Params
	c := &toolCall{server: s, peer: peer, request: request, entry: newEntry(peer.caller, params.Name, params.Arguments)}
	if params.GetProgressToken() != nil {
		c.listener.progress = startProgress(ctx, request)
		defer c.listener.progress.finish()
	}
	c.envelope.style.Separator = s.options.Separator
	c.envelope.location = s.shell.State(peer.caller).Location()

	question, err := c.run(ctx)
	if question != nil {
		c.entry.outcome = outcomePending
		s.journal.write(c.entry)
		return question
	}
	c.envelope.warnings = c.listener.heard()
	c.envelope.err = err
	payload := c.envelope.encode()
	s.journal.finish(c.entry, c.envelope.err)
	return newReply(peer.cloakroom, payload, c.envelope.err != nil, isModern(request))
}

// run carries the call out, or returns the question that a modern client must first put to the user.
func (c *toolCall) run(ctx context.Context) (question *mcp.CallToolResult, err error) {
	if err := c.server.journal.ready(); err != nil {
		return nil, err
	}
	if tool, ok := appTools[c.request.Params.Name]; ok && c.server.offersApp(ctx, c.request.ClientCapabilities()) {
		return nil, c.runAppTool(ctx, tool)
	}
	if c.request.Params.RequestState != "" {
		approved, err := c.redeem()
		if err != nil {
			return nil, err
		}
		return nil, c.invoke(ctx, approved)
	}

	err = c.invoke(ctx, nil)
	confirmation, asks := errors.AsType[*shell.Confirmation](err)
	switch {
	case !asks:
		return nil, err
	case !showsForms(c.request.ClientCapabilities()):
		return nil, c.refuseUnconfirmable(confirmation)
	case isModern(c.request):
		return c.askInResult(confirmation), nil
	}
	if err := c.askNow(ctx, confirmation); err != nil {
		return nil, err
	}
	return nil, c.invoke(ctx, confirmation)
}

func (c *toolCall) invoke(ctx context.Context, approved *shell.Confirmation) error {
	receipt, err := c.server.shell.Invoke(ctx, shell.ToolCall{
		Caller:    c.peer.caller,
		Name:      c.request.Params.Name,
		Arguments: c.request.Params.Arguments,
		Listener:  &c.listener,
		Approved:  approved,
		Deliver: func(call *shell.Call, output result.Result) error {
			if call.Command.Formats {
				c.envelope.style.Format = render.Format(call.Format())
				if output.Rows != nil {
					c.envelope.style.Format = cmp.Or(c.envelope.style.Format, render.Format(c.server.options.Format))
				}
			}
			return c.envelope.take(output)
		},
	})
	c.entry.spent.add(receipt)
	c.envelope.spent.add(receipt) // It also holds what an earlier request spent on the question.
	c.envelope.location = receipt.State.Location()
	return err
}

func isModern(request *mcp.CallToolRequest) bool {
	version, _ := request.Params.Meta[mcp.MetaKeyProtocolVersion].(string)
	return version >= firstModernVersion
}
