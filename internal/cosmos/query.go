package cosmos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos/pipeline"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Query implements [account.Data]. It returns once the first row, or the first failure, is at hand.
func (c *Client) Query(ctx context.Context, path account.Path, query account.Query) (account.Cursor, error) {
	return within(ctx, c, path, func(k *container) (account.Cursor, error) {
		cursor, _, err := k.open(ctx, query, k.plan)
		if err != nil {
			return nil, err
		}
		// A query or a token that is refused fails here. Other failures wait in the cursor, which has a token.
		if _, err := cursor.Peek(); isRefusal(err) {
			cursor.Close()
			return nil, err
		}
		return cursor, nil
	})
}

// isRefusal reports whether resuming would only meet the same error again.
func isRefusal(err error) bool {
	switch account.StatusOf(err) {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
		return true
	}
	return isStale(err) || account.IsNotFound(err) || errors.Is(err, account.ErrContinuation)
}

// open plans a query, and returns a cursor that has read nothing yet.
func (k *container) open(ctx context.Context, query account.Query, plan planner) (_ *pipeline.Cursor, job pipeline.Job, err error) {
	if err := k.checkKey(query.Key, true); err != nil {
		return nil, job, err
	}
	for _, parameter := range query.Parameters {
		if !json.Valid(parameter.Value) {
			return nil, job, fmt.Errorf("the parameter %s is not JSON; put text in double quotes", parameter.Name)
		}
	}
	job = pipeline.Job{Query: query, Container: k.rid}
	source := source{container: k, query: query}
	job.Span, source.key = k.narrow(query.Key)
	if query.Partition != "" {
		partition, ok := k.spanOf(query.Partition)
		if !ok {
			return nil, job, fmt.Errorf("%s has no physical partition %q, which may have split; list the partitions again", k.path, query.Partition)
		}
		job.Span, _ = job.Span.Intersect(partition)
	}
	if job.Plan, err = plan(ctx, job); err != nil {
		return nil, job, err
	}
	cursor, err := pipeline.Open(ctx, source, job)
	return cursor, job, err
}

// source fetches the pages of one query.
type source struct {
	*container
	query account.Query
	key   string // the header of a complete key
}

// Fetch implements [pipeline.Source].
func (s source) Fetch(ctx context.Context, page pipeline.PageRequest) ([]byte, http.Header, error) {
	request := newQuery(containerAddress(s.path, "docs"), page.Text, page.Parameters).
		set(wire.HeaderMaxItemCount, strconv.Itoa(page.Size)).
		set(wire.HeaderContinuation, page.Continuation)
	if s.query.Want > 0 {
		request.set(wire.HeaderContinuationLimit, "1") // Small tokens cost a little more to resume from.
	}
	if s.key != "" && !page.AllKeys {
		request.set(wire.HeaderPartitionKey, s.key) // The SDKs never send a range id beside it.
	} else {
		request.within(page.Part)
	}
	if s.query.Metrics {
		request.set(wire.HeaderWantQueryMetrics, "true").set(wire.HeaderWantIndexMetrics2, "true")
	}
	reply, err := s.send(ctx, request, page.Part.RangeID)
	if failure, ok := errors.AsType[*account.Error](err); ok {
		if page.Text != s.query.Text {
			failure.Query = nil // Its positions are in the rewritten text.
		}
		if needsCompositeIndex(err) {
			failure.Advice = "run the query with --explain to see the composite index to add"
		}
	}
	return reply.body, reply.header, err
}
