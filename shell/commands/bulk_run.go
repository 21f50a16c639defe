package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// bulkRun is one bulk command at work.
type bulkRun struct {
	*move
	target     shell.Target
	operations transfer.Operations

	// These are set once the operations have been read or selected.
	input   *transfer.Input
	checked transfer.Summary
	tally   verbTally
	limited bool
	backup  *newFile
}

func startBulk(ctx context.Context, c *shell.Call) (b *bulkRun, _ context.Context, err error) {
	b = &bulkRun{tally: verbTally{}}
	if b.move, ctx, err = startMove(ctx, c); err != nil {
		return nil, ctx, err
	}
	if err := b.checkOptions(); err != nil {
		return nil, ctx, err
	}
	if b.operations.Key, err = c.Key(partitionKeyOption.Name); err != nil {
		return nil, ctx, err
	}
	if subcommand := c.Text("subcommand"); subcommand != "add" && subcommand != "execute" {
		b.target, err = c.Container(ctx)
	} else if queue := c.Bulk(); queue == nil {
		err = errNoQueue
	} else if b.target, err = queueTarget(c, queue); b.operations.Key == nil {
		b.operations.Key = queue.Key
	}
	if err != nil {
		return nil, ctx, err
	}
	layout, err := b.target.Layout(ctx, b.target.Path)
	b.operations.KeyPaths = layout.KeyPaths
	return b, ctx, err
}

func (b *bulkRun) selects() bool {
	subcommand := b.call.Text("subcommand")
	return subcommand == "patch" || subcommand == "delete"
}

func (b *bulkRun) checkOptions() error {
	switch c := b.call; {
	case b.RetryUncertain && !c.Has(journalOption.Name):
		return shell.Usagef("--retry-uncertain needs the --journal that lists them")
	case !b.selects() && c.Bool("etag"):
		return shell.Usagef(`--etag goes with --where; here, give each operation its "ifMatch"`)
	case c.Text("subcommand") == "execute":
		return takesNo(c, "data", "where", "operations", "max-items", "save", partitionKeyOption.Name)
	case !b.selects():
		return takesNo(c, "where", "operations", "max-items", "save")
	case strings.TrimSpace(c.Text("where")) == "":
		return shell.Usagef(`bulk %s needs --where, with a predicate such as "c.total < 20", or true for every item`, c.Text("subcommand"))
	case c.Has("max-items") && c.Int("max-items") < 1:
		return shell.Usagef("--max-items must be above 0; leave it out for every item that matches")
	case c.Has(journalOption.Name) && !c.Has("save"):
		return shell.Usagef("with --where, --journal needs --save, since a second search could find other items; add --save PLAN")
	case !c.Input.IsZero():
		return shell.Usagef("bulk %s selects with --where and takes nothing from a pipe; to delete piped items, use rm", c.Text("subcommand"))
	case c.Text("subcommand") == "delete":
		return takesNo(c, "data", "operations")
	case !c.Has("operations"):
		return shell.Usagef(`bulk patch needs --operations, such as [{"op":"set","path":"/a","value":1}]`)
	default:
		return takesNo(c, "data")
	}
}

// selection returns the items that --where means, and what to do to each.
func (b *bulkRun) selection() (selection transfer.Selection, op plannedOperation, err error) {
	c := b.call
	selection.Predicate, selection.Key, op.Op = c.Text("where"), b.operations.Key, c.Text("subcommand")
	if c.Has("max-items") {
		selection.Want = c.Int("max-items") + 1
	}
	// A backup holds the version that was selected, so no other may be changed.
	if !c.Bool("etag") && !c.Has("backup") {
		op.Where = selection.Predicate
	}
	if op.Op != "patch" {
		return selection, op, nil
	}
	if op.Operations, err = c.JSON("operations"); err != nil {
		return selection, op, err
	}
	if rawjson.KindOf(op.Operations) == rawjson.Obj {
		op.Operations = rawjson.Join([]json.RawMessage{op.Operations})
	}
	_, err = account.ParsePatches(op.Operations)
	return selection, op, shell.Usage(err)
}

func (b *bulkRun) selectOperations(ctx context.Context) (err error) {
	c := b.call
	selection, op, err := b.selection()
	if err != nil {
		return err
	}
	var saved *newFile
	if c.Has("save") {
		if saved, err = b.create(ctx, c.Text("save"), "name a new file, or resume that plan with 'bulk run' and its --journal"); err != nil {
			return err
		}
	}
	var backup io.Writer
	if b.backup != nil {
		backup, selection.Whole = b.backup, true
	}
	found, err := b.selectItems(selection.Matches(ctx, b.target, b.target.Path, b.Budget), op, int64(c.Int("max-items")), backup)
	if err != nil {
		return err
	}
	b.input, b.checked.Records, b.limited = b.adopt(ctx, found.spool.Reader()), found.count, found.limited
	b.tally[map[string]account.Verb{"patch": account.Patch, "delete": account.Delete}[op.Op]] = found.count
	b.operations.Key = nil
	if saved == nil {
		return nil
	}
	if _, err := io.Copy(saved, found.spool.Reader()); err != nil {
		return err
	}
	if err := saved.commit(); err != nil {
		return err
	}
	// The journal is tied to the file, which is what a later run is given.
	b.input, err = b.open(ctx, c.Text("save"))
	return err
}

// readOperations opens and checks the operations of the argument, a file, a pipe or the queue.
func (b *bulkRun) readOperations(ctx context.Context) (err error) {
	switch c, data := b.call, b.call.Text("data"); {
	case c.Text("subcommand") == "execute":
		b.input = b.adopt(ctx, bytes.NewReader(asLines(c.Bulk().Texts)))
	case rawjson.KindOf([]byte(data)) >= rawjson.Array:
		b.input = b.adopt(ctx, strings.NewReader(data))
	case c.Has("data"):
		b.input, err = b.open(ctx, data)
	case !c.Input.IsZero():
		b.input, err = b.open(ctx, standardStream)
	default:
		err = shell.Usagef("bulk %s needs operations, as an argument, in a file or from a pipe; see 'help bulk'", c.Text("subcommand"))
	}
	if err == nil {
		err = b.input.Hold()
	}
	if err != nil {
		return err
	}
	b.input.Format = records.Lines
	b.checked, err = b.check(ctx, b.input, func(number int64, record json.RawMessage) transfer.Task {
		task := b.operations.Task(number, record)
		if task.Err == nil {
			b.tally[task.Op.Verb]++
		}
		return task
	})
	return err
}

func (b *bulkRun) run(ctx context.Context) (_ result.Result, err error) {
	c := b.call
	dryRun := c.Bool(dryRunOption.Name)
	if c.Has("backup") && !dryRun {
		if b.backup, err = b.create(ctx, c.Text("backup"), "name a new file, or leave --backup out when resuming"); err != nil {
			return result.Result{}, err
		}
	}
	if err := b.openRejects(); err != nil {
		return result.Result{}, err
	}
	if b.selects() {
		key := b.operations.Key
		if err = b.selectOperations(ctx); err == nil && b.checked.Records == 0 {
			warnOfStringKey(ctx, c, key)
		}
	} else {
		err = b.readOperations(ctx)
	}
	if err != nil || dryRun {
		return b.report(b.checked, err), err
	}
	if b.checked.Records > 0 && !c.Bool("yes") {
		yes, err := confirmOn(ctx, c, b.target, fmt.Sprintf("run %s in %s", b.tally, b.target.Path), "--yes")
		if err != nil {
			return result.Result{}, err
		} else if !yes {
			return b.report(b.checked, nil).Saying("Nothing was changed."), nil
		}
	}
	if err := b.journalInput(ctx, b.target, b.input, b.checked.Records, "bulk", b.operations.Key.String()); err != nil {
		return result.Result{}, err
	}
	if err := b.finishBackup(ctx); err != nil {
		return result.Result{}, fmt.Errorf("nothing was changed, as the backup failed: %w", err)
	}
	summary, err := b.write(ctx, b.target, b.input, b.operations.Task, "written", b.checked.Records)
	// A queue that has partly run stays only where a journal keeps it from being repeated.
	if c.Text("subcommand") == "execute" && (err == nil || b.Journal == nil && summary.Succeeded+summary.Uncertain > 0) {
		c.SetBulk(nil)
	} else if err != nil && b.selects() && b.Journal != nil {
		err = fmt.Errorf("%w; to go on, use 'bulk run %s --journal %s'", err, c.Text("save"), c.Text(journalOption.Name))
	}
	return b.report(summary, err), err
}

// finishBackup puts the backup in place. A selection has filled it already.
func (b *bulkRun) finishBackup(ctx context.Context) error {
	if b.backup == nil {
		return nil
	}
	if !b.selects() {
		defer b.pause()
		reads := transfer.Reads(b.operations.Task, func(item json.RawMessage) error {
			_, err := fmt.Fprintf(b.backup, "%s\n", item)
			return err
		})
		summary, err := transfer.Write(ctx, b.target, b.target.Path, b.input.Tasks(reads), transfer.Options{
			Concurrency: b.Concurrency, Budget: b.Budget, KeepGoing: true,
			Progress: func(s transfer.Summary) { b.progress("backed up", s.Finished(), b.checked.Records) },
		})
		// Records that are no operations have no items to lose.
		if _, problems := errors.AsType[*transfer.ProblemsError](err); err != nil && (!problems || summary.Failed+summary.Uncertain > b.checked.Failed) {
			return err
		}
	}
	warnPartialView(b.call, b.target)
	return b.backup.commit()
}
