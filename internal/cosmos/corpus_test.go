package cosmos_test

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos/pipeline"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/testenv/corpus"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func queryOf(c *corpus.Case) account.Query {
	query := account.Query{Text: c.Query}
	for _, parameter := range c.Parameters {
		query.Parameters = append(query.Parameters, account.Parameter(parameter))
	}
	return query
}

func keysOf(c *corpus.Case) wire.KeyDefinition {
	keys := wire.KeyDefinition{Paths: []string{cmp.Or(value.Parse(c.PartitionKey).Text(), "/id")}, Kind: wire.KindHash, Version: 2}
	if json.Unmarshal(c.PartitionKey, &keys.Paths) == nil && len(keys.Paths) > 1 {
		keys.Kind = wire.KindMultiHash
	}
	if keys.Paths == nil {
		keys.Paths = []string{"/id"}
	}
	return keys
}

func settingsOf(c *corpus.Case) string {
	settings := rawjson.ParseObject(c.Container)
	settings.Set("partitionKey", keysOf(c))
	return string(settings.Bytes())
}

func valuesOf(rows []string) []value.Value {
	values := make([]value.Value, len(rows))
	for i, row := range rows {
		values[i] = value.Parse([]byte(row))
	}
	return values
}

func (r *rig) tryRows(t *testing.T, path account.Path, query account.Query) (rows []string, _ error) {
	for row, err := range account.Rows(t.Context(), r, path, query) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, string(row))
	}
	return rows, nil
}

func TestResultsCorpus(t *testing.T) {
	t.Run("one partition", func(t *testing.T) { runResults(t, newRigOf(t, local.Options{Partitions: 1})) })
	t.Run("four partitions", func(t *testing.T) { runResults(t, newRig(t), "Across partitions") })
}

func runResults(t *testing.T, r *rig, sections ...string) {
	loaded := map[string]account.Path{}
	corpus.Run(t, "results.jsonl", func(c *corpus.Case) error {
		fixture := settingsOf(c) + c.DocumentsFile
		if c.DocumentsFile == "" {
			fixture += string(rawjson.Join(c.Documents))
		}
		if _, ok := loaded[fixture]; !ok {
			items := make([]string, len(c.Documents))
			for i, document := range c.Documents {
				items[i] = string(document)
			}
			loaded[fixture] = r.container(t, settingsOf(c), items...)
		}
		rows, err := r.tryRows(t, loaded[fixture], queryOf(c))
		if err != nil {
			return err
		}
		return c.Check(valuesOf(rows))
	}, sections...)
}

// recordedPlan returns a case's plan as the gateway would send it, with the keys of its ranges hashed.
func recordedPlan(c *corpus.Case) string {
	var ranges []map[string]any
	for recorded := range value.Parse(c.Expected).Get("queryRanges").Elements() {
		span := map[string]any{"min": wire.MinEPK, "max": wire.MaxEPK}
		if low := recorded.Get("min"); value.Equal(low, recorded.Get("max")) {
			epk := keysOf(c).EPK(slices.Collect(rawjson.Elements(low.JSON())))
			span = map[string]any{"min": epk, "max": epk, "isMaxInclusive": true}
		}
		ranges = append(ranges, span)
	}
	plan := rawjson.ParseObject(c.Expected)
	plan.Set("queryRanges", ranges)
	return string(plan.Bytes())
}

// itemsFor makes up items with the properties that a query mentions and, among their values, its literals.
func itemsFor(c *corpus.Case) []string {
	random := rand.New(rand.NewPCG(1, 2))
	pool := []string{"1", "2", "3", "5", "5"}
	for _, literal := range regexp.MustCompile(`'\w*'|"\w*"|\b\d{1,3}\b`).FindAllString(c.Query, -1) {
		pool = append(pool, strings.ReplaceAll(literal, "'", `"`))
	}
	names := regexp.MustCompile(`\. ?([a-zA-Z]\w*)`).FindAllStringSubmatch(c.Query, -1)
	items := make([]string, 24)
	for i := range items {
		var item rawjson.Object
		for _, name := range names {
			item.Set(name[1], json.RawMessage(pool[random.IntN(len(pool))]))
		}
		item.Set("id", strconv.Itoa(i))
		item.Set("text", strings.Repeat("swim ", i+1)+strings.Repeat("run ", 24-i))
		for embedding := range value.Parse(c.Container).Path("vectorEmbeddingPolicy", "vectorEmbeddings").Elements() {
			vector := make([]float64, int(embedding.Get("dimensions").Float()))
			for d := range vector {
				vector[d] = random.Float64()
			}
			item.Set(embedding.Get("path").Text()[1:], vector)
		}
		items[i] = string(item.Bytes())
	}
	return items
}

// Here the plans are Azure's own, so that our gateway and our client cannot share a misunderstanding.
func TestThePipelineFollowsRecordedPlans(t *testing.T) {
	r := newRig(t)
	ran, withRows := 0, 0
	irreproducible := regexp.MustCompile(`(?i)udf\.|GetCurrent|RAND\(`)
	for _, c := range corpus.Cases(t, "plans.jsonl") {
		switch {
		case rawjson.Get(c.Expected, "error") != nil,
			// Range partitioning and containers without a key are gone from the service.
			c.PartitionKind == "Range", rawjson.KindOf(c.PartitionKey) <= rawjson.Null,
			// These have no one right answer.
			irreproducible.MatchString(c.Query),
			// The service's own row limit overflows here, and loses rows.
			c.Name == "plan/OffsetLimit/27-limit-value-at-upper-range-client-hybrid-search":
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			r.faults.Choose(func(request *http.Request) faults.Fault {
				if request.Header.Get(wire.HeaderPlanRequest) == "" {
					return nil
				}
				return func(*http.Request, http.RoundTripper) (*http.Response, error) {
					return respond(http.StatusOK, recordedPlan(c))
				}
			})
			path, query := r.container(t, settingsOf(c), itemsFor(c)...), queryOf(c)
			defer func() { must(t, r.DeleteContainer(t.Context(), path)) }()
			explanation, err := r.Explain(t.Context(), path, query)
			if must(t, err); explanation.CompositeIndex != nil {
				r.addCompositeIndex(t, path, explanation.CompositeIndex)
			}
			var got []string
			for query.Want = 5; ; {
				size := map[bool]int{true: 5, false: 1000}[explanation.Resumable]
				var rows []string
				rows, query.Continuation = r.page(t, path, query, size)
				if got = append(got, rows...); query.Continuation == "" {
					break
				}
			}

			r.faults.Choose(nil)
			want := evaluate(t, query, []byte(settingsOf(c)), r.rows(t, path, account.Query{Text: "SELECT * FROM c AS c"}))
			ran, withRows = ran+1, withRows+min(len(want), 1)
			text := strings.ToUpper(c.Query)
			c.Ordered, c.UnorderedArrays = strings.Contains(text, "ORDER BY"), true
			if !c.Ordered && (strings.Contains(text, "TOP") || strings.Contains(text, "LIMIT")) {
				equal(t, len(got), len(want)) // Any rows will do.
				return
			}
			c.Expected = []byte("[" + strings.Join(want, ",") + "]")
			must(t, c.Check(valuesOf(got)))
		})
	}
	t.Logf("%d plans, %d of them with rows", ran, withRows)
}

func TestAPlanIsSkippedOnlyWhereAzuresAddsNothing(t *testing.T) {
	r, skipped := newRig(t), 0
	for _, c := range corpus.Cases(t, "plans.jsonl") {
		if c.PartitionKind == "Range" || rawjson.KindOf(c.PartitionKey) <= rawjson.Null {
			continue
		}
		path, requests := r.container(t, settingsOf(c)), r.record()
		_, err := r.tryRows(t, path, queryOf(c))
		if must(t, r.DeleteContainer(t.Context(), path)); slices.ContainsFunc(*requests, asksForPlan) {
			continue
		}
		skipped++
		t.Run(c.Name, func(t *testing.T) {
			if rawjson.Get(c.Expected, "error") != nil {
				fails(t, err, "")
				return
			}
			plan, err := pipeline.ParsePlan([]byte(recordedPlan(c)))
			must(t, err)
			equal(t, plan.Ranges, pipeline.ScanPlan(-1).Ranges)
			equal(t, slices.DeleteFunc(plan.Stages(), func(stage string) bool { return strings.HasPrefix(stage, "limit") }), []string{"scan"})
		})
	}
	if skipped == 0 {
		t.Error("no plan was skipped")
	}
}
