package mcpserver

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// A cloakroom keeps the payload of a reply over stdio, while a ticket goes through the SDK.
// The SDK would parse the payload on its way out, which takes longer than the query that made it.
type cloakroom struct {
	issued atomic.Uint64
	held   sync.Map // payloads by ticket
}

func (c *cloakroom) checkIn(payload json.RawMessage) (ticket string) {
	ticket = strconv.FormatUint(c.issued.Add(1), 10)
	c.held.Store(ticket, payload)
	return ticket
}

// appendResult appends a result, with the payload in the place of any ticket.
func (c *cloakroom) appendResult(dst []byte, result json.RawMessage) []byte {
	rest, hasTicket := bytes.CutPrefix(result, []byte(`{"ticket":"`))
	if !hasTicket {
		return append(dst, result...)
	}
	ticket, rest, _ := bytes.Cut(rest, []byte(`"`))
	held, _ := c.held.LoadAndDelete(string(ticket))
	payload := held.(json.RawMessage)

	const framing = 128
	dst = append(slices.Grow(dst, sizeInReply(payload)+len(rest)+framing), `{"content":[{"type":"text","text":`...)
	dst, _ = jsontext.AppendQuote(dst, payload) // A payload is valid UTF-8.
	return append(append(append(dst, `}],"structuredContent":`...), payload...), rest...)
}
