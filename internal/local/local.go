// Package local is the built-in account: a Cosmos DB gateway over SQLite,
// in this process for the shell and on a port for any SDK.
package local

import (
	"cmp"
	"context"
	"encoding/base64"
	"runtime"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/gateway"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Options tune an account. The zero value of each field gives the default.
type Options struct {
	// Partitions is how many physical partitions a new container has. The default is 4.
	Partitions int
	// PartitionBytes is how much a partition takes in before it splits. The default is 1 GiB.
	PartitionBytes int64
	// IndexFrom is the number of items from which a query gets an index built, with large
	// ones counting as several. The default is 256.
	IndexFrom int64
	// PageItems is how many items a query examines for one page, which may then be empty. The default is 100,000.
	PageItems int
	// ScriptTime is how long a stored procedure, trigger or function may run. The default is 5 seconds.
	ScriptTime time.Duration
	// Now is the clock of timestamps, expiry and throttling.
	Now func() time.Time
	// Version is the program's. Another version builds the indexes on computed properties anew.
	Version string
}

// Account is an open local account. It is an [net/http.Handler], and an [net/http.RoundTripper]
// that answers for any host without a socket. Both take [wire.EmulatorKey].
type Account struct {
	*gateway.Gateway
	store    *store.Store
	settings gateway.Settings
}

// Open opens the account in a folder, and creates it if it is missing. Several processes may do so at once.
func Open(dir string, options Options) (*Account, error) {
	return options.open(func(o store.Options) (*store.Store, error) { return store.Open(dir, o) })
}

// OpenMemory returns an empty account that is never saved.
func OpenMemory(options Options) (*Account, error) { return options.open(store.OpenMemory) }

func (o Options) open(open func(store.Options) (*store.Store, error)) (*Account, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	s, err := open(store.Options{Now: o.Now, Program: o.Version + " " + runtime.Version() + " " + runtime.GOARCH})
	if err != nil {
		return nil, err
	}
	a := &Account{store: s, settings: gateway.Settings{
		Partitions:     cmp.Or(o.Partitions, 4),
		PartitionBytes: cmp.Or(o.PartitionBytes, 1<<30),
		IndexFrom:      cmp.Or(o.IndexFrom, 256),
		PageItems:      cmp.Or(o.PageItems, 100_000),
		ScriptTime:     cmp.Or(o.ScriptTime, 5*time.Second),
	}}
	a.Gateway = a.Endpoint(Rules{})
	return a, nil
}

// Close waits for the transactions under way, and releases the account.
func (a *Account) Close() error { return a.store.Close() }

// Rules are what an endpoint demands of its clients.
type Rules = gateway.Rules

// Endpoint returns another way into the account, with rules of its own. Without a key it takes [wire.EmulatorKey].
func (a *Account) Endpoint(rules Rules) *gateway.Gateway {
	if rules.Key == nil {
		rules.Key, _ = base64.StdEncoding.DecodeString(wire.EmulatorKey) // It is valid.
	}
	return gateway.New(a.store, a.settings, rules)
}

// Split replaces a physical partition with two, as the service does when one grows.
func (a *Account) Split(ctx context.Context, database, container, rangeID string) error {
	return a.reshape(ctx, database, container, rangeID, func(s *items.Session, p *catalog.Partition) error {
		s.Split(p)
		return nil
	})
}

// Merge replaces a physical partition and the one after it with one.
func (a *Account) Merge(ctx context.Context, database, container, rangeID string) error {
	return a.reshape(ctx, database, container, rangeID, func(s *items.Session, p *catalog.Partition) error {
		return s.Container.Merge(s.Tx, p)
	})
}

func (a *Account) reshape(ctx context.Context, database, container, rangeID string, change func(*items.Session, *catalog.Partition) error) error {
	return a.store.Update(ctx, func(tx *store.Tx) error {
		c, err := catalog.FindContainer(tx, database, container)
		if err != nil {
			return err
		}
		p, err := c.Range(rangeID)
		if err != nil {
			return err
		}
		return change(&items.Session{Tx: tx, Container: c}, p)
	})
}
