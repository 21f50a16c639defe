package cosmos

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos/pipeline"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	changePageRows = 1000
	// changeWidth is how many ranges one poll reads at a time.
	changeWidth = 8
)

type changeFeed struct {
	container *container
	start     account.ChangeStart
	key       string // the header of a complete key
	// places is a queue: a range that was read goes to the back, so a busy one starves no other.
	places []place
}

// A place is how far a part of the feed has been read.
type place struct {
	wire.Part
	etag string
}

// Changes implements [account.Data].
func (c *Client) Changes(ctx context.Context, path account.Path, from account.ChangeStart) (account.ChangeFeed, error) {
	now := !from.Beginning && from.Since.IsZero()
	// Such a feed sends nothing until its first poll, too late to find that the container was created anew.
	if !now && c.cached(path) != nil {
		if _, err := c.Container(ctx, path); err != nil {
			return nil, err
		}
	}
	return within(ctx, c, path, func(k *container) (account.ChangeFeed, error) {
		if err := k.checkKey(from.Key, true); err != nil {
			return nil, err
		}
		span, key := k.narrow(from.Key)
		feed := &changeFeed{container: k, start: from, key: key}
		var etag string
		if now {
			etag = "*"
		}
		for _, part := range wire.Parts(k.Ranges(), span) {
			feed.places = append(feed.places, place{part, etag})
		}
		if !now {
			return feed, nil
		}
		// Reading from "*" returns no change, but the etag that stands for this moment.
		_, err := feed.sweep(ctx, changeWidth)
		return feed, err
	})
}

// Poll implements [account.ChangeFeed]. A poll that fails loses nothing.
func (f *changeFeed) Poll(ctx context.Context) ([]json.RawMessage, error) {
	if f.start.Want > 0 {
		return f.sweep(ctx, 1)
	}
	return f.sweep(ctx, changeWidth)
}

// sweep reads the ranges, width at a time, until it has changes or has read them all.
func (f *changeFeed) sweep(ctx context.Context, width int) ([]json.RawMessage, error) {
	for left := len(f.places); left > 0; left -= width {
		n := min(width, left)
		changes, places := make([][]json.RawMessage, n), make([][]place, n)
		var reads panics.Group
		for i := range n {
			reads.Go(func() (err error) {
				changes[i], places[i], err = f.read(ctx, f.places[i])
				return err
			})
		}
		if err := reads.Wait(); err != nil {
			return nil, err
		}
		f.places = append(f.places[n:], slices.Concat(places...)...)
		if all := slices.Concat(changes...); len(all) > 0 {
			return all, nil
		}
	}
	return nil, nil
}

// read returns the next changes at a place, and the places from which to go on: several after a split.
func (f *changeFeed) read(ctx context.Context, at place) ([]json.RawMessage, []place, error) {
	for {
		reply, err := f.container.send(ctx, f.request(at), at.RangeID)
		if pipeline.IsGone(err) {
			return f.readSuccessors(ctx, at)
		}
		if err != nil {
			return nil, nil, err
		}
		before := at.etag
		at.etag = cmp.Or(reply.header.Get("Etag"), at.etag)
		if reply.status == http.StatusNotModified {
			return nil, []place{at}, nil
		}
		// An empty page that moves on has only passed over other keys' changes.
		if changes, err := wire.Feed(reply.body, "Documents"); err != nil || len(changes) > 0 || at.etag == before {
			return changes, []place{at}, err
		}
	}
}

func (f *changeFeed) readSuccessors(ctx context.Context, gone place) (changes []json.RawMessage, places []place, _ error) {
	parts, err := f.container.Successors(ctx, gone.Part)
	if err != nil {
		return nil, nil, err
	}
	for _, part := range parts {
		more, next, err := f.read(ctx, place{part, gone.etag})
		if err != nil {
			return nil, nil, err
		}
		changes, places = append(changes, more...), append(places, next...)
	}
	return changes, places, nil
}

func (f *changeFeed) request(at place) *request {
	request := newRequest(http.MethodGet, containerAddress(f.container.path, "docs")).
		set(wire.HeaderFeedMode, wire.FeedLatest).set("If-None-Match", at.etag).
		set(wire.HeaderMaxItemCount, strconv.Itoa(min(cmp.Or(max(f.start.Want, 0), changePageRows), changePageRows)))
	if f.start.AllVersions {
		request.set(wire.HeaderFeedMode, wire.FeedAllVersions).set(wire.HeaderFeedFormat, wire.FeedFormat)
	}
	if at.etag == "" && !f.start.Since.IsZero() {
		request.set("If-Modified-Since", f.start.Since.UTC().Format(http.TimeFormat))
	}
	if f.key != "" {
		return request.set(wire.HeaderPartitionKey, f.key)
	}
	return request.within(at.Part)
}
