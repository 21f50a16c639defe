package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/changelog"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/connect"
	"github.com/cosmosshell/cosmosshell/internal/guard"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell"
)

// accounts implements [shell.Accounts].
type accounts struct {
	policy   *policy
	readOnly bool
	secrets  *config.Secrets
	changes  *changelog.Log
	named    *connections
	builtIn  *builtIn
	remote   *connect.Opener

	// ambient holds the endpoints that the person has let the environment's key or token go to.
	ambient sync.Map
	// served holds the URL of each local account that this process serves, by [builtIn.nameOf].
	served sync.Map
	// unnamed holds the connections to local accounts, by [use], so that local:/… is the same one each time.
	unnamed sync.Map
	roamers roamers
}

// use is all that two unnamed connections to a local account can differ in.
type use struct {
	client           account.Account
	byTool, readOnly bool
}

// ambientCredentials are the types that a target without a key gets from the environment.
var ambientCredentials = []string{"Emulator", "AccountKey", "StaticTokenCredential"}

func (a *accounts) Open(ctx context.Context, caller shell.Caller, settings account.Settings) (connection *account.Connection, err error) {
	if caller.Tool {
		connection, err = a.openForTool(ctx, caller, settings)
	} else {
		connection, err = a.openForPerson(ctx, settings)
	}
	if err != nil || !connection.Local {
		return connection, err
	}
	kept, _ := a.unnamed.LoadOrStore(use{connection.Account, connection.ByTool, connection.ReadOnly}, connection)
	return kept.(*account.Connection), nil
}

func (a *accounts) openForPerson(ctx context.Context, settings account.Settings) (*account.Connection, error) {
	if _, _, err := account.SplitTarget(settings.Target); err != nil && !config.IsBuiltIn(settings.Target) {
		if near := suggest.Nearest(settings.Target, append(a.Names(shell.Caller{}), "local", "memory")); near != "" {
			return nil, fmt.Errorf("%w: there is no connection %.64q; did you mean %s?", account.ErrSettings, settings.Target, near)
		}
	}
	settings.Ambient = true
	connection, err := a.openSaved(ctx, settings)
	if _, key, _ := account.SplitTarget(settings.Target); err == nil && key == "" && slices.Contains(ambientCredentials, connection.Credential.Type) {
		a.ambient.Store(connection.Endpoint, true)
	}
	return connection, err
}

func (a *accounts) openForTool(ctx context.Context, caller shell.Caller, settings account.Settings) (*account.Connection, error) {
	if !a.policy.adHoc {
		return nil, fmt.Errorf("%w: this server allows only its named connections", account.ErrRefused)
	}
	if !a.roamers.admit(caller.Name) {
		return nil, fmt.Errorf("%w: too many callers have opened connections of their own; use the server's, or ask its operator to restart it", account.ErrRefused)
	}
	endpoint, key, _ := account.SplitTarget(settings.Target) // Opening reports a bad target.
	if config.IsReference(key) {
		return nil, fmt.Errorf("%w: saved keys are for the user alone", account.ErrRefused)
	}
	_, settings.Ambient = a.ambient.Load(endpoint)
	connection, err := a.open(ctx, settings)
	if err != nil && a.policy.configured {
		// The cause would let a caller map the network.
		return nil, errors.New("cannot connect; check the endpoint and the credential")
	}
	if err == nil {
		connection.ByTool = true
		// Otherwise a caller could get round readOnly by naming the account and not the connection.
		connection.ReadOnly = connection.ReadOnly || a.isProtected(connection)
	}
	return connection, err
}

// openSaved is open for a target whose key may be a reference to a saved one.
func (a *accounts) openSaved(ctx context.Context, settings account.Settings) (*account.Connection, error) {
	if endpoint, key, _ := account.SplitTarget(settings.Target); config.IsReference(key) {
		key, err := a.secrets.Reveal(endpoint, key)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", account.ErrCredential, err)
		}
		settings.Target = connectionString(endpoint, key)
	}
	return a.open(ctx, settings)
}

func (a *accounts) open(ctx context.Context, settings account.Settings) (*account.Connection, error) {
	open := a.remote.Open
	if config.IsBuiltIn(settings.Target) {
		open = a.builtIn.open
	}
	connection, err := open(ctx, settings)
	if err == nil {
		connection.ReadOnly = a.readOnly || settings.ReadOnly
	}
	return connection, err
}

func (a *accounts) Names(caller shell.Caller) (names []string) {
	for _, entry := range a.named.all() {
		if entry.MCP || !caller.Tool {
			names = append(names, entry.Name)
		}
	}
	return names
}

func (a *accounts) Named(ctx context.Context, caller shell.Caller, name string) (*account.Connection, error) {
	switch names := a.Names(caller); {
	case slices.Contains(names, name):
		return a.named.open(ctx, name, a.openSaved)
	case (name == "local" || name == "memory") && (!caller.Tool || a.policy.adHoc):
		return a.Open(ctx, caller, account.Settings{Target: name})
	case strings.Contains(name, "="): // It may hold a key.
		return nil, shell.Usagef("a connection string is no connection's name; give it to connect, or save it with 'connections add'")
	case len(names) == 0:
		return nil, shell.Usagef("there is no connection %.64q, nor any other named one", name)
	default:
		return nil, shell.Usagef("there is no connection %.64q; choose one of %s", name, suggest.List(names))
	}
}

func (a *accounts) Sees(caller shell.Caller, connection *account.Connection, path account.Path) bool {
	if !caller.Tool {
		return true
	}
	// The person's unnamed connection is shared only where none has been marked for sharing.
	names := a.Names(caller)
	shared := connection.ByTool || slices.Contains(names, connection.Name) || connection.Name == "" && len(names) == 0
	return shared && a.policy.allowlist(connection).Shows(path)
}

func (a *accounts) Guard(caller shell.Caller, connection *account.Connection) account.Guarded {
	access := guard.Access{Endpoint: connection.Endpoint, TokenKey: a.secrets.TokenKey}
	switch {
	case a.readOnly:
		access.ReadOnly = "cosmosshell was started with --read-only; writing needs a start without it"
	case connection.Name == "" && (connection.ReadOnly || caller.Tool && a.isProtected(connection)):
		// That is asked anew, since the connection may be the person's, or older than the read-only entry.
		access.ReadOnly = "the config file makes this account read-only; writing needs a named connection without readOnly"
	case connection.ReadOnly:
		access.ReadOnly = "the connection " + connection.Name + " is read-only; writing needs another connection"
	case caller.Tool && !a.policy.writes:
		access.ReadOnly = "this server is read-only; only its operator can allow writes"
	case caller.Tool && connection.ByTool && a.policy.configured:
		access.ReadOnly = "ad hoc connections are read-only on this server; writing needs a named connection"
	}
	if caller.Tool {
		access.Caller, access.Params = "mcp:"+caller.Name, caller.Params
		access.NoSQL, access.Allowlist = !a.policy.sql, a.policy.allowlist(connection)
	}
	inner := connection.Account
	if !caller.Tool || access.ReadOnly == "" && access.Allowlist == nil {
		inner = a.changes.Record(inner, connection.Endpoint, caller)
	}
	return guard.Wrap(inner, access)
}

func (a *accounts) Budget(ctx context.Context, caller shell.Caller) context.Context {
	if !caller.Tool {
		return ctx
	}
	return a.policy.budget.Start(ctx, caller.Name)
}

func connectionString(endpoint, key string) string {
	return "AccountEndpoint=" + endpoint + ";AccountKey=" + key + ";"
}
