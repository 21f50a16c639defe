package commands

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

type indexUse struct {
	Utilized  []string `json:"utilizedIndexes"`
	Potential []string `json:"potentialIndexes"`
}

func indexUseOf(indexes account.IndexMetrics) indexUse {
	return indexUse{append([]string{}, indexes.Utilized...), append([]string{}, indexes.Potential...)}
}

type queryExplanation struct {
	Query    string `json:"query"`
	Estimate bool   `json:"estimate"`
	Plan     struct {
		indexUse
		IndexHitRatio     *float64        `json:"indexHitRatio"`
		Retrieved         *float64        `json:"retrievedDocumentCount"`
		Output            *float64        `json:"outputDocumentCount"`
		RequestCharge     float64         `json:"requestCharge"`
		PartitionsVisited int             `json:"partitionsVisited"`
		Partitions        int             `json:"partitions"`
		Stages            []string        `json:"stages"`
		Resumable         bool            `json:"resumable"`
		CompositeIndex    json.RawMessage `json:"compositeIndexToAdd,omitempty"`
	} `json:"plan"`
	Evaluation struct {
		// Both are null where the service reported no index metrics.
		FullScan  *bool    `json:"fullScan"`
		IndexSeek *bool    `json:"indexSeek"`
		Messages  []string `json:"messages"`
	} `json:"evaluation"`
}

func explainQuery(ctx context.Context, c *shell.Call, target shell.Target, query account.Query) (result.Result, error) {
	found, err := target.Explain(ctx, target.Path, query)
	if err != nil {
		return result.Result{}, err
	}
	total := func(name string) *float64 {
		if value, ok := found.Metrics.Totals[name]; ok {
			return &value
		}
		return nil
	}
	report := queryExplanation{Query: query.Text, Estimate: true}
	plan := &report.Plan
	plan.indexUse, plan.RequestCharge = indexUseOf(found.Metrics.Indexes), c.Charge()
	plan.IndexHitRatio, plan.Retrieved, plan.Output = total("indexUtilizationRatio"), total("retrievedDocumentCount"), total("outputDocumentCount")
	plan.PartitionsVisited, plan.Partitions = found.PartitionsVisited, found.Partitions
	plan.Stages, plan.Resumable, plan.CompositeIndex = append([]string{}, found.Stages...), found.Resumable, found.CompositeIndex
	if indexes := found.Metrics.Indexes; indexes.Known {
		report.Evaluation.FullScan, report.Evaluation.IndexSeek = new(len(indexes.Utilized) == 0), new(len(indexes.Utilized) > 0)
	}
	report.Evaluation.Messages = explanationMessages(found)

	output := result.Of(report)
	output.View = func(canvas result.Canvas) {
		for _, message := range report.Evaluation.Messages {
			canvas.Line(result.Plain.Span(message))
		}
	}
	return output, nil
}

func explanationMessages(found account.Explanation) []string {
	messages := []string{fmt.Sprintf("Visits %d of %s.", found.PartitionsVisited, render.Count(found.Partitions, "physical partition"))}
	if len(found.Stages) > 0 {
		messages = append(messages, "On the client: "+strings.Join(found.Stages, ", then ")+".")
	}
	messages = append(messages, indexMessages(found.Metrics.Indexes)...)
	if found.CompositeIndex != nil {
		messages = append(messages, "Cannot run until indexingPolicy.compositeIndexes has this entry: "+string(found.CompositeIndex))
	}
	if found.Resumable {
		return append(messages, "Can resume from a continuation token.")
	}
	return append(messages, "Cannot resume from a continuation token.")
}

func indexMessages(indexes account.IndexMetrics) []string {
	if !indexes.Known {
		return []string{"The service reported no index metrics."}
	}
	messages := []string{"Uses no index, so it reads every item that it visits."}
	if len(indexes.Utilized) > 0 {
		messages[0] = "Uses these indexes: " + strings.Join(indexes.Utilized, "; ")
	}
	if len(indexes.Potential) > 0 {
		messages = append(messages, "Would gain from these: "+strings.Join(indexes.Potential, "; "))
	}
	return messages
}

func metricsMembers(metrics account.Metrics, charge float64) (members rawjson.Object) {
	members.Set("requestCharge", charge)
	members.Set("queryMetrics", metrics.Totals)
	members.Set("indexMetrics", indexUseOf(metrics.Indexes))
	return members
}

func noticeMetrics(c *shell.Call, metrics account.Metrics) {
	c.Noticef("Metrics over %s, %g RU:", render.Count(metrics.Pages, "page"), c.Charge())
	for _, name := range slices.Sorted(maps.Keys(metrics.Totals)) {
		c.Noticef("  %-34s %.10g", name, metrics.Totals[name])
	}
	for _, message := range indexMessages(metrics.Indexes) {
		c.Noticef("%s", message)
	}
}
