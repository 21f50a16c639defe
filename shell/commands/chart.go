package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

func init() { register(declareChart) }

const maxChartBins = 1000

func declareChart(*Services) shell.Command {
	return shell.Command{
		Name:    "chart",
		Group:   shell.Utilities,
		Summary: "Draw piped rows as bars or as a histogram.",
		Help: "With two fields, each label gets a bar for the sum of its values. With one, numbers give a histogram and " +
			"anything else is counted. With none, chart takes the first row's first text and its first number.",
		Examples: []shell.Example{
			{Line: `query "SELECT c.status, COUNT(1) AS orders FROM c GROUP BY c.status" | chart`},
			{Line: `query "SELECT c.total FROM c" | chart total --bins 8`, Note: "A histogram."},
			{Line: `ls --max 0 | chart status total`, Note: "The sum of total for each status."},
		},
		Args: []shell.Param{
			{Name: "field", Help: "What to count, or to label the bars with."},
			{Name: "value", Help: "The number to add up."},
		},
		Options: []shell.Param{
			{Name: "bins", Kind: shell.Int, Default: "10", Help: "About how many bars a histogram has."},
			{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Default: "40", Help: "Most labels to show, the largest; 0 for all."},
		},
		Formats:      true,
		TerminalOnly: onlyInPipes,
		Run:          runChart,
	}
}

type chartBar struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
}

func runChart(_ context.Context, c *shell.Call) (result.Result, error) {
	if bins := c.Int("bins"); bins < 1 || bins > maxChartBins {
		return result.Result{}, shell.Usagef("--bins must be from 1 to %d", maxChartBins)
	}
	input, err := pipedJSON(c)
	if err != nil {
		return result.Result{}, err
	}
	rows := render.RowsOf(input)
	field, amount := c.Text("field"), c.Text("value")
	if field == "" && len(rows) > 0 {
		field, amount = chartFields(rows[0])
	}
	if err := cmp.Or(requireField(rows, field), requireField(rows, cmp.Or(amount, field))); err != nil {
		return result.Result{}, err
	}

	var bars []chartBar
	var notes []string
	numbers, missing := numbersAt(rows, cmp.Or(amount, field))
	isHistogram := amount == "" && len(numbers) > 0 && len(numbers)+missing == len(rows)
	switch {
	case isHistogram:
		bars = histogram(numbers, c.Int("bins"))
	case amount != "" && len(numbers) == 0 && len(rows) > 0:
		return result.Result{}, shell.Usagef("%s is not a number in any row; name a field that is", amount)
	default:
		bars = totalsByLabel(rows, field, amount)
	}
	if skipped := len(rows) - len(numbers); skipped > 0 && (isHistogram || amount != "") {
		notes = append(notes, fmt.Sprintf("Left out: %s with no number in %s.", render.Count(skipped, "row"), cmp.Or(amount, field)))
	}
	if slices.ContainsFunc(bars, func(bar chartBar) bool { return math.IsInf(bar.Value, 0) || math.IsNaN(bar.Value) }) {
		return result.Result{}, errors.New("the sums are too large to draw; scale the values down")
	}
	if most := c.Int("max"); !isHistogram && most > 0 && len(bars) > most {
		notes = append(notes, fmt.Sprintf("The largest %d of %d; --max 0 shows all.", most, len(bars)))
		bars = largestFirst(bars)[:most]
	}
	return drawnList("chart", bars, func(canvas result.Canvas, bars []chartBar) { drawChart(canvas, bars, notes) })
}

// chartFields picks a row's first text and its first number, or whichever of them it has.
func chartFields(row json.RawMessage) (field, amount string) {
	for name, member := range rawjson.Members(row) {
		switch kind := rawjson.KindOf(member); {
		case strings.HasPrefix(name, "_") || kind >= rawjson.Array:
		case kind == rawjson.Number && amount != "" && field == "":
			field, amount = amount, name // As in a year and a count.
		case kind == rawjson.Number:
			amount = cmp.Or(amount, name)
		default:
			field = cmp.Or(field, name)
		}
	}
	if field == "" {
		return cmp.Or(amount, "value"), ""
	}
	return field, amount
}

// numbersAt returns a field's finite numbers, and how many rows have null or nothing there.
func numbersAt(rows []json.RawMessage, field string) (numbers []float64, missing int) {
	for _, row := range rows {
		if v := value.OfJSON(fieldOf(row, field)); v.IsNumber() && !math.IsInf(v.Float(), 0) {
			numbers = append(numbers, v.Float())
		} else if v.Kind() == value.Null {
			missing++
		}
	}
	return numbers, missing
}

// totalsByLabel adds up amount for each label, in the rows' order. With no amount it counts, and sorts by that.
func totalsByLabel(rows []json.RawMessage, field, amount string) (bars []chartBar) {
	index := map[string]int{}
	for _, row := range rows {
		addend := value.OfInt(1)
		if amount != "" {
			addend = value.OfJSON(fieldOf(row, amount))
		}
		if !addend.IsNumber() {
			continue
		}
		label := "(none)"
		if found := fieldOf(row, field); found != nil {
			label = rawjson.Text(found)
		}
		if _, known := index[label]; !known {
			index[label], bars = len(bars), append(bars, chartBar{Label: label})
		}
		bars[index[label]].Value += addend.Float()
	}
	if amount == "" {
		return largestFirst(bars)
	}
	return bars
}

func largestFirst(bars []chartBar) []chartBar {
	slices.SortStableFunc(bars, func(a, b chartBar) int { return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)) })
	return bars
}

// histogram counts numbers between round edges. A bin holds its lower edge, and not its upper.
func histogram(numbers []float64, bins int) []chartBar {
	least, most := slices.Min(numbers), slices.Max(numbers)
	width := roundWidth(most/float64(bins) - least/float64(bins))
	if !slices.ContainsFunc(numbers, func(n float64) bool { return n != math.Trunc(n) }) {
		width = max(width, 1)
	}
	// Rounding first keeps 0.3 out of the bin below, though 0.3/0.1 is just under 3.
	binOf := func(n float64) float64 { return math.Floor(math.Round(n/width*1e6) / 1e6) }
	first := binOf(least)
	count := binOf(most) - first + 1
	if least == most || math.IsNaN(count) || count > 3*maxChartBins {
		return []chartBar{{chartNumber(least) + " to " + chartNumber(most), float64(len(numbers))}}
	}
	bars := make([]chartBar, int(count))
	for i := range bars {
		bars[i].Label = chartNumber((first+float64(i))*width) + " to <" + chartNumber((first+float64(i+1))*width)
	}
	for _, n := range numbers {
		bars[int(binOf(n)-first)].Value++
	}
	return bars
}

// roundWidth returns the nearest of 1, 2 and 5 times a power of ten.
func roundWidth(width float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(width)))
	switch {
	case width < 1.5*unit:
		return unit
	case width < 3.5*unit:
		return 2 * unit
	case width < 7.5*unit:
		return 5 * unit
	}
	return 10 * unit
}

// chartNumber leaves out the noise that sums of floats gather in their last digits.
func chartNumber(n float64) string { return strconv.FormatFloat(n, 'g', 13, 64) }

func drawChart(canvas result.Canvas, bars []chartBar, notes []string) {
	drawn := make([]result.Bar, len(bars))
	for i, bar := range bars {
		drawn[i] = result.Bar{Label: bar.Label, Value: bar.Value, Note: chartNumber(bar.Value)}
	}
	canvas.Bars(drawn)
	if len(bars) == 0 {
		canvas.Line(result.Muted.Span("No rows to draw."))
	}
	for _, note := range notes {
		canvas.Line(result.Muted.Span(note))
	}
}
