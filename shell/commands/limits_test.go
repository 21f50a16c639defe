package commands

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
)

// silent is an account that never answers.
type silent struct{ account.Guarded }

func (silent) Layout(ctx context.Context, _ account.Path) (account.Layout, error) {
	<-ctx.Done()
	return account.Layout{}, ctx.Err()
}

func TestCountingForAQuestionEndsInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		count, err := countSelected(t.Context(), shell.Target{Guarded: silent{}}, transfer.Selection{})
		if err != nil || !strings.Contains(count, "counting stopped") || time.Since(began) != 5*time.Second {
			t.Errorf("got %q and %v after %v", count, err, time.Since(began))
		}
	})
}
