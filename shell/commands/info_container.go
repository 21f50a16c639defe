package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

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
