package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/internal/transfer/journal"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/shell"
)

// Options of the commands that move data in bulk.
var (
	budgetOptions = []shell.Param{
		{Name: "ru-per-second", Kind: shell.Number, Help: "Spend no faster than this."},
		{Name: "max-ru", Kind: shell.Number, Help: "Stop at this many RU."},
	}
	keepGoingOption = shell.Param{Name: "continue-on-error", Aliases: []string{"continue"}, Kind: shell.Bool, Help: "Go on past a record that fails."}
	rejectsOption   = fileOption("rejects", "File for failed records. Implies continue-on-error.")
	journalOption   = fileOption("journal", "File from which the same command resumes.")
	writerOptions   = append([]shell.Param{
		keepGoingOption, rejectsOption, journalOption,
		{Name: "concurrency", Aliases: []string{"max-parallelism"}, Kind: shell.Int, Default: "16", Help: "Most requests at once."},
	}, budgetOptions...)
	writeModeOption = shell.Param{Name: "mode", Default: "insert", Help: "For items that exist: fail, or replace.", Choices: []shell.Choice{
		{Name: "insert"},
		{Name: "upsert", Effect: shell.Destroys},
	}}
)

func fileOption(name, help string) shell.Param {
	return shell.Param{Name: name, Help: help, Complete: shell.FileName, Needs: shell.GrantFiles}
}

func writeVerb(c *shell.Call) account.Verb {
	if c.Text(writeModeOption.Name) == "upsert" {
		return account.Upsert
	}
	return account.Create
}

// move is one bulk command at work: its budget, its rejects and journal, and its progress.
type move struct {
	transfer.Options
	call    *shell.Call
	rejects *rejectsFile // nil without --rejects

	closers  []func() error
	reported time.Time
}

// startMove reads the options that bulk commands share. Use the context that it returns, and defer end.
func startMove(ctx context.Context, c *shell.Call) (*move, context.Context, error) {
	for _, option := range budgetOptions {
		if c.Has(option.Name) && c.Number(option.Name) <= 0 {
			return nil, ctx, shell.Usagef("%s must be above 0; leave it out for no limit", option.Label())
		}
	}
	m := &move{call: c}
	if m.Concurrency = c.Int("concurrency"); c.Has("concurrency") && (m.Concurrency < 1 || m.Concurrency > transfer.MaxConcurrency) {
		return nil, ctx, shell.Usagef("--concurrency must be from 1 to %d", transfer.MaxConcurrency)
	}
	m.KeepGoing = c.Bool(keepGoingOption.Name) || c.Has(rejectsOption.Name) && !c.Has(keepGoingOption.Name)
	m.RetryUncertain, m.SoleWriter = c.Bool("retry-uncertain"), c.Bool("sole-writer")
	m.Budget, ctx = transfer.NewBudget(ctx, c.Number("ru-per-second"), c.Number("max-ru"))
	return m, ctx, checkDistinctFiles(c)
}

// end closes the move's files. Defer it with the command's error.
func (m *move) end(err *error) {
	m.pause()
	for _, closer := range m.closers {
		*err = cmp.Or(*err, closer())
	}
}

// progress reports, not too often, that so many items of a total are done. A total of 0 is unknown.
func (m *move) progress(verb string, done, total int64) {
	if m.reported.IsZero() {
		m.reported = time.Now()
	} else if time.Since(m.reported) >= transfer.ProgressInterval*3/4 {
		m.reported = time.Now()
		progress := shell.Progress{Verb: verb, Items: done, RU: m.call.Charge()}
		if total > 0 {
			progress.Fraction = min(float64(done)/float64(total), 1)
		}
		m.call.Progress(progress)
	}
}

// pause ends the display of progress, before a question or a phase whose rate is another.
func (m *move) pause() {
	if !m.reported.IsZero() {
		m.reported = time.Time{}
		m.call.Progress(shell.Progress{Done: true})
	}
}

// openJournal begins or resumes --journal, if it was given. The plan is whatever decides what is written.
func (m *move) openJournal(target shell.Target, instance string, count int64, plan ...string) (err error) {
	if !m.call.Has(journalOption.Name) {
		return nil
	}
	digest := sha256.Sum256(rawjson.From(plan))
	m.Journal, err = journal.Open(m.call.Files(), m.call.Text(journalOption.Name), journal.Header{
		Endpoint: target.Connection().Endpoint, Target: target.Path.String(), Instance: instance, Plan: hex.EncodeToString(digest[:]), Records: count,
	})
	m.closers = append(m.closers, m.Journal.Close)
	return err
}

// journalInput is openJournal for the records of an input.
func (m *move) journalInput(ctx context.Context, target shell.Target, input *transfer.Input, count int64, options ...string) error {
	if !m.call.Has(journalOption.Name) {
		return nil
	}
	definition, err := target.Container(ctx, target.Path)
	if err != nil {
		return err
	}
	digest, err := input.Digest(ctx)
	if err != nil {
		return err
	}
	return m.openJournal(target, instanceOf(definition), count, append(options, digest)...)
}

func instanceOf(definition account.Container) string {
	return rawjson.Text(rawjson.Get(definition, "_rid"))
}

// check reads an input through without writing. It fails where the writing should not begin.
func (m *move) check(ctx context.Context, input *transfer.Input, plan transfer.Planner) (transfer.Summary, error) {
	defer m.pause()
	options := transfer.Options{Progress: func(s transfer.Summary) { m.progress("checked", s.Records, 0) }}
	strict := !m.KeepGoing || m.call.Bool(dryRunOption.Name)
	if strict {
		options.Rejects = m.Rejects
	}
	summary, err := transfer.Check(ctx, input.Tasks(plan), options)
	if err == nil && strict {
		err = shell.Usage(summary.Err())
	}
	if err != nil {
		err = fmt.Errorf("nothing was written: %w", asUsage(err))
	}
	return summary, err
}

// write runs an input's records, of which there are total, or 0 if that is not known.
func (m *move) write(ctx context.Context, target shell.Target, input *transfer.Input, plan transfer.Planner, verb string, total int64) (transfer.Summary, error) {
	defer m.pause()
	if err := m.rejects.begin(); err != nil {
		return transfer.Summary{Records: total}, err
	}
	options := m.Options
	options.Unblock = input.Unblock
	options.Progress = func(s transfer.Summary) { m.progress(verb, s.Finished()-s.Resumed, total-s.Resumed) }
	summary, err := transfer.Write(ctx, target, target.Path, input.Tasks(plan), options)
	summary.Records, summary.Unread = max(summary.Records, total), summary.Unread && !input.Repeatable()
	return summary, m.advise(summary, asUsage(err))
}

// asUsage gives a fault in a file the exit code of a mistake in the input.
func asUsage(err error) error {
	if _, inFile := errors.AsType[*records.Error](err); inFile && !errors.Is(err, context.Canceled) {
		return shell.Usage(err)
	}
	return err
}
