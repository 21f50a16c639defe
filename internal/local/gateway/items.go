package gateway

import (
	"net/url"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/script"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// operate does one thing to one item.
func (x *exchange) operate(verb wire.Verb) error {
	op := items.Operation{Verb: verb, ID: x.path[len(x.path)-1], IfMatch: x.get("If-Match"), IfNoneMatch: x.get("If-None-Match")}
	if err := op.SetBody(x.body, items.ParseDocument); err != nil {
		return err
	}
	return x.inKey(verb != wire.Read, func(s *items.Session, epk string) (err error) {
		op.ByRID = x.path[3] == s.Container.RID
		var result items.Result
		if pre, post := x.get(wire.HeaderPreTriggers), x.get(wire.HeaderPostTriggers); verb != wire.Read && pre+post != "" {
			scope := x.scriptScope(s, epk)
			result, err = scope.Write(op, pre, post)
			x.replyLog(scope)
		} else {
			result, err = s.Apply(epk, op)
		}
		if err != nil {
			return err
		}
		if x.status = result.Status; x.wantsBody(verb) {
			x.reply = result.Body
		}
		if result.ETag != "" {
			x.set("Etag", result.ETag)
		}
		x.setSessionToken(s.Container, epk, result.LSN)
		return nil
	})
}

func (x *exchange) wantsBody(verb wire.Verb) bool {
	return verb == wire.Read || x.get("Prefer") != wire.PreferMinimal
}

// runProcedure runs it without the right to write where there is none, so that one which only reads still works.
func (x *exchange) runProcedure() error {
	return x.inKey(!x.rules.ReadOnly && x.store.Writable(), func(s *items.Session, epk string) (err error) {
		scope := x.scriptScope(s, epk)
		x.reply, err = scope.Procedure(x.path[5], x.body)
		x.replyLog(scope)
		x.setSessionToken(s.Container, epk, s.Tx.Tally(s.Container.ID).LSN)
		return err
	})
}

func (x *exchange) scriptScope(s *items.Session, epk string) *script.Scope {
	return &script.Scope{Session: s, EPK: epk, TimeLimit: x.settings.ScriptTime}
}

func (x *exchange) replyLog(scope *script.Scope) {
	if x.asks(wire.HeaderScriptLogging) {
		x.set(wire.HeaderScriptLog, escape(scope.Log))
	}
}

// deleteKey is no single transaction, as on Azure.
func (x *exchange) deleteKey() (err error) {
	for more := true; more && err == nil; {
		err = x.inKey(true, func(s *items.Session, epk string) (err error) {
			s.Charge = charge.Flat
			more, err = s.DeleteKey(epk)
			return err
		})
	}
	return err
}

// escape encodes a header's value so that both URL and form decoders read it.
func escape(text []byte) string { return strings.ReplaceAll(url.QueryEscape(string(text)), "+", "%20") }
