package mcpserver

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// reply is a tool result. Unlike the SDK's type it is encoded in one pass, and leaves <, > and & as they are.
type reply struct {
	// Ticket stands for Content and StructuredContent. The cloakroom expects it first.
	Ticket string `json:"ticket,omitempty"`
	mcp.ResultBase
	Content           []textBlock     `json:"content,omitempty"`
	StructuredContent json.RawMessage `json:"structuredContent,omitempty"`
	IsError           bool            `json:"isError,omitempty"`
	ResultType        string          `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// newReply leaves the payload in the cloakroom, if there is one.
func newReply(room *cloakroom, payload json.RawMessage, failed, modern bool) *reply {
	r := &reply{IsError: failed}
	if room != nil {
		r.Ticket = room.checkIn(payload)
	} else {
		r.Content, r.StructuredContent = []textBlock{{"text", string(payload)}}, payload
	}
	if modern {
		r.ResultType = "complete"
	}
	return r
}
