package commands

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/criteria"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

const (
	// topKeys is how many partition keys info --detailed lists.
	topKeys = 10
	// mostKeysCounted bounds the different keys of one physical partition, each of which takes about 30 bytes.
	mostKeysCounted = 10_000_000
)

// tally is how many items a physical partition or a partition key has.
type tally struct {
	Partition string      `json:"partition,omitempty"`
	Key       account.Key `json:"partitionKey,omitempty"`
	Documents int64       `json:"documentCount"`
	Share     *float64    `json:"sharePercent,omitempty"`

	hash uint64 // of Key
}

// tallyPartitions runs a query on each physical partition alone, and gathers what count makes of each one's rows.
func (r *infoReport) tallyPartitions(ctx context.Context, query string, count func(account.Partition, rowStream) ([]tally, error)) ([]tally, error) {
	layout, err := r.Layout(ctx, r.Path)
	if err != nil {
		return nil, err
	}
	tallies := make([][]tally, len(layout.Partitions))
	readers, ctx := panics.WithContext(ctx)
	readers.SetLimit(infoWidth)
	for i, partition := range layout.Partitions {
		readers.Go(func() (err error) {
			tallies[i], err = count(partition, account.Rows(ctx, r, r.Path, account.Query{Text: query, Partition: partition.ID}))
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return append([]tally{}, slices.Concat(tallies...)...), nil
}

func (r *infoReport) addPartitions(ctx context.Context) error {
	partitions, err := r.tallyPartitions(ctx, "SELECT VALUE COUNT(1) FROM c", func(partition account.Partition, rows rowStream) ([]tally, error) {
		count, err := countIn(rows)
		return []tally{{Partition: partition.ID, Documents: count}}, err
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

// addTopKeys counts one partition at a time. A key never spans two, so the counts are whole.
// It reads each item's key, because GROUP BY would hold a row for every different one.
func (r *infoReport) addTopKeys(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	var columns, aliases []string
	for i, path := range paths {
		alias := fmt.Sprint("k", i)
		columns, aliases = append(columns, criteria.Property("c", rawjson.SplitPath(path))+" AS "+alias), append(aliases, "/"+alias)
	}
	keys, err := r.tallyPartitions(ctx, "SELECT "+strings.Join(columns, ", ")+" FROM c", func(_ account.Partition, rows rowStream) ([]tally, error) {
		return commonestKeys(rows, aliases)
	})
	if err != nil {
		return err
	}
	slices.SortFunc(keys, largerFirst)
	keys = keys[:min(len(keys), topKeys)]
	chart := infoChart{title: "Partition keys with the most items"}
	for _, key := range keys {
		chart.bars = append(chart.bars, result.Bar{Label: key.Key.String(), Value: float64(key.Documents), Note: render.Count(key.Documents, "")})
	}
	r.fields.Set("topPartitionKeys", keys)
	r.charts = append(r.charts, chart)
	return nil
}

// commonestKeys counts keys by their hashes, and keeps the text of only those that lead so far.
// Counts only rise, so a key can join the leaders only when it is counted.
func commonestKeys(rows rowStream, paths []string) (leaders []tally, _ error) {
	counts, seed := map[uint64]uint32{}, maphash.MakeSeed()
	var canonical []byte
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		key, _ := account.KeyOf(row, paths) // The service stores no item whose key is compound.
		canonical = canonical[:0]
		for _, part := range key {
			canonical = value.Parse(part).AppendKey(canonical)
		}
		hash := maphash.Bytes(seed, canonical)
		if counts[hash]++; len(counts) > mostKeysCounted {
			return nil, fmt.Errorf("a partition has over %s, too many to rank; leave out --detailed, and use --partitions to look for skew", render.Count(mostKeysCounted, "different key"))
		}
		next := tally{Key: key, Documents: int64(counts[hash]), hash: hash}
		if len(leaders) == topKeys && largerFirst(next, leaders[topKeys-1]) > 0 {
			continue
		}
		leaders = slices.DeleteFunc(leaders, func(leader tally) bool { return leader.hash == hash })
		at, _ := slices.BinarySearchFunc(leaders, next, largerFirst)
		leaders = slices.Insert(leaders, at, next)[:min(len(leaders)+1, topKeys)]
	}
	for _, leader := range leaders {
		for i, part := range leader.Key {
			leader.Key[i] = slices.Clone(part) // Or it would keep its whole page in memory.
		}
	}
	return leaders, nil
}

func largerFirst(a, b tally) int {
	if a.Documents != b.Documents {
		return cmp.Compare(b.Documents, a.Documents)
	}
	return cmp.Compare(a.Key.String(), b.Key.String())
}
