package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareRm) }

var unaskedOption = shell.Param{Name: forceArg.Name, Aliases: []string{"yes", "y"}, Kind: shell.Bool, Help: forceArg.Help}

func declareRm(*Services) shell.Command {
	return shell.Command{
		Name:    "rm",
		Group:   shell.Items,
		Summary: "Delete the items that match a pattern.",
		Help: "The pattern is matched against the partition key, or the first level of a hierarchical one, unless --key names another property, so 'rm c0001' deletes all of that key's items. " +
			"An exact id with --key id and a full --partition-key is one point delete, which --etag can guard. " +
			"Piped items stand in for the search. At the prompt it asks before it deletes more than one item.",
		ToolHint: "The pattern matches the partition key by default. For one item give its id, key=id and partition-key.",
		Examples: []shell.Example{
			{Line: "rm c000* --dry-run", Note: "Count the orders of customers c0001 to c0009."},
			{Line: "rm c0001 --key id --partition-key c0001 --container customers"},
			{Line: `query "SELECT * FROM c WHERE c.total < 20" | rm * --force`},
		},
		Args:    []shell.Param{{Name: "pattern", Required: true, Sweeps: true, Help: "Pattern with * and ?."}},
		Options: append([]shell.Param{patternKeyOption, partitionKeyOption, etagOption, dryRunOption, unaskedOption}, budgetOptions...),
		Target:  shell.ContainerLevel,
		Effect:  shell.Destroys,
		Assess:  assessRm,
		Run:     runRm,
	}
}

// sweep is the items that a call of rm means.
type sweep struct {
	target    shell.Target
	keyPaths  []string
	pattern   pattern
	path      []string
	selection transfer.Selection
	// point means one item, by its id and its whole key.
	point bool
}

func newSweep(ctx context.Context, c *shell.Call) (s sweep, err error) {
	if s.selection.Key, err = c.Key(partitionKeyOption.Name); err != nil {
		return s, err
	}
	if c.Has(patternKeyOption.Name) && strings.Trim(c.Text(patternKeyOption.Name), "/") == "" {
		return s, shell.Usagef("--key is empty; name a property, or leave it out to match the partition key")
	}
	if s.target, err = c.Container(ctx); err != nil {
		return s, err
	}
	if err := c.Permit(s.target, account.Delete); err != nil {
		return s, err
	}
	layout, err := s.target.Layout(ctx, s.target.Path)
	if err != nil {
		return s, err
	}
	s.keyPaths, s.pattern, s.path = layout.KeyPaths, newPattern(c.Text("pattern")), patternPath(c, layout)
	clause, parameters := s.pattern.where(s.path)
	s.selection.Filter = transfer.Filter{Predicate: strings.TrimPrefix(clause, " WHERE "), Parameters: parameters, Structured: true}
	s.point = s.pattern.isExact() && slices.Equal(s.path, []string{"id"}) &&
		len(s.selection.Key) == len(s.keyPaths) && c.Input.IsZero()
	switch {
	case len(s.selection.Key) > len(s.keyPaths):
		return s, shell.Usagef("--partition-key has more values than the key %s has paths", strings.Join(s.keyPaths, ","))
	case c.Has(etagOption.Name) && (!s.point || c.Text(etagOption.Name) == ""):
		return s, shell.Usagef("--etag takes the _etag of one item; give its exact id with --key id and its whole --partition-key, and pipe nothing in")
	}
	return s, nil
}

func assessRm(ctx context.Context, c *shell.Call) (string, error) {
	s, err := newSweep(ctx, c)
	switch {
	case err != nil:
		return "", err
	case c.Bool(dryRunOption.Name):
		return "It is a dry run, which deletes nothing.", nil
	case s.point:
		return fmt.Sprintf("It deletes the item %q with the key %s from %s.", s.pattern.text, s.selection.Key, s.target.Path), nil
	}
	count, err := countSelected(ctx, s.target, s.selection)
	return fmt.Sprintf("It deletes %s from %s."+asOfNow, count, s.target.Path), err
}

type rmReport struct {
	Type        string      `json:"type"`
	Count       int64       `json:"count"`
	DryRun      bool        `json:"dryRun"`
	ID          string      `json:"id,omitempty"`
	Key         account.Key `json:"partitionKey,omitempty"`
	ETag        string      `json:"etag,omitempty"`
	IfMatchETag string      `json:"ifMatchEtag,omitempty"`
	Failed      int64       `json:"failed,omitempty"`
	leftovers
}

func runRm(ctx context.Context, c *shell.Call) (_ result.Result, err error) {
	m, ctx, err := startMove(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	defer m.end(&err)
	s, err := newSweep(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	report := rmReport{Type: "item", DryRun: c.Bool(dryRunOption.Name)}
	if s.point {
		return s.removeOne(ctx, c, report)
	}

	matches := s.selection.Matches(ctx, s.target, s.target.Path, m.Budget)
	if !c.Input.IsZero() {
		matches = s.piped(ctx, m)
	}
	found, err := m.selectItems(matches, plannedOperation{Op: "delete"}, 0, nil)
	if err != nil {
		return result.Result{}, err
	}
	input := m.adopt(ctx, found.spool.Reader())
	plan := func(number int64, record json.RawMessage) transfer.Task {
		task := transfer.Operations{KeyPaths: s.keyPaths}.Task(number, record)
		task.Where = &s.selection.Filter
		return task
	}
	what := render.Count(found.count, "item") + " from " + s.target.Path.String()
	switch {
	case found.count == 0:
		warnOfStringKey(ctx, c, s.selection.Key)
		if c.Caller().Tool {
			c.Noticef("%s", s.noMatch(c))
		}
		return result.Of(report).Saying("%s", s.noMatch(c)), nil
	case report.DryRun:
		report.Count = found.count
		return result.Result{JSON: rawjson.From(report), View: previewView("This would delete "+what+".", sampleOf(input, plan), found.count)}, nil
	case found.count > 1 && c.Interactive() && !c.Bool(forceArg.Name):
		if yes, err := confirmOn(ctx, c, s.target, "delete "+what, "--force"); err != nil {
			return result.Result{}, err
		} else if !yes {
			return result.Of(report).Saying("Nothing was deleted."), nil
		}
	}
	summary, err := m.write(ctx, s.target, input, plan, "deleted", found.count)
	report.Count, report.Failed, report.leftovers = summary.Succeeded, summary.Failed, leftoversOf(summary)
	return result.Result{JSON: rawjson.From(report), View: m.view(summary, "Deleted %s.", render.Count(summary.Succeeded, "item"))}, err
}

func (s sweep) noMatch(c *shell.Call) string {
	if c.Has(patternKeyOption.Name) || s.pattern.isAll() {
		return noItemMatches
	}
	return keyMismatch(s.keyPaths)
}

// piped yields the piped items that match. One that lacks its key is an error, lest another item of its id be deleted.
func (s sweep) piped(ctx context.Context, m *move) iter.Seq2[transfer.Match, error] {
	return func(yield func(transfer.Match, error) bool) {
		input, err := m.open(ctx, standardStream)
		if err != nil {
			yield(transfer.Match{}, err)
			return
		}
		items := transfer.Items{KeyPaths: s.keyPaths}
		for task, err := range input.Tasks(items.Task) {
			etag := rawjson.Text(rawjson.Get(task.Record, "_etag"))
			if err = cmp.Or(err, task.Err); err == nil && task.Op.Key.HasAbsent() && rawjson.Get(task.Record, "_rid") == nil {
				err = fmt.Errorf("%q lacks the partition key %s; pipe whole items, or select the key too", task.Op.ID, strings.Join(s.keyPaths, ","))
			}
			if err != nil {
				yield(transfer.Match{}, shell.Usagef("piped item: %w", err))
				return
			}
			if s.pattern.matchesItem(task.Record, s.path) && s.selection.Covers(task.Op.Key) && !yield(transfer.Match{ID: task.Op.ID, Key: task.Op.Key, ETag: etag}, nil) {
				return
			}
		}
	}
}

func (s sweep) removeOne(ctx context.Context, c *shell.Call, report rmReport) (result.Result, error) {
	report.ID, report.Key = s.pattern.text, s.selection.Key
	etag := c.Text(etagOption.Name)
	op := account.Operation{Verb: account.Delete, ID: report.ID, Key: report.Key, IfMatch: etag}
	if report.DryRun {
		op.Verb, op.IfMatch = account.Read, ""
	}
	outcome, err := doItem(ctx, c, s.target, op)
	switch {
	case account.IsNotFound(err) && etag == "":
		warnOfStringKey(ctx, c, report.Key)
		return result.Of(report).Saying("No item has that id and partition key."), nil
	case err != nil:
		return result.Result{}, err
	case report.DryRun && etag != "" && etag != outcome.ETag:
		return result.Result{}, &account.Error{Status: http.StatusPreconditionFailed, Message: "the item has changed since that etag was read"}
	case report.DryRun:
		report.Count, report.ETag = 1, outcome.ETag
		return result.Of(report).Saying("This would delete the item %s, whose etag is %s.", report.ID, report.ETag), nil
	}
	report.Count, report.IfMatchETag = 1, etag
	return result.Of(report).Saying("Deleted the item %s.", report.ID), nil
}
