package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	azpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/cosmos"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/shell"
)

// builtIn holds the local accounts. Each stays open as long as the process, whatever the shell connects to later.
type builtIn struct {
	configDir string
	policies  []azpolicy.Policy

	mu      sync.Mutex
	stores  map[string]*local.Account // by endpoint
	clients map[route]*cosmos.Client
}

// route is a local account, and the priority that its requests ask for.
type route struct{ endpoint, priority string }

func newBuiltIn(configDir string, policies []azpolicy.Policy) *builtIn {
	return &builtIn{configDir: configDir, policies: policies, stores: map[string]*local.Account{}, clients: map[route]*cosmos.Client{}}
}

// locate returns the folder of local or local:DIR, and the target with DIR made absolute.
func (b *builtIn) locate(target string) (endpoint, dir string, err error) {
	given, ok := strings.CutPrefix(target, "local:")
	if !ok {
		return target, filepath.Join(b.configDir, "local"), nil
	}
	dir, err = config.LocalFolder(given)
	return "local:" + dir, dir, err
}

// store returns the account that local, local:DIR or memory names, and its name with DIR made absolute.
func (b *builtIn) store(target string) (endpoint string, _ *local.Account, err error) {
	target, dir, err := b.locate(target)
	if err != nil {
		return "", nil, fmt.Errorf("%w: %w", account.ErrSettings, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	opened := b.stores[target]
	if opened != nil {
		return target, opened, nil
	}
	if target == "memory" {
		opened, err = local.OpenMemory(local.Options{})
	} else {
		opened, err = local.Open(dir, local.Options{Version: Version()})
	}
	if err != nil {
		return "", nil, err
	}
	b.stores[target] = opened
	return target, opened, nil
}

// open connects the production client to a local account, without a socket. The client is shared, and lasts until close.
func (b *builtIn) open(ctx context.Context, settings account.Settings) (*account.Connection, error) {
	endpoint, store, err := b.store(settings.Target)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	client := b.clients[route{endpoint, settings.Priority}]
	if client == nil {
		client, err = cosmos.Open(ctx, cosmos.Options{
			Endpoint: "http://localhost/", Key: wire.EmulatorKey, Transport: store, Priority: settings.Priority, Policies: b.policies,
		})
		if err != nil {
			return nil, err
		}
		b.clients[route{endpoint, settings.Priority}] = client
	}
	return &account.Connection{
		Account: client, Endpoint: endpoint, Local: true, Description: client.Description(),
		Credential: account.Credential{Type: "Emulator"}, Close: func() error { return nil },
	}, nil
}

func (b *builtIn) close() (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, client := range b.clients {
		err = errors.Join(err, client.Close())
	}
	for _, store := range b.stores {
		err = errors.Join(err, store.Close())
	}
	return err
}

// Serve puts the local account that the shell is connected to on a port, read-only if that connection is. Close the server before the App.
func (a *App) Serve(options local.ServeOptions) (*local.Server, error) {
	state := a.Shell.State(shell.Caller{})
	if !state.Local {
		return nil, shell.Usagef("--serve serves a local account; add --connect local, local:DIR or memory, or --demo")
	}
	_, store, err := a.accounts.builtIn.store(state.Endpoint)
	if err != nil {
		return nil, err
	}
	options.ReadOnly = state.ReadOnly
	server, err := store.Serve(options)
	if err == nil {
		a.accounts.served.Store(a.accounts.builtIn.nameOf(state.Endpoint), server.URL)
	}
	return server, err
}
