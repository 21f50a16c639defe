package commands

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// verbTally counts operations by what they do.
type verbTally map[account.Verb]int64

func (t verbTally) String() string {
	var total int64
	var parts []string
	for _, verb := range []account.Verb{account.Delete, account.Replace, account.Upsert, account.Patch, account.Create} {
		if total += t[verb]; t[verb] > 0 {
			parts = append(parts, render.Count(t[verb], "")+" "+verbName(verb))
		}
	}
	if total == 0 {
		return "no operations"
	}
	return render.Count(total, "operation") + " (" + strings.Join(parts, ", ") + ")"
}

type bulkReport struct {
	Type             string             `json:"type"`
	Success          bool               `json:"success"`
	OperationCount   int64              `json:"operationCount"`
	Attempted        int64              `json:"attempted"`
	Succeeded        int64              `json:"succeeded"`
	Failed           int64              `json:"failed"`
	Skipped          int64              `json:"skipped"`
	Uncertain        int64              `json:"uncertain"`
	RequestCharge    float64            `json:"requestCharge"`
	DryRun           bool               `json:"dryRun"`
	ResultIncomplete bool               `json:"resultIncomplete"`
	BudgetExceeded   bool               `json:"budgetExceeded"`
	SelectionLimited bool               `json:"selectionLimited"`
	Errors           []transfer.Problem `json:"errors"`
	Sample           []sampled          `json:"sample,omitempty"`
}

func (b *bulkRun) report(s transfer.Summary, err error) result.Result {
	c := b.call
	if b.input == nil && !errors.Is(err, account.ErrBudget) {
		return result.Result{}
	}
	report := bulkReport{
		Type: "bulk", OperationCount: s.Records, Attempted: s.Succeeded + s.Failed + s.Uncertain,
		Succeeded: s.Succeeded, Failed: s.Failed, Skipped: s.Resumed + s.Unmatched, Uncertain: s.Uncertain,
		RequestCharge: c.Charge(), DryRun: c.Bool(dryRunOption.Name), BudgetExceeded: errors.Is(err, account.ErrBudget),
		SelectionLimited: b.limited, Errors: append([]transfer.Problem{}, s.Problems...),
	}
	report.ResultIncomplete = report.BudgetExceeded || !report.DryRun && s.NotAttempted() > 0
	report.Success = err == nil && !report.ResultIncomplete
	view := b.view(s, "Ran %s in %s.", render.Count(s.Succeeded, "operation"), b.target.Path)
	if report.DryRun && err == nil {
		report.Sample = sampleOf(b.input, b.operations.Task)
		view = previewView(fmt.Sprintf("This would run %s in %s.", b.tally, b.target.Path), report.Sample, s.Records)
	}
	if b.limited {
		c.Noticef("More items match than --max-items %d.", c.Int("max-items"))
	}
	return result.Result{JSON: rawjson.From(report), View: view}
}
