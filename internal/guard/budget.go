package guard

import (
	"context"
	"crypto/sha256"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
)

// maxLedger is how many callers have a total of their own, at about 100 bytes each.
const maxLedger = 1_000_000

// Budget limits the request units that callers spend. A limit of 0 is none.
type Budget struct {
	PerCall float64
	// Total is for each caller, over the life of the process.
	Total float64

	mu sync.Mutex
	// ledger never forgets a caller, since that would give it a new budget. Once it is full, latecomers share one.
	ledger     map[[16]byte]*account.Meter
	latecomers *account.Meter
}

// Start returns the context for one call. No request is sent under it once a limit is reached.
func (b *Budget) Start(ctx context.Context, caller string) context.Context {
	if b.PerCall > 0 {
		ctx = account.WithMeter(ctx, &account.Meter{Limit: b.PerCall, Name: "for one call"})
	}
	if b.Total > 0 {
		ctx = account.WithMeter(ctx, b.totalOf(caller, maxLedger))
	}
	return ctx
}

func (b *Budget) totalOf(caller string, room int) *account.Meter {
	digest := sha256.Sum256([]byte(caller))
	key := [16]byte(digest[:])
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ledger == nil {
		b.ledger = map[[16]byte]*account.Meter{}
		b.latecomers = &account.Meter{Limit: b.Total, Name: "shared by the callers beyond the server's capacity, until it restarts"}
	}
	if b.ledger[key] == nil {
		if len(b.ledger) >= room {
			return b.latecomers
		}
		b.ledger[key] = &account.Meter{Limit: b.Total, Name: "in all, until the server restarts"}
	}
	return b.ledger[key]
}
