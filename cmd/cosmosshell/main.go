// Command cosmosshell is a shell and an MCP server for Azure Cosmos DB, with a local account built in.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/worker"
	"github.com/cosmosshell/cosmosshell/shell"
)

const (
	tokenVariable    = "COSMOSDB_SHELL_MCP_TOKEN"
	serveKeyVariable = "COSMOSDB_SHELL_SERVE_KEY"
)

func main() {
	worker.Serve()
	os.Exit(shell.ExitCode(run(os.Args[1:])))
}

// run has printed the error that it returns.
func run(args []string) error {
	console := shell.NewConsole(os.Stdin, os.Stdout, os.Stderr, os.Getenv)
	given, err := parseFlags(args)
	err = cmp.Or(err, styleConsole(console, given))
	switch {
	case err != nil:
		return report(console, shell.Usage(err))
	case given.has("--help"):
		printUsage(os.Stdout)
		return nil
	case given.has("--version"):
		fmt.Println("cosmosshell", app.Version())
		return nil
	case given.has("--completion"):
		return report(console, shell.Usage(printCompletion(os.Stdout, given["--completion"])))
	case given.has("--mcp-config"):
		return report(console, shell.Usage(printClientEntry(console, given)))
	}

	// With SIGPIPE handled, a closed pipe is a failed write, and the shell can close its accounts before it ends.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	takeOnBallast()
	p := &program{flags: given, console: console}
	defer p.close()
	return p.run(ctx)
}

func report(console *shell.Console, err error) error {
	if err != nil {
		console.Report(err)
	}
	return err
}
