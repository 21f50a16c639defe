package commands

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareBatch) }

func declareBatch(*Services) shell.Command {
	const stateful = "MCP calls share no batch between them; give every operation to the subcommand run"
	return shell.Command{
		Name:    "batch",
		Group:   shell.Items,
		Summary: "Run up to 100 writes on one partition key, all or none.",
		Help: `An operation is {"op":"create"|"upsert"|"replace","item":{…}}, {"op":"delete","id":…} or ` +
			`{"op":"patch","id":…,"operations":[{"op","path","value"}]}, and may have "ifMatch". ` +
			`They come from the argument or from a pipe. connect drops an open batch.`,
		ToolHint: `Operations: {op:create|upsert|replace,item}, {op:delete,id}, {op:patch,id,operations:[{op,path,value}]}.`,
		Examples: []shell.Example{
			{Line: `batch run [{"op": "create", "item": {"id": "a", "customerId": "c0001"}}, {"op": "delete", "id": "a"}] --pk c0001`},
			{Line: `batch begin --pk c0001; batch add {"op": "upsert", "item": {"id": "b", "customerId": "c0001"}}; batch execute`},
		},
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Help: "What to do.", Choices: []shell.Choice{
				{Name: "run", Effect: shell.Writes, Help: "Run the given operations now."},
				{Name: "begin", Effect: shell.Writes, TerminalOnly: stateful, Help: "Open a batch on this container and key."},
				{Name: "add", TerminalOnly: stateful, Help: "Queue operations."},
				{Name: "execute", Aliases: []string{"exec", "commit"}, TerminalOnly: stateful, Help: "Run the queued operations."},
				{Name: "cancel", Aliases: []string{"abort"}, TerminalOnly: stateful, Help: "Drop the open batch."},
				{Name: "status", TerminalOnly: stateful, Help: "Summarize the open batch."},
				{Name: "show", TerminalOnly: stateful, Help: "Print the queued operations."},
			}},
			{Name: "data", Kind: shell.JSON, Help: "An operation, or an array of them."},
		},
		Options: []shell.Param{partitionKeyOption},
		Target:  shell.ContainerLevel,
		Effect:  shell.Local,
		Needs:   shell.GrantWrites,
		Assess:  assessBatch,
		Run:     runBatch,
	}
}

func assessBatch(ctx context.Context, c *shell.Call) (string, error) {
	batch, target, err := newBatch(ctx, c)
	if err == nil {
		err = addOperations(c, batch)
	}
	if err != nil {
		return "", err
	}
	var verbs []account.Verb
	deletes := 0
	for _, op := range batch.Operations {
		if verbs = append(verbs, op.Verb); op.Verb == account.Delete {
			deletes++
		}
	}
	if err := c.Permit(target, verbs...); err != nil || deletes == 0 {
		return "", err
	}
	return fmt.Sprintf("It deletes %s from %s.", render.Count(deletes, "item"), target.Path), nil
}

func runBatch(ctx context.Context, c *shell.Call) (result.Result, error) {
	if c.Text("subcommand") != "run" {
		return runOpenBatch(ctx, c)
	}
	batch, _, err := newBatch(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	if err := addOperations(c, batch); err != nil {
		return result.Result{}, err
	}
	return executeBatch(ctx, c, batch)
}

func newBatch(ctx context.Context, c *shell.Call) (_ *shell.Batch, target shell.Target, _ error) {
	key, err := c.Key(partitionKeyOption.Name)
	if err == nil {
		target, err = c.Container(ctx)
	}
	if err != nil {
		return nil, target, err
	}
	layout, err := target.Layout(ctx, target.Path)
	if err == nil && len(key) != len(layout.KeyPaths) {
		err = shell.Usagef("batch %s needs --partition-key, with the value that its items have at %s", c.Text("subcommand"), strings.Join(layout.KeyPaths, ","))
	}
	return &shell.Batch{Account: target.Guarded, Path: target.Path, Key: key}, target, err
}

// addOperations appends the call's operations to batch.
func addOperations(c *shell.Call, batch *shell.Batch) error {
	data, err := c.JSON("data")
	if err != nil {
		return err
	}
	if data == nil {
		return shell.Usagef("batch %s needs operations, as an argument or from a pipe; see 'help batch'", c.Text("subcommand"))
	}
	for i, text := range render.RowsOf(data) {
		op, err := account.ParseOperation(text)
		if err == nil && op.Key != nil {
			err = errors.New(`a batch has one key, which --partition-key gives; remove "partitionKey", or use bulk`)
		}
		if err != nil {
			return shell.Usagef("operation %d: %w", i+1, err)
		}
		batch.Operations, batch.Texts = append(batch.Operations, op), append(batch.Texts, text)
	}
	if len(batch.Operations) > wire.MaxBatch {
		return shell.Usagef("a batch holds at most %d operations, not %d; split it, or use bulk", wire.MaxBatch, len(batch.Operations))
	}
	return nil
}

type batchReport struct {
	Success        bool        `json:"success"`
	StatusCode     int         `json:"statusCode"`
	RequestCharge  float64     `json:"requestCharge"`
	OperationCount int         `json:"operationCount"`
	Operations     []batchStep `json:"operations"`
}

type batchStep struct {
	Index      int    `json:"index"`
	Op         string `json:"op"`
	StatusCode int    `json:"statusCode"`
	ID         string `json:"id,omitempty"`
	ETag       string `json:"etag,omitempty"`
}

func executeBatch(ctx context.Context, c *shell.Call, batch *shell.Batch) (result.Result, error) {
	if len(batch.Operations) == 0 {
		return result.Result{}, shell.Usagef("the batch has no operations; add at least one")
	}
	outcomes, err := batch.Account.Batch(ctx, batch.Path, batch.Key, batch.Operations)
	if err != nil {
		return result.Result{}, err
	}
	report := batchReport{Success: true, StatusCode: http.StatusOK, RequestCharge: c.Charge(), OperationCount: len(outcomes)}
	for i, outcome := range outcomes {
		op := batch.Operations[i]
		report.Operations = append(report.Operations, batchStep{i, verbName(op.Verb), outcome.Status, op.ID, outcome.ETag})
		if report.Success && outcome.Status >= http.StatusBadRequest && outcome.Status != http.StatusFailedDependency {
			report.Success, report.StatusCode = false, outcome.Status
			err = &shell.Failure{Code: shell.ExitFailure, Err: fmt.Errorf(
				"the batch was rolled back, because operation %d (%s %q) failed: %w", i+1, verbName(op.Verb), op.ID, outcome.Err)}
		}
	}
	output := result.Of(report)
	output.View = report.draw
	return output, err
}

func (r batchReport) draw(canvas result.Canvas) {
	var rows [][]result.Span
	for _, step := range r.Operations {
		style := result.Good
		if step.StatusCode == http.StatusFailedDependency {
			style = result.Muted
		} else if step.StatusCode >= http.StatusBadRequest {
			style = result.Bad
		}
		status := strconv.Itoa(step.StatusCode) + " " + http.StatusText(step.StatusCode)
		rows = append(rows, []result.Span{result.Plain.Span(step.Op), result.Plain.Span(step.ID), style.Span(status)})
	}
	canvas.Table([]string{"op", "id", "status"}, rows)
}

func verbName(verb account.Verb) string { return strings.ToLower(string(verb)) }
