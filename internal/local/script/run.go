package script

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Scope is where a stored procedure or trigger runs: one logical partition, in one transaction.
type Scope struct {
	Session   *items.Session
	EPK       string
	TimeLimit time.Duration
	// Log is the start of what the scripts gave to console.log.
	Log []byte
}

// invocation is what api.js starts from. It hands back the two bodies.
type invocation struct {
	SelfLink  string          `json:"selfLink"`
	AltLink   string          `json:"altLink"`
	Operation wire.Verb       `json:"operation"`
	Early     bool            `json:"early,omitempty"` // in a pre-trigger, which has no response
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Request   json.RawMessage `json:"request,omitempty"`
	Response  json.RawMessage `json:"response,omitempty"`
}

// Procedure runs a stored procedure with an array of arguments, and returns the body of its response.
func (s *Scope) Procedure(name string, arguments []byte) (json.RawMessage, error) {
	r, err := catalog.Procedures.Find(s.Session.Tx, s.Session.Container.Resource, name)
	if err != nil {
		return nil, err
	}
	if len(arguments) > 0 {
		if arguments, err = rawjson.Compact(arguments); err != nil {
			return nil, fault.BadRequest("the arguments are not valid JSON; send them as an array")
		}
	}
	done, err := s.run(catalog.Procedures, r, invocation{Operation: "ExecuteJavaScript", Arguments: arguments, Request: arguments})
	if done.Response == nil {
		return json.RawMessage(`""`), err
	}
	return done.Response, err
}

// Write applies an operation between a pre-trigger and a post-trigger, either of which may be unnamed.
func (s *Scope) Write(op items.Operation, pre, post string) (items.Result, error) {
	request, err := s.request(op)
	if err != nil {
		return items.Result{}, err
	}
	call := invocation{Operation: op.Verb, Request: request}
	if pre != "" {
		done, err := s.trigger(pre, "Pre", call)
		if err == nil && op.Document != nil && done.Request != nil {
			call.Request, err = done.Request, op.SetBody(done.Request, items.ParseDocument)
		}
		if err != nil {
			return items.Result{}, err
		}
	}
	result, err := s.Session.Apply(s.EPK, op)
	if err != nil || post == "" {
		return result, err
	}
	call.Response = result.Body
	done, err := s.trigger(post, "Post", call)
	if done.Response != nil && result.Body != nil {
		result.Body = done.Response
	}
	return result, err
}

// request returns the body that an operation's triggers see. The service adds the item's
// links to that of a replace, and gives a delete the item itself.
func (s *Scope) request(op items.Operation) (json.RawMessage, error) {
	switch op.Verb {
	case wire.Create, wire.Upsert:
		return op.Document.Body(), nil
	case wire.Patch:
		return nil, nil
	}
	stored, err := s.Session.Apply(s.EPK, items.Operation{Verb: wire.Read, ID: op.ID, ByRID: op.ByRID})
	if err != nil || op.Verb == wire.Delete {
		return stored.Body, err
	}
	body := rawjson.ParseObject(op.Document.Body())
	for _, link := range []string{"_rid", "_self"} {
		body.Set(link, rawjson.Get(stored.Body, link))
	}
	return body.Bytes(), nil
}

func (s *Scope) trigger(name, when string, call invocation) (invocation, error) {
	if strings.Contains(name, ",") {
		return invocation{}, fault.BadRequest("an operation takes one %s trigger, not %s", when, name)
	}
	r, err := catalog.Triggers.Find(s.Session.Tx, s.Session.Container.Resource, name)
	if err != nil {
		return invocation{}, fault.BadRequest("%v", err)
	}
	served := []string{"all", strings.ToLower(string(call.Operation))}
	switch call.Operation {
	case wire.Upsert:
		served = append(served, "create", "replace")
	case wire.Replace, wire.Patch:
		served = append(served, "replace", "update")
	}
	kind, operation := property(r, "triggerType"), property(r, "triggerOperation")
	if !strings.EqualFold(kind, when) || !slices.Contains(served, strings.ToLower(operation)) {
		return invocation{}, fault.BadRequest("trigger %q is a %s trigger for %s, so it cannot run as a %s trigger for %s", name, kind, operation, when, call.Operation)
	}
	call.Early = when == "Pre"
	return s.run(catalog.Triggers, r, call)
}

// run returns the bodies that the script has set.
func (s *Scope) run(kind *catalog.Kind, r catalog.Resource, call invocation) (invocation, error) {
	c := s.Session.Container
	call.SelfLink, call.AltLink = c.Self, altLink(c)
	s.Session.Charge += charge.Script
	engine := engine{timeLimit: s.TimeLimit}
	defer engine.close()
	h := &host{Scope: s, started: time.Now()}
	outcome, err := engine.ask(s.Session.Tx.Context, kind, r.Name, h.answer, runScript, property(r, "body"), string(rawjson.From(call)))
	var done invocation
	switch {
	case err != nil:
		return done, err
	case len(outcome) > items.MaxPageBytes:
		return done, fault.New(http.StatusRequestEntityTooLarge, "the response of %s %q is larger than 4 MB; return it in parts", kind.Noun, r.Name)
	case json.Unmarshal(outcome, &done) != nil:
		return done, fault.BadRequest("%s %q set a body that is not JSON", kind.Noun, r.Name)
	}
	return done, nil
}

func altLink(c *catalog.Container) string { return "dbs/" + c.Database + "/colls/" + c.Name }
