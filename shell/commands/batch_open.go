package commands

import (
	"context"
	"errors"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// runOpenBatch runs the subcommands that build a batch up over several lines.
func runOpenBatch(ctx context.Context, c *shell.Call) (result.Result, error) {
	open := c.Batch()
	switch subcommand := c.Text("subcommand"); {
	case subcommand == "status":
		return batchStatus(open), nil
	case subcommand == "show" && open == nil:
		return result.Result{JSON: rawjson.Join(nil)}, nil
	case subcommand == "show":
		return result.Result{JSON: rawjson.Join(open.Texts)}, nil
	case subcommand == "begin" && open != nil:
		return result.Result{}, errors.New("a batch is already open; run 'batch execute' or 'batch cancel' first")
	case subcommand == "begin":
		batch, _, err := newBatch(ctx, c)
		if err != nil {
			return result.Result{}, err
		}
		c.SetBatch(batch)
	case open == nil:
		return result.Result{}, errors.New("no batch is open; start one with 'batch begin --partition-key KEY'")
	case subcommand == "add":
		grown := *open
		if err := addOperations(c, &grown); err != nil {
			return result.Result{}, err
		}
		c.SetBatch(&grown)
	case subcommand == "cancel":
		c.SetBatch(nil)
	default:
		output, err := executeBatch(ctx, c, open)
		// A batch that never ran stays open. One that may have run must not run twice.
		if !output.IsZero() || errors.Is(err, account.ErrUncertain) {
			c.SetBatch(nil)
		}
		return output, err
	}
	return batchStatus(c.Batch()), nil
}

func batchStatus(batch *shell.Batch) result.Result {
	if batch == nil {
		return result.Of(map[string]bool{"active": false}).Saying("No batch is open.")
	}
	type queued struct {
		Op string `json:"op"`
		ID string `json:"id"`
	}
	operations := make([]queued, len(batch.Operations))
	for i, op := range batch.Operations {
		operations[i] = queued{verbName(op.Verb), op.ID}
	}
	return result.Of(struct {
		Active         bool        `json:"active"`
		Database       string      `json:"database"`
		Container      string      `json:"container"`
		PartitionKey   account.Key `json:"partitionKey"`
		OperationCount int         `json:"operationCount"`
		Operations     []queued    `json:"operations"`
	}{true, batch.Path.Database, batch.Path.Container, batch.Key, len(operations), operations}).
		Saying("The batch on %s, key %s, has %s.", batch.Path, batch.Key, render.Count(len(operations), "operation"))
}
