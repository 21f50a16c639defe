package gateway

import (
	"encoding/base64"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/query"
	"github.com/cosmosshell/cosmosshell/internal/local/script"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const documentsFeed = "Documents"

// startFeed returns an empty page of the size that the request asks for.
func (x *exchange) startFeed(rid, feed string) (items.Rows, error) {
	rows := items.Rows{Limit: items.DefaultPageSize}
	rows.JSON = append(x.emptyBuffer(), `{"_rid":"`+rid+`","`+feed+`":[`...)
	if text := x.get(wire.HeaderMaxItemCount); text != "" {
		limit, err := strconv.ParseInt(text, 10, 32)
		if err != nil || limit < -1 {
			return rows, fault.BadRequest("the page size %q is not valid; use a positive number, or -1 for the largest", text)
		}
		if rows.Limit = int(limit); limit <= 0 {
			rows.Limit = math.MaxInt32
		}
	}
	return rows, nil
}

func (x *exchange) replyFeed(rows items.Rows, continuation string) {
	count := strconv.Itoa(rows.Count)
	x.replyFromBuffer(append(rows.JSON, `],"_count":`+count+`}`...))
	x.set(wire.HeaderItemCount, count)
	if continuation != "" {
		x.set(wire.HeaderContinuation, continuation)
	}
}

// indexed is a reading session that may have indexes built for it, and so may run more than once.
func (x *exchange) indexed(read func(*items.Session, index.Picker) error) error {
	return index.View(x.request.Context(), x.store, x.settings.IndexFrom, func(tx *store.Tx, picker index.Picker) error {
		return x.session(tx, func(s *items.Session) error { return read(s, picker) })
	})
}

func (x *exchange) readItems() error {
	return x.indexed(func(s *items.Session, picker index.Picker) error {
		q, err := query.Compile([]byte(query.Everything), s.Container, nil)
		if err != nil {
			return err
		}
		return x.replyPage(s, picker, q)
	})
}

func (x *exchange) queryItems() error {
	return x.indexed(func(s *items.Session, picker index.Picker) error {
		functions, release := script.Functions(s.Tx, s.Container, x.settings.ScriptTime)
		defer release()
		q, err := x.queries.Compile(x.body, s.Container, functions)
		switch {
		case err != nil:
		case x.asks(wire.HeaderPlanRequest):
			x.reply, err = q.Plan(x.get(wire.HeaderQueryFeatures))
			return err
		case x.get(wire.HeaderRangeID) == "" && x.get(wire.HeaderPartitionKey) == "":
			err = q.CheckUnrouted(query.Client{
				CrossPartition: x.asks(wire.HeaderCrossPartition),
				Parallel:       x.asks(wire.HeaderParallelize),
				OnePage:        strings.EqualFold(x.get(wire.HeaderExpectContinue), "false"),
			})
		}
		if err != nil {
			return err
		}
		return x.replyPage(s, picker, q)
	})
}

func (x *exchange) replyPage(s *items.Session, picker index.Picker, q *query.Query) error {
	span, err := x.span(s)
	if err != nil {
		return err
	}
	rows, err := x.startFeed(s.Container.RID, documentsFeed)
	if err != nil {
		return err
	}
	outcome, err := q.Page(s, query.Request{
		Span: span, Continuation: x.get(wire.HeaderContinuation), Partial: x.get(wire.HeaderRangeID) != "",
		MaxItems: x.settings.PageItems, Picker: picker,
	}, &rows)
	if err != nil {
		return err
	}
	x.replyFeed(rows, outcome.Continuation)
	x.setSessionToken(s.Container, span.Min, s.Tx.Tally(s.Container.ID).LSN)
	if x.asks(wire.HeaderWantQueryMetrics) {
		x.set(wire.HeaderQueryMetrics, outcome.Metrics.String())
	}
	if x.asks(wire.HeaderWantIndexMetrics2) {
		x.set(wire.HeaderIndexMetrics, escape(q.IndexMetrics(2)))
	} else if x.asks(wire.HeaderWantIndexMetrics) {
		x.set(wire.HeaderIndexMetrics, base64.StdEncoding.EncodeToString(q.IndexMetrics(1)))
	}
	return nil
}

// listRanges answers in one page. As a change feed, it lists only the ranges that are new to the client.
func (x *exchange) listRanges() error {
	return x.view(func(tx *store.Tx) error {
		c, err := x.container(tx)
		if err != nil {
			return err
		}
		rows, err := x.startFeed(c.RID, "PartitionKeyRanges")
		known, _ := parseFeedTag(x.get("If-None-Match"))
		var newest int64
		for _, p := range c.Ranges {
			newest = max(newest, p.Owner)
		}
		for _, p := range c.Ranges {
			if p.Owner > known || known > newest {
				rows.Add(p.Body)
			}
		}
		x.replyChanges(rows, newest)
		return err
	})
}

// listConflicts finds none, as in any account with one write region.
func (x *exchange) listConflicts() error {
	return x.view(func(tx *store.Tx) error {
		c, err := x.container(tx)
		if err != nil {
			return err
		}
		rows, err := x.startFeed(c.RID, "Conflicts")
		x.replyFeed(rows, "")
		return err
	})
}

func (x *exchange) replyChanges(rows items.Rows, position int64) {
	x.set("Etag", `"`+strconv.FormatInt(position, 10)+`"`)
	if x.replyFeed(rows, ""); rows.Count == 0 {
		x.status, x.reply = http.StatusNotModified, nil
	}
}

func parseFeedTag(tag string) (int64, bool) {
	position, err := strconv.ParseInt(strings.Trim(tag, `"`), 10, 64)
	return position, err == nil && position >= 0
}
