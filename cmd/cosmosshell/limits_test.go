package main

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

type noAccounts struct{ shell.Accounts }

func (noAccounts) Budget(ctx context.Context, _ shell.Caller) context.Context { return ctx }

func TestAStdioServerGivesUpConnecting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hang := shell.Command{Name: "connect", Args: []shell.Param{{Name: "target"}}, Run: func(ctx context.Context, _ *shell.Call) (result.Result, error) {
			<-ctx.Done()
			return result.Result{}, ctx.Err()
		}}
		p := &program{
			flags:   flags{"--mcp-stdio": "", "--connect": "memory"},
			console: &shell.Console{Out: io.Discard, Err: io.Discard},
			app:     &app.App{Shell: shell.New(shell.Options{Commands: []shell.Command{hang}, Accounts: noAccounts{}})},
		}
		began := time.Now()
		if err := p.connect(t.Context()); shell.ExitCode(err) != 4 || time.Since(began) != time.Minute {
			t.Errorf("got %v, with exit code %d, after %v", err, shell.ExitCode(err), time.Since(began))
		}
	})
}
