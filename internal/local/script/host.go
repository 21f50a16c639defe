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
)

const (
	maxLogBytes = 4096
	verbQuery   = "Query"
)

// host is the account as api.js reaches it.
type host struct {
	*Scope
	*machine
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

// call does one operation, and returns a reply as JSON. Near the end of the script's
// time it returns "", which tells the script to wrap up while it can still commit.
func (h *host) call(verb, link, body, options string) (text string) {
	if time.Since(h.started) > h.TimeLimit*3/4 {
		return ""
	}
	_ = h.enter(func() { // A stopped script is interrupted before it sees the reply.
		answer, err := h.operate(wire.Verb(verb), link, []byte(body), options)
		if err != nil {
			refusal := fault.From(err)
			if answer = (reply{Status: refusal.Status, Message: refusal.Message}); refusal.Status == http.StatusForbidden {
				h.stopLocked(refusal)
			}
		}
		text = string(rawjson.From(answer))
	})
	return text
}

func (h *host) operate(verb wire.Verb, link string, body []byte, optionsJSON string) (reply, error) {
	var options callOptions
	if json.Unmarshal([]byte(optionsJSON), &options) != nil {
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
	q, err := query.Compile(body, s.Container, Functions(s.Tx, s.Container, h.TimeLimit))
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

func (h *host) log(text string) {
	_ = h.enter(func() { h.Log = append(h.Log, text[:min(len(text), maxLogBytes-len(h.Log))]...) })
}

// abort ends the script in a way that it cannot catch.
func (h *host) abort(message string) {
	_ = h.stop(fault.BadRequest("the script aborted: %s", message))
}
