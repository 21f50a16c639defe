// Package demo creates the sample database: a shop's orders, customers and products, all generated.
package demo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
)

// Start is where the demo begins.
var Start = account.Path{Database: "demo", Container: "orders"}

// Create adds the sample database, unless it exists. If it fails or is interrupted, it removes what it made.
func Create(ctx context.Context, to account.Account) error {
	err := to.CreateDatabase(ctx, Start.Database, account.Throughput{})
	if account.IsConflict(err) {
		return nil
	} else if err != nil {
		return err
	}
	customers, products, orders := generate()
	group, groupCtx := panics.WithContext(ctx)
	group.Go(func() error { return fill(groupCtx, to, "customers", "/id", customers) })
	group.Go(func() error { return fill(groupCtx, to, "products", "/category", products) })
	group.Go(func() error { return fill(groupCtx, to, Start.Container, "/customerId", orders) })
	if err := group.Wait(); err != nil {
		_ = to.DeleteDatabase(context.WithoutCancel(ctx), Start.Database) // The first failure is the one to report.
		return fmt.Errorf("cannot create the sample data: %w", err)
	}
	return nil
}

func fill[T any](ctx context.Context, to account.Account, name, keyPath string, values []T) error {
	definition := fmt.Appendf(nil, `{"id":%q,"partitionKey":{"paths":[%q],"kind":"Hash","version":2}}`, name, keyPath)
	if err := to.CreateContainer(ctx, Start.Database, definition, account.Throughput{Mode: account.Manual, RU: 400}); err != nil {
		return err
	}
	return transfer.Load(ctx, to, account.Path{Database: Start.Database, Container: name}, account.Create, func(yield func(json.RawMessage) bool) {
		for _, value := range values {
			if !yield(rawjson.From(value)) {
				return
			}
		}
	})
}
