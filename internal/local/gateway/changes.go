package gateway

import (
	"math"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// readChanges serves a page of the change feed.
func (x *exchange) readChanges() error {
	mode := x.get(wire.HeaderFeedMode)
	allVersions := strings.EqualFold(mode, wire.FeedAllVersions)
	if !allVersions && !strings.EqualFold(mode, wire.FeedLatest) {
		return fault.BadRequest("the change feed mode %q is not valid; use %q or %q", mode, wire.FeedLatest, wire.FeedAllVersions)
	}
	request, err := x.feedStart(allVersions)
	if err == nil && allVersions {
		err = x.sweep(true)
	}
	if err != nil {
		return err
	}
	return x.indexed(func(s *items.Session, picker index.Picker) (err error) {
		if request.Span, err = x.span(s); err != nil {
			return err
		}
		rows, err := x.startFeed(s.Container.RID, documentsFeed)
		var position int64
		switch {
		case err != nil:
		case allVersions:
			position, err = s.AllVersions(request, &rows)
		default:
			position, err = s.Latest(request, picker, &rows)
		}
		if err == nil {
			x.replyChanges(rows, position)
			// Clients estimate their lag from this.
			x.setSessionToken(s.Container, request.Span.Min, s.Tx.Tally(s.Container.ID).LSN)
		}
		return err
	})
}

func (x *exchange) feedStart(allVersions bool) (items.FeedRequest, error) {
	var request items.FeedRequest
	if since := x.get("If-Modified-Since"); since != "" {
		start, err := parseDate(since)
		if err != nil {
			return request, fault.BadRequest("the start time %q is not valid; send it in the form of RFC 1123", since)
		}
		request.Since = start.Unix()
	}
	switch tag := x.get("If-None-Match"); {
	case tag == "*":
		request.After = math.MaxInt64
	case tag != "":
		var valid bool
		if request.After, valid = parseFeedTag(tag); !valid {
			return request, fault.BadContinuation()
		}
	case allVersions:
		return request, fault.BadRequest("the feed of all versions cannot start at the beginning or at a time; start it from now")
	}
	return request, nil
}
