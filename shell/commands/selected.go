package commands

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// sampleSize is how many items or operations a dry run shows.
const sampleSize = 5

// The bounds on the reading that sizes up a selection for the user's approval.
const (
	mostItemsCounted = 1000
	mostCountingRU   = 200
	mostCountingTime = 5 * time.Second
)

// asOfNow follows a count in a confirmation, since the selection is made again after the approval.
const asOfNow = " Items that come to match before you approve are included."

// countSelected says how many items a selection has, as far as a bounded read can tell.
func countSelected(ctx context.Context, target shell.Target, selection transfer.Selection) (string, error) {
	bounded, cancel := context.WithTimeout(ctx, mostCountingTime)
	defer cancel()
	budget, bounded := transfer.NewBudget(bounded, 0, mostCountingRU)
	selection.Want, selection.Whole = mostItemsCounted+1, false
	count := 0
	for _, err := range selection.Matches(bounded, target, target.Path, budget) {
		switch {
		case errors.Is(err, account.ErrBudget) || err != nil && bounded.Err() != nil && ctx.Err() == nil:
			return fmt.Sprintf("every matching item (%d found before counting stopped)", count), nil
		case err != nil:
			return "", err
		case count == mostItemsCounted:
			return "more than " + render.Count(count, "item"), nil
		}
		count++
	}
	return render.Count(count, "item"), nil
}

// selected is the operations on some selected items. They are all read before any is
// written, so that the count can be confirmed and no write can move an item into the selection again.
type selected struct {
	spool   *transfer.Spool
	count   int64
	limited bool // more items match
}

// plannedOperation is a line of a plan, as bulk run reads it.
type plannedOperation struct {
	Op string `json:"op"`
	transfer.Match
	Operations json.RawMessage `json:"operations,omitempty"`
	Where      string          `json:"where,omitempty"`
}

// selectItems plans op for each match, up to most unless that is 0, and writes whole items to backup unless that is nil.
func (m *move) selectItems(matches iter.Seq2[transfer.Match, error], op plannedOperation, most int64, backup io.Writer) (s selected, _ error) {
	defer m.pause()
	s.spool = m.spool()
	plan := bufio.NewWriterSize(s.spool, 64<<10)
	encoder := json.NewEncoder(plan)
	encoder.SetEscapeHTML(false)
	for match, err := range matches {
		if s.limited = err == nil && most > 0 && s.count == most; s.limited {
			break
		}
		if op.Match = match; err == nil {
			err = encoder.Encode(op)
		}
		if err == nil && backup != nil {
			_, err = fmt.Fprintf(backup, "%s\n", match.Item)
		}
		if err != nil {
			return s, fmt.Errorf("nothing was changed: %w", err)
		}
		s.count++
		m.progress("selected", s.count, 0)
	}
	return s, plan.Flush()
}

// sampled is an item or an operation that a dry run shows.
type sampled struct {
	Op  string      `json:"op"`
	ID  string      `json:"id"`
	Key account.Key `json:"partitionKey"`
}

func sampleOf(input *transfer.Input, plan transfer.Planner) (sample []sampled) {
	for task, err := range input.Tasks(plan) {
		if err != nil || len(sample) == sampleSize {
			break
		}
		if task.Err == nil {
			sample = append(sample, sampled{verbName(task.Op.Verb), task.Op.ID, task.Op.Key})
		}
	}
	return sample
}

// previewView draws what a dry run would do, and the first of total operations.
func previewView(headline string, sample []sampled, total int64) func(result.Canvas) {
	return func(canvas result.Canvas) {
		canvas.Line(result.Plain.Span(headline))
		var rows [][]result.Span
		for _, s := range sample {
			rows = append(rows, []result.Span{result.Plain.Span(s.Op), result.Plain.Span(s.ID), result.Plain.Span(rawjson.Text([]byte(s.Key.String())))})
		}
		if len(rows) > 0 {
			canvas.Table([]string{"op", "id", "partition key"}, rows)
		}
		if more := total - int64(len(rows)); more > 0 {
			canvas.Line(result.Muted.Span("and " + render.Count(more, "") + " more"))
		}
	}
}
