// Package localtest gives tests a real local account.
package localtest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

// A test binary is its own worker for scripts.
func init() { worker.Serve() }

// Open returns the production client on an empty account in memory.
func Open(t testing.TB) *cosmos.Client {
	t.Helper()
	return Connect(t, Memory(t))
}

// Memory returns an empty account, which lasts as long as the test.
func Memory(t testing.TB) *local.Account {
	t.Helper()
	store, err := local.OpenMemory(local.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// Connect returns the production client on a local account, or on a transport that leads to one.
func Connect(t testing.TB, transport http.RoundTripper) *cosmos.Client {
	t.Helper()
	client, err := cosmos.Open(t.Context(), cosmos.Options{Endpoint: "http://localhost/", Key: wire.EmulatorKey, Transport: transport})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Fill makes a container anew, in a database that it creates if need be, and writes the items in order.
// The settings are members of its definition, and include partitionKey.
func Fill(t testing.TB, to account.Account, path account.Path, settings string, items ...string) {
	t.Helper()
	ctx, definition := t.Context(), account.Container(fmt.Sprintf(`{"id":%q,%s}`, path.Container, settings))
	if err := to.CreateDatabase(ctx, path.Database, account.Throughput{}); err != nil && !account.IsConflict(err) {
		t.Fatal(err)
	}
	if err := to.DeleteContainer(ctx, path); err != nil && !account.IsNotFound(err) {
		t.Fatal(err)
	}
	err := to.CreateContainer(ctx, path.Database, definition, account.Throughput{})
	for i := 0; i < len(items) && err == nil; i++ {
		op := account.Operation{Verb: account.Create, Item: []byte(items[i])}
		op.ID, _ = account.ItemID(op.Item) // The service refuses what these would.
		op.Key, _ = account.KeyOf(op.Item, definition.KeyPaths())
		_, err = to.Do(ctx, path, op)
	}
	if err != nil {
		t.Fatal(err)
	}
}
