package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/credential"
)

// connections holds the named connections. Each is opened when it is first used, so one that is unreachable stops nothing else.
type connections struct {
	file    string
	env     config.Environment
	secrets *config.Secrets

	mu      sync.Mutex
	entries []config.Connection // replaced, never changed in place
	opened  map[config.Connection]*account.Connection
}

type opener func(context.Context, account.Settings) (*account.Connection, error)

func (c *connections) all() []config.Connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries
}

func (c *connections) find(name string) (config.Connection, error) {
	for _, entry := range c.all() {
		if entry.Name == name {
			return entry, nil
		}
	}
	return config.Connection{}, fmt.Errorf("there is no connection %q; 'connections list' shows those there are", name)
}

// ifOpen returns an entry's connection, or nil if it has not been used.
func (c *connections) ifOpen(entry config.Connection) *account.Connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.opened[entry]
}

// checkTargets finds at start-up the connection strings that could never be opened.
func checkTargets(entries []config.Connection) error {
	for _, entry := range entries {
		if _, _, err := account.SplitTarget(entry.ConnectionString); err != nil && !config.IsBuiltIn(entry.ConnectionString) {
			return fmt.Errorf(`the connection %q needs another "connectionString": local, local:DIR, memory, `+
				"an endpoint such as https://NAME.documents.azure.com/, or a connection string with AccountEndpoint=", entry.Name)
		}
	}
	return nil
}

func (c *connections) open(ctx context.Context, name string, open opener) (*account.Connection, error) {
	entry, err := c.find(name)
	if err != nil {
		return nil, err
	}
	connection := c.ifOpen(entry)
	if connection != nil {
		return connection, nil
	}
	// The lock is not held while the network is waited for, since the prompt lists names as it completes.
	if connection, err = open(ctx, settingsOf(entry)); err != nil {
		return nil, fmt.Errorf("the connection %s: %w", name, err)
	}
	connection.Name = name
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opened == nil {
		c.opened = map[config.Connection]*account.Connection{}
	}
	if first := c.opened[entry]; first != nil {
		return first, connection.Close()
	}
	c.opened[entry] = connection
	return connection, nil
}

func settingsOf(entry config.Connection) account.Settings {
	settings := account.Settings{
		Target: entry.ConnectionString, Tenant: entry.Tenant, Hint: entry.Hint, AuthorityHost: entry.AuthorityHost,
		Subscription: entry.Subscription, ResourceGroup: entry.ResourceGroup, Priority: entry.Priority,
		AzureCLI: entry.Credential == config.AzureCLI, ReadOnly: entry.ReadOnly,
		Ambient: entry.Credential == "" && !entry.Managed,
	}
	if entry.Credential == config.ManagedIdentity {
		settings.ManagedIdentity = cmp.Or(entry.ClientID, credential.SystemIdentity)
	}
	return settings
}

// List returns the connections with only an endpoint in place of each connection string.
func (c *connections) List() []config.Connection {
	list := slices.Clone(c.all())
	for i, entry := range list {
		if !config.IsBuiltIn(entry.ConnectionString) {
			list[i].ConnectionString, _, _ = account.SplitTarget(entry.ConnectionString) // Start-up has checked it.
		}
	}
	return list
}

// Add saves a new connection.
func (c *connections) Add(entry config.Connection) error {
	if _, err := c.find(entry.Name); err == nil {
		return fmt.Errorf("there is a connection named %q; remove it first, or choose another name", entry.Name)
	}
	return c.put(entry, false)
}

// put saves a connection with its key in the secret store.
func (c *connections) put(entry config.Connection, replace bool) (err error) {
	var saved string
	if dir, ok := strings.CutPrefix(entry.ConnectionString, "local:"); ok && !strings.Contains(dir, "${") {
		dir, err = config.LocalFolder(dir) // It must mean the same folder wherever the shell starts.
		entry.ConnectionString = "local:" + dir
	} else if !config.IsBuiltIn(entry.ConnectionString) {
		entry.ConnectionString, saved, err = c.saveKey(entry.ConnectionString)
	}
	if err == nil {
		err = c.write(entry.Name, &entry, replace)
	}
	if err != nil && saved != "" {
		err = errors.Join(err, c.secrets.Forget(saved))
	}
	return err
}

// saveKey returns target with a new reference in place of its key, unless it has none or a placeholder stands for it.
func (c *connections) saveKey(target string) (_, reference string, _ error) {
	expanded, err := config.Expand(target, c.env)
	if err != nil {
		return "", "", err
	}
	endpoint, key, err := account.SplitTarget(expanded)
	if err != nil || key == "" || !strings.Contains(target, key) {
		return target, "", err
	}
	// A reference from the history would be gone after --clear-history.
	if config.IsReference(key) {
		if key, err = c.secrets.Reveal(endpoint, key); err != nil {
			return "", "", err
		}
	}
	reference, err = c.secrets.Save(endpoint, key)
	return connectionString(endpoint, reference), reference, err
}

// Remove deletes a connection and its saved key.
func (c *connections) Remove(name string) error {
	entry, err := c.find(name)
	if err != nil {
		return err
	}
	if entry.FromEnvironment {
		return fmt.Errorf("the connection %s comes from %s; remove it there", name, config.ConnectionsVariable)
	}
	return c.write(name, nil, true)
}

// write changes the file, reads the connections back, and forgets the key of the entry that was there, unless a copy still uses it.
func (c *connections) write(name string, entry *config.Connection, replace bool) error {
	old, _ := c.find(name) // Without one, there is no key to forget.
	if err := config.PutConnection(c.file, name, entry, replace, c.env); err != nil {
		return err
	}
	loaded, err := config.Load(c.file, c.env)
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.entries = loaded.Connections
	c.mu.Unlock()
	_, key, _ := account.SplitTarget(old.ConnectionString)
	if config.IsReference(key) && !slices.ContainsFunc(loaded.Connections, func(other config.Connection) bool { return strings.Contains(other.ConnectionString, key) }) {
		return c.secrets.Forget(key)
	}
	return nil
}

func (c *connections) close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, connection := range c.opened {
		err = errors.Join(err, connection.Close())
	}
	return err
}
