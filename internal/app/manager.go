package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/mcpserver"
)

// manager implements [mcpserver.Connections], for the connection manager app.
type manager struct{ *accounts }

const signInWithKey = "key"

func (m manager) List(context.Context) (list []mcpserver.SavedConnection, _ error) {
	for _, entry := range m.named.List() {
		settings := mcpserver.ConnectionSettings{Name: entry.Name, Endpoint: entry.ConnectionString, SignIn: entry.Credential, Tenant: entry.Tenant, ReadOnly: entry.ReadOnly}
		if entry.Credential == "" && !config.IsBuiltIn(entry.ConnectionString) {
			settings.SignIn = signInWithKey
		}
		if entry.MCP {
			list = append(list, mcpserver.SavedConnection{ConnectionSettings: settings, Editable: isManaged(entry)})
		}
	}
	return list, nil
}

func (m manager) Save(_ context.Context, draft mcpserver.ConnectionDraft) error {
	entry, err := m.entryFor(draft)
	switch {
	case err != nil:
		return err
	case draft.Existing:
		return m.named.put(entry, true)
	}
	return m.named.Add(entry)
}

func (m manager) Remove(_ context.Context, name string) error {
	if _, err := m.own(name); err != nil {
		return err
	}
	return m.named.Remove(name)
}

func (m manager) Test(ctx context.Context, draft mcpserver.ConnectionDraft) (int, error) {
	entry, err := m.entryFor(draft)
	if err != nil {
		return 0, err
	}
	connection, err := m.openSaved(ctx, settingsOf(entry))
	if err != nil {
		return 0, err
	}
	defer func() { _ = connection.Close() }() // It only drops idle network connections.
	names, err := connection.Account.Databases(ctx)
	return len(names), err
}

func isManaged(entry config.Connection) bool {
	return entry.Managed && entry.MCP && !entry.FromEnvironment
}

func (m manager) own(name string) (config.Connection, error) {
	entry, err := m.named.find(name)
	if err != nil || !isManaged(entry) {
		return entry, fmt.Errorf("this form did not make a connection named %q, so it cannot change it; use the connections command in the shell", name)
	}
	return entry, nil
}

// entryFor checks a form. A saved key is used only for the endpoint that it was saved with.
func (m manager) entryFor(draft mcpserver.ConnectionDraft) (entry config.Connection, err error) {
	var old config.Connection
	if draft.Existing {
		if old, err = m.own(draft.Name); err != nil {
			return entry, err
		}
	}
	if strings.Contains(draft.Name+draft.Endpoint+draft.Tenant+draft.Key, "${") || strings.ContainsAny(draft.Key, ":;") {
		return entry, errors.New("the form takes no placeholders or connection strings; give the endpoint and the key themselves")
	}
	entry = config.Connection{Name: draft.Name, ConnectionString: strings.TrimSpace(draft.Endpoint), ReadOnly: draft.ReadOnly, MCP: true, Managed: true}
	if entry.ConnectionString == "local" {
		return entry, nil
	}
	if entry.ConnectionString, _, err = account.SplitTarget(draft.Endpoint); err != nil {
		return entry, errors.New("the endpoint must be local, or a URL such as https://NAME.documents.azure.com/")
	}
	oldEndpoint, oldKey, _ := account.SplitTarget(old.ConnectionString) // There may be no old one.
	switch key := strings.TrimSpace(draft.Key); {
	case draft.SignIn == config.AzureCLI || draft.SignIn == config.DefaultChain:
		entry.Credential, entry.Tenant = draft.SignIn, strings.TrimSpace(draft.Tenant)
	case draft.SignIn != signInWithKey:
		return entry, errors.New("choose how to sign in")
	case key != "":
		entry.ConnectionString = connectionString(entry.ConnectionString, key)
	case oldKey != "" && oldEndpoint == entry.ConnectionString:
		entry.ConnectionString = old.ConnectionString
	default:
		return entry, errors.New("give the account key for this endpoint")
	}
	return entry, nil
}
