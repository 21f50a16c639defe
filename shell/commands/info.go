package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareInfo) }

// infoWidth is how many containers or partitions info reads at once.
const infoWidth = 4

func declareInfo(*Services) shell.Command {
	return shell.Command{
		Name:    "info",
		Group:   shell.Navigation,
		Summary: "Describe the account, a database or a container, and this session's RU use.",
		Help: "Counts and sizes are the service's own, and can lag a few minutes. In a container, --partitions counts the items in each physical " +
			"partition, and --detailed finds the partition keys with the most items; both run queries, and --detailed reads every item.",
		ToolHint: "In a container, detailed scans every item.",
		Examples: []shell.Example{
			{Line: "info"},
			{Line: "info --partitions --detailed", Note: "Look for skew and hot keys."},
			{Line: "info --database demo --detailed"},
		},
		Options: []shell.Param{
			{Name: "partitions", Aliases: []string{"p"}, Kind: shell.Bool, Help: "Items in each physical partition."},
			{Name: "detailed", Aliases: []string{"d"}, Kind: shell.Bool, Help: "Sizes of children, or the top partition keys."},
		},
		Target:  shell.ContainerLevel,
		Formats: true,
		Run:     runInfo,
	}
}

// infoReport gathers info's result and its readable form side by side.
type infoReport struct {
	shell.Target
	call   *shell.Call
	fields rawjson.Object
	sheet  factSheet
	charts []infoChart
}

type infoChart struct {
	title string
	bars  []result.Bar
}

func runInfo(ctx context.Context, c *shell.Call) (result.Result, error) {
	target, err := c.Target(ctx)
	if err != nil {
		return result.Result{}, err
	}
	report := &infoReport{Target: target, call: c}
	describe := report.describeContainer
	switch {
	case target.Path.Database == "":
		describe = report.describeAccount
	case target.Path.Container == "":
		describe = report.describeDatabase
	}
	if c.Bool("partitions") && target.Path.Container == "" {
		c.Noticef("--partitions applies to a container, and was left out.")
	}
	if err := describe(ctx); err != nil {
		return result.Result{}, err
	}

	totals := c.State().Totals
	report.fields.Set("session", totals)
	spent := fmt.Sprintf("%g RU in %s", totals.RequestCharge, render.Count(totals.ChargedOperations, "command"))
	if target.Connection().Local {
		spent += " (estimated)"
	}
	report.sheet.add("Session", "%s", spent)
	return result.Result{JSON: report.fields.Bytes(), View: report.draw, ViewIsTable: true}, nil
}

func (r *infoReport) draw(canvas result.Canvas) {
	r.sheet.draw(canvas)
	for _, chart := range r.charts {
		if len(chart.bars) > 0 {
			canvas.Line()
			canvas.Line(result.Heading.Span(chart.title))
			canvas.Bars(chart.bars)
		}
	}
}

// optional lets the report go on without a part that is withheld, and says so.
func (r *infoReport) optional(part string, err error) error {
	if !isWithheld(err) {
		return err
	}
	r.call.Noticef("Left out %s: %v", part, err)
	return nil
}

func (r *infoReport) describeAccount(ctx context.Context) error {
	description, err := r.Describe(ctx)
	if err := r.optional("the account's regions", err); err != nil {
		return err
	}
	names, err := r.Databases(ctx)
	if err != nil {
		return err
	}
	r.fields.Set("accountId", description.ID)
	r.fields.Set("uri", r.Connection().Endpoint)
	r.fields.Set("readLocations", append([]string{}, description.ReadRegions...))
	r.fields.Set("writeLocations", append([]string{}, description.WriteRegions...))
	r.fields.Set("databaseCount", len(names))
	r.sheet.add("Account", "%s", description.ID)
	r.sheet.add("Endpoint", "%s", r.Connection().Endpoint)
	r.sheet.add("Reads in", "%s", strings.Join(description.ReadRegions, ", "))
	r.sheet.add("Writes in", "%s", strings.Join(description.WriteRegions, ", "))
	r.sheet.add("Consistency", "%s", description.Consistency)
	r.sheet.add("Databases", "%d", len(names))
	if !r.call.Bool("detailed") {
		return nil
	}

	databases, containerCount := make([]holding, len(names)), 0
	for i, name := range names {
		containers, err := r.holdingsIn(ctx, name)
		if err != nil {
			return err
		}
		databases[i] = sumHoldings(name, containers)
		databases[i].Containers = new(len(containers))
		containerCount += len(containers)
	}
	r.fields.Set("totalContainers", containerCount)
	r.sheet.add("Containers", "%d", containerCount)
	r.addTotal(sumHoldings("", databases))
	r.addHoldings("databases", "Items by database", databases)
	return nil
}

func (r *infoReport) describeDatabase(ctx context.Context) error {
	containers, err := r.holdingsIn(ctx, r.Path.Database)
	if err != nil {
		return err
	}
	r.fields.Set("id", r.Path.Database)
	r.fields.Set("containerCount", len(containers))
	r.sheet.add("Database", "%s", r.Path.Database)
	r.sheet.add("Containers", "%d", len(containers))
	r.addTotal(sumHoldings("", containers))
	if err := r.addThroughput(ctx); err != nil {
		return err
	}
	if r.call.Bool("detailed") {
		r.addHoldings("containers", "Items by container", containers)
	}
	return nil
}

// addThroughput goes on without it after any failure but the end of ctx, because with
// Entra ID it takes another service and another role than all the rest.
func (r *infoReport) addThroughput(ctx context.Context) error {
	throughput, err := r.Throughput(ctx, r.Path)
	switch reason := whyNoThroughput(r.Path, throughput); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		r.call.Noticef("Left out the throughput: %v", err)
	case reason != "":
		r.sheet.add("Throughput", "%s", reason)
	default:
		r.fields.Set("minThroughput", cmp.Or(throughput.Minimum, throughput.RU))
		r.fields.Set("maxThroughput", throughput.RU)
		r.sheet.add("Throughput", "%s", describeThroughput(throughput))
	}
	return nil
}

// holding is how much a database or container holds. Its numbers are nil where they are withheld.
type holding struct {
	ID         string `json:"id"`
	Containers *int   `json:"containerCount,omitempty"`
	Documents  *int64 `json:"documentCount"`
	TotalKB    *int64 `json:"totalSizeKb"`
}

func (r *infoReport) holdingsIn(ctx context.Context, database string) ([]holding, error) {
	containers, err := r.Containers(ctx, database)
	if err != nil {
		return nil, err
	}
	holdings := make([]holding, len(containers))
	readers, ctx := panics.WithContext(ctx)
	readers.SetLimit(infoWidth)
	for i, container := range containers {
		holdings[i].ID = container.Name()
		readers.Go(func() error {
			usage, err := r.Usage(ctx, account.Path{Database: database, Container: container.Name()})
			holdings[i].Documents, holdings[i].TotalKB = known(usage.Documents, err == nil), known(usage.TotalKB, err == nil && !usage.SizesWithheld)
			return r.optional("the size of "+container.Name(), err)
		})
	}
	return holdings, readers.Wait()
}

func known(n int64, is bool) *int64 {
	if !is {
		return nil
	}
	return &n
}

// sumHoldings lacks a number if any part does, since a partial sum would pass for the whole.
func sumHoldings(id string, parts []holding) holding {
	add := func(a, b *int64) *int64 {
		if a == nil || b == nil {
			return nil
		}
		return new(*a + *b)
	}
	sum := holding{ID: id, Documents: new(int64), TotalKB: new(int64)}
	for _, part := range parts {
		sum.Documents, sum.TotalKB = add(sum.Documents, part.Documents), add(sum.TotalKB, part.TotalKB)
	}
	return sum
}

func (r *infoReport) addTotal(total holding) {
	r.fields.Set("documentCount", total.Documents)
	r.fields.Set("totalSizeKb", total.TotalKB)
	if total.Documents != nil {
		r.sheet.add("Items", "%s", render.Count(*total.Documents, ""))
	}
	if total.TotalKB != nil {
		r.sheet.add("Size", "%s", kilobytes(*total.TotalKB))
	}
}

func (r *infoReport) addHoldings(name, title string, holdings []holding) {
	slices.SortFunc(holdings, func(a, b holding) int { return cmp.Compare(a.ID, b.ID) })
	r.fields.Set(name, holdings)
	chart := infoChart{title: title}
	for _, h := range holdings {
		if h.Documents == nil {
			continue
		}
		bar := result.Bar{Label: h.ID, Value: float64(*h.Documents), Note: render.Count(*h.Documents, "item")}
		if h.TotalKB != nil {
			bar.Note += ", " + kilobytes(*h.TotalKB)
		}
		chart.bars = append(chart.bars, bar)
	}
	r.charts = append(r.charts, chart)
}

func kilobytes(kb int64) string {
	size := float64(kb)
	switch {
	case kb >= 1<<30:
		return fmt.Sprintf("%.1f TB", size/(1<<30))
	case kb >= 1<<20:
		return fmt.Sprintf("%.1f GB", size/(1<<20))
	case kb >= 1<<10:
		return fmt.Sprintf("%.1f MB", size/(1<<10))
	}
	return fmt.Sprintf("%d KB", kb)
}
