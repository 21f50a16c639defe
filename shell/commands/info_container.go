package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/panics"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// topKeys is how many partition keys info --detailed lists.
const topKeys = 10

func (r *infoReport) describeContainer(ctx context.Context) error {
	container, err := r.Container(ctx, r.Path)
	if err != nil {
		return err
	}
	r.fields.Set("id", container.Name())
	r.fields.Set("partitionKey", append([]string{}, container.KeyPaths()...))
	r.sheet.add("Container", "%s", r.Path)
	r.sheet.add("Partition key", "%s", strings.Join(container.KeyPaths(), ", "))
	if err := r.addThroughput(ctx); err != nil {
		return err
	}
	r.fields.Set("analyticalTTL", ttlIn(rawjson.Get(container, "analyticalStorageTtl")))
	r.fields.Set("geospatialType", cmp.Or(rawjson.Text(rawjson.Get(container, "geospatialConfig", "type")), "Geography"))
	if policy := rawjson.Get(container, "fullTextPolicy"); rawjson.KindOf(policy) == rawjson.Obj {
		r.fields.Set("fullTextPolicy", policy)
	}
	if err := r.optional("the size", r.addUsage(ctx)); err != nil {
		return err
	}
	r.addIndexing(container)
	if seconds := ttlIn(rawjson.Get(container, "defaultTtl")); seconds != nil {
		r.sheet.add("Time to live", "%s", ttlMeaning(seconds))
	}

	if r.call.Bool("partitions") {
		if err := r.optional("the partitions", r.addPartitions(ctx)); err != nil {
			return err
		}
	}
	if r.call.Bool("detailed") {
		return r.optional("the top partition keys", r.addTopKeys(ctx, container.KeyPaths()))
	}
	return nil
}

func (r *infoReport) addUsage(ctx context.Context) error {
	usage, err := r.Usage(ctx, r.Path)
	sized, indexKB := err == nil && !usage.SizesWithheld, max(usage.TotalKB-usage.DataKB, 0)
	r.fields.Set("documentCount", known(usage.Documents, err == nil))
	r.fields.Set("dataSizeKb", known(usage.DataKB, sized))
	r.fields.Set("totalSizeKb", known(usage.TotalKB, sized))
	if r.call.Bool("detailed") {
		r.fields.Set("indexSizeKb", known(indexKB, sized))
	}
	if err == nil {
		r.sheet.add("Items", "%s", render.Count(usage.Documents, ""))
	}
	if sized {
		r.sheet.add("Size", "%s (data %s, index %s)", kilobytes(usage.TotalKB), kilobytes(usage.DataKB), kilobytes(indexKB))
	}
	return err
}

func (r *infoReport) addIndexing(container account.Container) {
	policy := indexingPolicyOf(container)
	var summary rawjson.Object
	summary.Set("indexingMode", policy.Get("indexingMode"))
	summary.Set("automatic", string(policy.Get("automatic")) == "true")
	parts := []string{rawjson.Text(policy.Get("indexingMode"))}
	for _, list := range indexLists {
		count := len(slices.Collect(rawjson.Elements(policy.Get(list.member))))
		summary.Set(list.member, count)
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, strings.ToLower(list.label)))
		}
	}
	summary.Delete("fullTextIndexes") // Not among the result's fixed keys.
	r.fields.Set("indexingPolicy", summary)
	r.sheet.add("Indexing", "%s", strings.Join(parts, ", "))
}

// tally is how many items a physical partition or a partition key has.
type tally struct {
	Partition string      `json:"partition,omitempty"`
	Key       account.Key `json:"partitionKey,omitempty"`
	Documents int64       `json:"documentCount"`
	Share     *float64    `json:"sharePercent,omitempty"`
}

// tallyPartitions runs a query on each physical partition alone, and folds each row into that partition's tallies.
func (r *infoReport) tallyPartitions(ctx context.Context, query string, fold func([]tally, account.Partition, json.RawMessage) []tally) ([]tally, error) {
	layout, err := r.Layout(ctx, r.Path)
	if err != nil {
		return nil, err
	}
	tallies := make([][]tally, len(layout.Partitions))
	readers, ctx := panics.WithContext(ctx)
	readers.SetLimit(infoWidth)
	for i, partition := range layout.Partitions {
		readers.Go(func() error {
			for row, err := range account.Rows(ctx, r, r.Path, account.Query{Text: query, Partition: partition.ID}) {
				if err != nil {
					return err
				}
				tallies[i] = fold(tallies[i], partition, row)
			}
			return nil
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return append([]tally{}, slices.Concat(tallies...)...), nil
}

func (r *infoReport) addPartitions(ctx context.Context) error {
	partitions, err := r.tallyPartitions(ctx, "SELECT VALUE COUNT(1) FROM c", func(_ []tally, partition account.Partition, count json.RawMessage) []tally {
		return []tally{{Partition: partition.ID, Documents: countIn(count)}}
	})
	if err != nil {
		return err
	}
	var total, largest int64
	for _, partition := range partitions {
		total, largest = total+partition.Documents, max(largest, partition.Documents)
	}
	chart := infoChart{title: "Items by physical partition"}
	if total > 0 {
		chart.title += fmt.Sprintf(" (the largest has %.1f times the average)", float64(largest)*float64(len(partitions))/float64(total))
	}
	for i, partition := range partitions {
		share := math.Round(float64(partition.Documents)*1000/float64(max(total, 1))) / 10
		partitions[i].Share = &share
		chart.bars = append(chart.bars, result.Bar{Label: partition.Partition, Value: float64(partition.Documents), Note: fmt.Sprintf("%s (%g%%)", render.Count(partition.Documents, ""), share)})
	}
	r.fields.Set("partitions", partitions)
	r.charts = append(r.charts, chart)
	return nil
}

// addTopKeys groups one partition at a time. A key never spans two, so the counts are whole.
func (r *infoReport) addTopKeys(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	var columns, groups, aliases []string
	for i, path := range paths {
		property, alias := criteria.Property("c", rawjson.SplitPath(path)), fmt.Sprint("k", i)
		columns, groups, aliases = append(columns, property+" AS "+alias), append(groups, property), append(aliases, "/"+alias)
	}
	query := fmt.Sprintf("SELECT %s, COUNT(1) AS n FROM c GROUP BY %s", strings.Join(columns, ", "), strings.Join(groups, ", "))

	keys, err := r.tallyPartitions(ctx, query, func(top []tally, _ account.Partition, row json.RawMessage) []tally {
		key, _ := account.KeyOf(row, aliases) // The service stores no item whose key is compound.
		next := tally{Key: key, Documents: countIn(rawjson.Get(row, "n"))}
		if len(top) == topKeys && largerFirst(next, top[topKeys-1]) > 0 {
			return top
		}
		return largestTallies(append(top, next))
	})
	if err != nil {
		return err
	}
	keys = largestTallies(keys)
	chart := infoChart{title: "Partition keys with the most items"}
	for _, key := range keys {
		chart.bars = append(chart.bars, result.Bar{Label: key.Key.String(), Value: float64(key.Documents), Note: render.Count(key.Documents, "")})
	}
	r.fields.Set("topPartitionKeys", keys)
	r.charts = append(r.charts, chart)
	return nil
}

func largestTallies(tallies []tally) []tally {
	slices.SortFunc(tallies, largerFirst)
	return tallies[:min(len(tallies), topKeys)]
}

func largerFirst(a, b tally) int {
	if a.Documents != b.Documents {
		return cmp.Compare(b.Documents, a.Documents)
	}
	return cmp.Compare(a.Key.String(), b.Key.String())
}

func countIn(number json.RawMessage) int64 {
	count, _ := strconv.ParseFloat(string(number), 64)
	return int64(count)
}
