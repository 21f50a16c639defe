package commands

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// advise adds the next step to the error of a run that left work undone.
func (m *move) advise(summary transfer.Summary, err error) error {
	problems, onlyProblems := errors.AsType[*transfer.ProblemsError](err)
	_, hasMode := m.call.Command.Param(writeModeOption.Name)
	_, canGoOn := m.call.Command.Param(keepGoingOption.Name)
	switch {
	case err == nil:
		return nil
	case !onlyProblems && m.Journal != nil:
		return fmt.Errorf("%w; the journal %s resumes from here", err, m.call.Text(journalOption.Name))
	case onlyProblems && hasMode && problems.Problems[0].Status == http.StatusConflict && writeVerb(m.call) == account.Create:
		return fmt.Errorf("%w; --mode upsert replaces items that exist, and --continue-on-error passes over them", err)
	case onlyProblems && canGoOn && (summary.NotAttempted() > 0 || summary.Unread):
		return fmt.Errorf("%w; --continue-on-error goes on past such records", err)
	}
	return err
}

// leftovers is the part of a result that accounts for the records that this run did not write.
type leftovers struct {
	Skipped      int64              `json:"skipped,omitempty"`
	Uncertain    int64              `json:"uncertain,omitempty"`
	NotAttempted int64              `json:"notAttempted,omitempty"`
	Incomplete   bool               `json:"resultIncomplete,omitempty"`
	Errors       []transfer.Problem `json:"errors,omitempty"`
}

func leftoversOf(s transfer.Summary) leftovers {
	return leftovers{s.Resumed + s.Unmatched, s.Uncertain, s.NotAttempted(), s.Unread, s.Problems}
}

// view draws a headline, what became of the other records, and the first problems.
func (m *move) view(s transfer.Summary, format string, args ...any) func(result.Canvas) {
	return func(canvas result.Canvas) {
		canvas.Line(result.Plain.Span(fmt.Sprintf(format, args...)))
		var rest []string
		for _, part := range []struct {
			count int64
			what  string
		}{
			{s.Resumed, "done in an earlier run"}, {s.Unmatched, "gone or no longer matching, and left alone"},
			{s.Failed, "failed"}, {s.Uncertain, "uncertain"}, {s.NotAttempted(), "not attempted"},
		} {
			if part.count > 0 {
				rest = append(rest, render.Count(part.count, "")+" "+part.what)
			}
		}
		if len(rest) > 0 {
			canvas.Line(result.Warning.Span(fmt.Sprintf("Of %s: %s.", render.Count(s.Records, "record"), strings.Join(rest, ", "))))
		}
		if s.Unread {
			canvas.Line(result.Warning.Span("The rest of the source was not read, and is in none of these counts."))
		}
		m.drawProblems(canvas, s)
	}
}

func (m *move) drawProblems(canvas result.Canvas, s transfer.Summary) {
	for _, problem := range s.Problems {
		canvas.Line(result.Bad.Span("  " + problem.String()))
	}
	switch more := s.Failed + s.Uncertain - int64(len(s.Problems)); {
	case len(s.Problems) > 0 && m.Rejects != nil:
		canvas.Line(result.Muted.Span("  " + m.call.Text(rejectsOption.Name) + " has each with its record."))
	case more > 0:
		canvas.Line(result.Muted.Span("  and " + render.Count(more, "") + " more, which --rejects FILE would list."))
	}
}

// warnOfCensus tells of the writes that the counts show as plain successes.
func warnOfCensus(c *shell.Call, census *transfer.Census, keyPaths []string) {
	warnKeyless(c, census.Keyless, keyPaths)
	if repeats := census.Repeats(); repeats > 0 {
		c.Warnf("%s had the id and partition key of an earlier one, and only the last of each is kept; if they are different items, give them different ids",
			render.Count(repeats, "record"))
	}
}

// warnKeyless tells of items that lack the partition key, which is more often a slip than a plan.
func warnKeyless(c *shell.Call, count int64, keyPaths []string) {
	if count > 0 {
		c.Warnf("%s without the partition key %s; address such an item with the key {}", render.Count(count, "item"), strings.Join(keyPaths, ","))
	}
}

// warnPartialView tells a caller who is taking items out of a container that it cannot see all that is there.
func warnPartialView(c *shell.Call, target shell.Target) {
	if target.Rights(target.Path).Partial {
		c.Warnf("this holds only the items and properties of %s that this caller may see", target.Path)
	}
}
