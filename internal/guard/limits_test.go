package guard_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/guard"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/localtest"
)

func TestCountingUnderAScopeStops(t *testing.T) {
	for count, want := range map[int]error{20: nil, 400: account.ErrBudget} {
		store, err := local.OpenMemory(local.Options{PageItems: 1})
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		inner, items := localtest.Connect(t, store), make([]string, count)
		for i := range items {
			items[i] = fmt.Sprintf(`{"id":"%d","pk":"p","tenant":"acme"}`, i)
		}
		localtest.Fill(t, inner, orders, settings, items...)
		var meter account.Meter
		_, err = guard.Wrap(inner, access(t, guard.Spec{Path: "/shop/orders", Where: "LENGTH(c.tenant) > 0"})).Usage(account.WithMeter(t.Context(), &meter), orders)
		if !errors.Is(err, want) || meter.RU() > 220 {
			t.Errorf("counting %d items took %g RU, and gave %v", count, meter.RU(), err)
		}
	}
}

// rival changes an item, within its scope, just before each write.
type rival struct {
	account.Account
	writes *int
}

func (r rival) Do(ctx context.Context, path account.Path, op account.Operation) (account.Outcome, error) {
	if op.Verb != account.Read {
		*r.writes++
		if _, err := r.Account.Do(ctx, path, write(account.Replace, op.ID, `"tenant":"acme"`)); err != nil {
			return account.Outcome{}, err
		}
	}
	return r.Account.Do(ctx, path, op)
}

func TestAWriteThatKeepsLosingARaceGivesUp(t *testing.T) {
	writes := 0
	_, err := guard.Wrap(rival{shop(t), &writes}, access(t, hiding)).Do(t.Context(), orders, write(account.Delete, "2", ""))
	if writes != 5 || account.StatusOf(err) != http.StatusPreconditionFailed {
		t.Errorf("%d attempts ended with %v", writes, err)
	}
}
