// Package app puts cosmosshell together: the config folder, the accounts, the guard, the commands and the MCP server.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cosmosshell/cosmosshell/history"
	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/changelog"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/connect"
	"github.com/cosmosshell/cosmosshell/internal/demo"
	"github.com/cosmosshell/cosmosshell/internal/insight"
	"github.com/cosmosshell/cosmosshell/internal/telemetry"
	"github.com/cosmosshell/cosmosshell/mcpserver"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/commands"
)

// Options are the settings that come from flags, or from a program that embeds the server.
type Options struct {
	Env       config.Environment
	ConfigDir string
	// ConfigFile must exist if it is given.
	ConfigFile string
	ReadOnly   bool
	Telemetry  telemetry.Options

	// MCP is how MCP is served.
	MCP Transport
	// MCPPort is the port that version reports.
	MCPPort int
	// MCPRoot is the folder that MCP callers can use, where the default will not do.
	MCPRoot string
	RULimit float64
	// Announce is told of each MCP call just before it runs.
	Announce func(*shell.Call)
}

// Transport is how MCP is served.
type Transport uint8

// The transports. The zero value is no MCP server.
const (
	HTTP Transport = iota + 1
	Stdio
	Embedded
)

// App is one running cosmosshell.
type App struct {
	Shell   *shell.Shell
	History *history.History

	options  Options
	section  config.MCP
	secrets  *config.Secrets
	accounts *accounts
	recorder *telemetry.Recorder
	closers  []func() error
}

// New reads the configuration and returns a disconnected shell. Its errors are mistakes in the options or the configuration.
func New(options Options) (*App, error) {
	if _, err := os.Stat(options.ConfigFile); options.ConfigFile != "" && err != nil {
		return nil, fmt.Errorf("cannot read the config file: %w", err)
	}
	options.ConfigFile = cmp.Or(options.ConfigFile, filepath.Join(options.ConfigDir, "config.json"))
	settings, err := config.Load(options.ConfigFile, options.Env)
	if err != nil {
		return nil, err
	}
	policy, err := newPolicy(settings.MCP, options)
	if err = cmp.Or(checkTargets(settings.Connections), err); err != nil {
		return nil, fmt.Errorf("%s: %w", options.ConfigFile, err)
	}
	a := &App{options: options, secrets: config.OpenSecrets(options.ConfigDir, config.SystemKeyring(options.Env))}
	if settings.MCP != nil {
		a.section = *settings.MCP
	}
	root := a.toolRoot(policy)
	toolFiles, err := a.confine(root)
	if err != nil {
		return nil, err
	}
	options.Telemetry.Version, options.Telemetry.Getenv = Version(), options.Env.Get
	if a.recorder, err = telemetry.Start(options.Telemetry); err != nil {
		return nil, errors.Join(err, toolFiles.Close())
	}

	a.History = history.Open(options.ConfigDir, a.Conceal)
	a.accounts = &accounts{
		policy:   policy,
		readOnly: options.ReadOnly,
		secrets:  a.secrets,
		changes:  changelog.Open(options.ConfigDir),
		named:    &connections{file: options.ConfigFile, env: options.Env, secrets: a.secrets, entries: settings.Connections},
		builtIn:  newBuiltIn(options.ConfigDir, a.recorder.Policies()),
		remote:   &connect.Opener{Getenv: options.Env.Get, Policies: a.recorder.Policies()},
	}
	a.closers = []func() error{a.accounts.named.close, a.accounts.builtIn.close, a.recorder.Close, toolFiles.Close}
	a.Shell = shell.New(shell.Options{
		Commands: commands.All(&commands.Services{
			Version:     Version(),
			Repository:  Repository,
			ConfigDir:   options.ConfigDir,
			MCP:         func() (bool, int) { return options.MCP != 0, options.MCPPort },
			Connections: a.accounts.named,
			Notes:       insight.Open(options.ConfigDir),
			Changes:     a.accounts.changes,
			History:     a.History,
		}),
		Accounts:  a.accounts,
		Grants:    policy.grants(settings.Connections, root != "", a.hasManager()),
		ToolFiles: policy.filesOf(toolFiles),
		MaxPage:   policy.maxPage,
		Announce:  options.Announce,
		Trace:     a.recorder.Command,
	})
	return a, nil
}

// NewMCPServer returns the MCP server. Close it before the App.
func (a *App) NewMCPServer(authenticate Authenticate) (*mcpserver.Server, error) {
	options := mcpserver.Options{Version: Version(), Authenticate: authenticate, Format: a.section.Format, Separator: a.options.Env.Get("COSMOSDB_SHELL_CSVSEP")}
	if a.hasManager() {
		options.Connections = manager{a.accounts}
	}
	if a.section.Audit != "" {
		log, err := os.OpenFile(a.section.Audit, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return nil, fmt.Errorf("cannot open the audit log: %w", err)
		}
		options.Audit, a.closers = log, append(a.closers, log.Close)
	}
	return mcpserver.New(a.Shell, options), nil
}

// hasManager reports whether the connection manager app is offered. Only the host keeps
// its tools from the model, so it is not where an operator has restricted the server.
func (a *App) hasManager() bool {
	return a.options.MCP == Stdio && !a.accounts.policy.configured && !a.options.ReadOnly
}

// CreateDemo adds the sample database to the connected account, unless it is there.
func (a *App) CreateDemo(ctx context.Context) error {
	state := a.Shell.State(shell.Caller{})
	if !state.Local {
		return shell.Usagef("--demo adds its data only to a local account; connect to local, local:DIR or memory")
	}
	connection, err := a.accounts.open(ctx, account.Settings{Target: state.Endpoint})
	if err != nil {
		return err
	}
	if state.ReadOnly && state.Endpoint != "memory" {
		if _, err = connection.Account.Database(ctx, demo.Start.Database); account.IsNotFound(err) {
			return shell.Usagef("the sample data cannot be added to a read-only account; run --demo once without that, or add --connect memory")
		}
		return err
	}
	return demo.Create(ctx, connection.Account)
}

// ClearHistory empties the history, and removes the keys that it refers to.
func (a *App) ClearHistory() error { return errors.Join(a.History.Clear(), a.secrets.ForgetHistory()) }

// Close closes the accounts and the logs.
func (a *App) Close() (err error) {
	for _, release := range a.closers {
		err = errors.Join(err, release())
	}
	return err
}
