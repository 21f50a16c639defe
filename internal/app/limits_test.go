package app

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/shell"
)

func TestWatchPollsAtMostTenTimesASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := desk{t, newApp(t, Options{ConfigDir: t.TempDir()})}
		d.must("connect memory; mkdb d; mkcon c /id --db d; cd d/c")
		costOf := func(interval string) int {
			ctx, cancel := context.WithTimeout(t.Context(), 1050*time.Millisecond)
			defer cancel()
			before := d.Shell.State(shell.Caller{}).Totals.RequestCharge
			_ = d.Shell.Run(ctx, &shell.Console{Out: io.Discard, Err: io.Discard}, shell.Source{Text: "watch --interval " + interval})
			return int(d.Shell.State(shell.Caller{}).Totals.RequestCharge - before)
		}
		costOf("1") // It reads the container's ranges, which the others then know.
		if eager, tenth, fifth := costOf("0.001"), costOf("0.1"), costOf("0.2"); eager != tenth || tenth <= fifth {
			t.Errorf("the polls cost %d, %d and %d RU", eager, tenth, fifth)
		}
	})
}
