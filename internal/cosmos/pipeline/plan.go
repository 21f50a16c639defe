// Package pipeline runs a query across physical partitions, as the gateway's plan directs.
//
// Rows come from a scan, which takes the ranges' pages as they are, or from a merge, which
// interleaves them in order. Both can say where they stand, and that is a continuation token.
// Grouping, ranking and sorting by vector must see every row first, so they give no tokens.
package pipeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Features tells the gateway which plans this package can follow.
const Features = "Aggregate, CompositeAggregate, CountIf, DCount, Distinct, GroupBy, HybridSearch, ListAndSetAggregate, " +
	"MultipleAggregates, MultipleOrderBy, NonStreamingOrderBy, NonValueAggregate, OffsetAndLimit, OrderBy, Top, WeightedRankFusion"

const unlimited = math.MaxInt

// Plan is how to run a query, in the form that the gateway gives. It does not change, so cursors can share it.
type Plan struct {
	QueryInfo nosql.QueryInfo              `json:"queryInfo"`
	Hybrid    *nosql.HybridSearchQueryInfo `json:"hybridSearchQueryInfo"`
	Ranges    []planRange                  `json:"queryRanges"`
}

type planRange struct {
	Min, Max       string
	IsMaxInclusive bool
}

// ScanPlan returns the plan that sends a query to every partition as it is, and hands on
// so many of their rows. A negative limit is none.
func ScanPlan(limit int64) *Plan {
	plan := &Plan{Ranges: []planRange{{Min: wire.MinEPK, Max: wire.MaxEPK}}}
	if limit >= 0 {
		plan.QueryInfo.Top = &limit
	}
	return plan
}

// ParsePlan reads the reply to a request for a plan.
func ParsePlan(body []byte) (*Plan, error) {
	var plan Plan
	if err := json.Unmarshal(body, &plan); err != nil {
		return nil, fmt.Errorf("cannot read the query plan: %w", err)
	}
	if plan.Ranges == nil {
		return nil, errors.New("the gateway sent no query plan; check that the endpoint is a Cosmos DB for NoSQL account")
	}
	if plan.Hybrid != nil {
		plan.QueryInfo = nosql.QueryInfo{Offset: plan.Hybrid.Skip, Limit: plan.Hybrid.Take}
	}
	for _, column := range columnsOf(&plan.QueryInfo) {
		if column.kind != "" && nosql.NewAggregate(column.kind) == nil {
			return nil, fmt.Errorf("the query needs the aggregate %s, which this version cannot merge; look for an update", column.kind)
		}
	}
	return &plan, nil
}

func (p *Plan) grouped() bool {
	return len(p.QueryInfo.GroupByExpressions) > 0 || slices.ContainsFunc(columnsOf(&p.QueryInfo), func(c column) bool { return c.kind != "" })
}

func (p *Plan) ordered() bool { return len(p.QueryInfo.OrderBy) > 0 }

func (p *Plan) distinct() bool {
	return p.QueryInfo.DistinctType != "" && p.QueryInfo.DistinctType != nosql.DistinctNone
}

// blocking reports whether the first row has to wait for the last page.
func (p *Plan) blocking() bool {
	return p.Hybrid != nil || p.grouped() || p.QueryInfo.HasNonStreamingOrderBy || p.QueryInfo.DCountInfo != nil
}

func (p *Plan) resumable() bool {
	return !p.blocking() && (!p.distinct() || p.ordered() && p.QueryInfo.DistinctType == nosql.DistinctOrdered)
}

// window returns how many rows TOP, OFFSET and LIMIT pass over, and after how many in all they end.
func window(info *nosql.QueryInfo) (offset, end int) {
	if info.Offset != nil {
		offset = int(*info.Offset)
	}
	switch limit := cmp.Or(info.Limit, info.Top); {
	case limit == nil:
		return offset, unlimited
	case *limit == 0:
		return 0, 0
	default:
		return offset, offset + int(*limit)
	}
}

// Stages names what the client does to the partitions' rows, in order.
func (p *Plan) Stages() []string {
	info := &p.QueryInfo
	var stages []string
	add := func(applies bool, stage string) {
		if applies {
			stages = append(stages, stage)
		}
	}
	offset, end := window(info)
	add(p.Hybrid != nil && p.Hybrid.RequiresGlobalStatistics, "gather full-text statistics")
	add(p.Hybrid != nil, "rank")
	add(p.Hybrid == nil && !p.ordered(), "scan")
	add(p.ordered() && !info.HasNonStreamingOrderBy, "merge in order")
	add(p.ordered() && info.HasNonStreamingOrderBy, "sort")
	add(p.grouped() && len(info.GroupByExpressions) == 0, "aggregate")
	add(len(info.GroupByExpressions) > 0, "group")
	add(p.distinct(), "distinct")
	add(offset > 0, fmt.Sprintf("offset %d", offset))
	add(end != unlimited, fmt.Sprintf("limit %d", end-offset))
	add(info.DCountInfo != nil, "count")
	return stages
}

// Job is a query, its plan and where it runs.
type Job struct {
	Query account.Query
	Plan  *Plan
	// Span is what the query's Key and Partition leave of the container.
	Span wire.Span
	// Container is the container's _rid, to which tokens are bound.
	Container string
}

// Parts returns the parts of the ranges that the job reads.
func (j Job) Parts(ranges []wire.Range) []wire.Part {
	return reached(wire.Parts(ranges, j.Span), j.reach())
}

// reach returns the spans that can hold a match. There is always one, because
// even a query that needs no item needs a partition to run it.
func (j Job) reach() []wire.Span {
	var spans []wire.Span
	for _, r := range j.Plan.Ranges {
		span := wire.Span{Min: r.Min, Max: r.Max}
		if r.Max == wire.MinEPK {
			continue
		} else if r.IsMaxInclusive {
			span.Max += wire.MaxEPK // It may be a prefix of hierarchical keys.
		}
		if span, ok := span.Intersect(j.Span); ok {
			spans = append(spans, span)
		}
	}
	if spans == nil {
		return []wire.Span{{Min: j.Span.Min, Max: wire.After(j.Span.Min)}}
	}
	return spans
}

// reached keeps the parts that overlap any of the spans.
func reached(parts []wire.Part, spans []wire.Span) []wire.Part {
	return slices.DeleteFunc(parts, func(part wire.Part) bool {
		return !slices.ContainsFunc(spans, func(span wire.Span) bool {
			_, overlaps := span.Intersect(part.Span)
			return overlaps
		})
	})
}
