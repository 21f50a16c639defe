package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// tailBytes is how much of the end of an overlong line is kept, to find its id in.
const tailBytes = 256

// A line holds one message, or a batch of them.
type line struct {
	batch    bool
	messages []jsonrpc.Message
	// refusals are the responses to what is not a message.
	refusals []json.RawMessage
}

type lineReader struct{ *bufio.Reader }

func newLineReader(in io.Reader) lineReader { return lineReader{bufio.NewReader(in)} }

// next returns the next line, of which a blank one holds nothing.
func (r lineReader) next() (l line, _ error) {
	text, tail, err := r.read()
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	switch {
	case len(text) == 0:
		return l, err
	case tail != nil:
		l.refuse(idOf(text, tail), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over %d MiB; send less at a time", maxRequestBytes>>20))
	case text[0] != '[' || !json.Valid(text) || len(bytes.TrimSpace(text[1:])) == len("]"):
		l.add(text)
	default:
		l.batch = true
		for message := range rawjson.Elements(text) {
			l.add(message)
		}
	}
	return l, nil
}

// read returns a whole line or, past the limit, its start and its tail.
func (r lineReader) read() (text, tail []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = r.ReadSlice('\n'); tail == nil && len(text)+len(part) <= maxRequestBytes {
			text = append(text, part...)
			continue
		}
		if tail == nil {
			tail = bytes.Clone(text[len(text)-tailBytes:])
		}
		tail = append(tail, part...)
		tail = tail[len(tail)-tailBytes:]
	}
	return text, tail, err
}

func (l *line) add(text []byte) {
	switch message, err := jsonrpc.DecodeMessage(text); {
	case !json.Valid(text): // The SDK reads the first value, and overlooks what follows it.
		cause := cmp.Or(err, errors.New("text follows the message"))
		l.refuse(idOf(text, text), jsonrpc.CodeParseError, fmt.Sprintf("%v; send one JSON message on each line", cause))
	case err != nil:
		l.refuse(idOf(text, text), jsonrpc.CodeInvalidRequest, fmt.Sprintf("%v; send a JSON-RPC 2.0 message", err))
	default:
		l.messages = append(l.messages, message)
	}
}

func (l *line) refuse(id json.RawMessage, code int64, message string) {
	var response rawjson.Object
	response.Set("jsonrpc", "2.0")
	response.Set("id", id)
	response.Set("error", jsonrpc.Error{Code: code, Message: render.Shorten(message, maxErrorBytes)})
	l.refusals = append(l.refusals, response.Bytes())
}

// idOf finds the id of a request that may be damaged or cut short, so that its sender need not
// wait for a timeout. Clients write it before the parameters, or as the last member.
func idOf(head, tail []byte) json.RawMessage {
	id := rawjson.Get(head, "id")
	if last := regexp.MustCompile(`,\s*"id"\s*:\s*([^\s,{}]+)\s*}\s*$`).FindSubmatch(tail); id == nil && last != nil {
		id = last[1]
	}
	if kind := rawjson.KindOf(id); rawjson.Get(head, "method") == nil || kind != rawjson.Number && kind != rawjson.String || !json.Valid(id) {
		return nil
	}
	return id
}
