package script

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/query"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

const (
	maxLogBytes = 4096

	// What a script can ask, besides the operations on an item.
	verbQuery = "Query"
	verbLog   = "Log"
	verbAbort = "Abort"
)

// host is the account as api.js reaches it.
type host struct {
	*Scope
	started time.Time
}

type callOptions struct {
	ETag         string `json:"etag"`
	IfNoneMatch  string `json:"ifNoneMatch"`
	PageSize     int    `json:"pageSize"`
	Continuation string `json:"continuation"`
}

type reply struct {
	Body         json.RawMessage `json:"body,omitempty"`
	Continuation string          `json:"continuation,omitempty"`
	NotModified  bool            `json:"notModified,omitempty"`
	Status       int             `json:"status,omitempty"` // of a refusal
	Message      string          `json:"message,omitempty"`
}

// answer does what a script asks. An error ends the script in a way that it cannot catch.
func (h *host) answer(request worker.Message) (worker.Message, error) {
	switch verb := request.Text(0); verb {
	case verbLog:
		h.Log = append(h.Log, request[1][:min(len(request[1]), maxLogBytes-len(h.Log))]...)
		return nil, nil
	case verbAbort:
		return nil, fault.BadRequest("the script aborted: %s", request[1])
	default:
		text, err := h.call(wire.Verb(verb), request.Text(1), request[2], request[3])
		return worker.Message{text}, err
	}
}

// call does one operation, and returns a reply as JSON. Near the end of the script's
// time it returns nothing, which tells the script to wrap up while it can still commit.
func (h *host) call(verb wire.Verb, link string, body, options []byte) (json.RawMessage, error) {
	if time.Since(h.started) > h.TimeLimit*3/4 {
		return nil, nil
	}
	answer, err := h.operate(verb, link, body, options)
	if err != nil {
		refusal := fault.From(err)
		if refusal.Status == http.StatusForbidden {
			return nil, refusal
		}
		answer = reply{Status: refusal.Status, Message: refusal.Message}
	}
	return rawjson.From(answer), nil
}

func (h *host) operate(verb wire.Verb, link string, body, optionsJSON []byte) (reply, error) {
	var options callOptions
	if json.Unmarshal(optionsJSON, &options) != nil {
		return reply{}, fault.BadRequest("the options are not valid; etag and continuation are strings, and pageSize a whole number")
	}
	c := h.Session.Container
	container, id, _ := strings.Cut(strings.Trim(link, "/"), "/docs/")
	if container != altLink(c) && container+"/" != c.Self {
		return reply{}, fault.BadRequest("the link %q is not in this container; start from getSelfLink() or getAltLink()", link)
	}
	if verb == verbQuery {
		return h.query(body, options)
	}
	op := items.Operation{Verb: verb, ID: id, ByRID: container != altLink(c), IfMatch: options.ETag, IfNoneMatch: options.IfNoneMatch}
	if err := op.SetBody(body, items.ParseDocument); err != nil {
		return reply{}, err
	}
	result, err := h.Session.Apply(h.EPK, op)
	return reply{Body: result.Body, NotModified: result.Status == http.StatusNotModified}, err
}

func (h *host) query(body []byte, options callOptions) (reply, error) {
	s := h.Session
	functions, release := Functions(s.Tx, s.Container, h.TimeLimit)
	defer release()
	q, err := query.Compile(body, s.Container, functions)
	if err != nil {
		return reply{}, err
	}
	rows := items.Rows{JSON: []byte("["), Limit: cmp.Or(options.PageSize, items.DefaultPageSize)}
	if rows.Limit < 0 {
		rows.Limit = math.MaxInt32
	}
	span := wire.Span{Min: h.EPK, Max: wire.After(h.EPK)}
	outcome, err := q.Page(s, query.Request{Span: span, Continuation: options.Continuation, MaxItems: math.MaxInt}, &rows)
	return reply{Body: append(rows.JSON, ']'), Continuation: outcome.Continuation}, err
}
