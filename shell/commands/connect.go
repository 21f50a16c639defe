package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/loopback"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareConnect) }

// signInOptions say how to sign in with Entra ID. connect and connections share them.
var signInOptions = []shell.Param{
	{Name: "tenant", Help: "Entra tenant."},
	{Name: "hint", Help: "User name for a browser sign-in.", TerminalOnly: true},
	{Name: "authority-host", Help: "Entra authority of a sovereign cloud."},
	{Name: "managed-identity", Help: "Client id of a managed identity, or system."},
	{Name: "azure-cli", Kind: shell.Bool, Help: "Use the Azure CLI's sign-in."},
	{Name: "vscode-credential", Kind: shell.Bool, Hidden: true},
	{Name: "subscription", Help: "Subscription id, with resource-group."},
	{Name: "resource-group", Help: "The account's resource group."},
	{Name: "mode", Choices: shell.Choices("gateway", "direct"), Help: "Direct falls back to gateway."},
	{Name: "priority", Choices: shell.Choices("high", "low"), Help: "Request priority."},
}

func declareConnect(*Services) shell.Command {
	return shell.Command{
		Name:    "connect",
		Group:   shell.Navigation,
		Summary: "Connect to an account, or show the current connection.",
		Help: "The target is a named connection, an endpoint, a connection string, or the built-in account: " +
			"local (in the config folder), local:DIR, or memory (unsaved). An endpoint alone signs in with the key in " +
			"COSMOSDB_SHELL_ACCOUNT_KEY, the token in COSMOSDB_SHELL_TOKEN, or Entra ID. " +
			"When connecting fails, the earlier connection stays.",
		Examples: []shell.Example{
			{Line: "connect memory"},
			{Line: "connect", Note: "Show the current connection."},
			{Line: "connect https://shop.documents.azure.com:443/ --azure-cli", Requires: "an Azure account"},
		},
		Args:    []shell.Param{{Name: "connectionString", Secret: true, Help: "Endpoint, connection string, local or memory.", Complete: shell.ConnectionName}},
		Options: signInOptions,
		Effect:  shell.Local,
		Needs:   shell.GrantConnect,
		Assess:  assessConnect,
		Run:     runConnect,
	}
}

func settingsOf(c *shell.Call, target string) account.Settings {
	return account.Settings{
		Target:          strings.TrimSpace(target),
		Tenant:          c.Text("tenant"),
		Hint:            c.Text("hint"),
		AuthorityHost:   c.Text("authority-host"),
		ManagedIdentity: c.Text("managed-identity"),
		AzureCLI:        c.Bool("azure-cli"),
		VSCode:          c.Bool("vscode-credential"),
		Subscription:    c.Text("subscription"),
		ResourceGroup:   c.Text("resource-group"),
		Mode:            c.Text("mode"),
		Priority:        c.Text("priority"),
	}
}

func assessConnect(_ context.Context, c *shell.Call) (string, error) {
	settings := settingsOf(c, c.Text("connectionString"))
	target := settings.Target
	if target == "" || target == "local" || target == "memory" || slices.Contains(c.Shell().Connections(c.Caller()), target) {
		return "", nil
	}
	// The place is spelled out, because the line masks whatever looks like a key.
	if dir, ok := strings.CutPrefix(target, "local:"); ok {
		dir, err := config.LocalFolder(dir)
		return "It opens or creates an account in the folder " + dir + ".", err
	}
	switch endpoint, key, err := account.SplitTarget(target); {
	case err != nil:
		return "", shell.Usage(err)
	case settings.AuthorityHost != "":
		return "It points the shell at " + endpoint + ", and signs in at " + settings.AuthorityHost + ".", nil
	case loopback.IsURL(endpoint) || key != "" && endpoint == c.State().Endpoint:
		return "", nil
	case key != "":
		return "It points the shell at " + endpoint + ".", nil
	default:
		// Even on the current endpoint, the user's identity can have more rights than the credential in use.
		return "It points the shell at " + endpoint + ", and may sign in there as you.", nil
	}
}

func runConnect(ctx context.Context, c *shell.Call) (result.Result, error) {
	if !c.Has("connectionString") {
		return showConnection(ctx, c)
	}
	if err := c.Connect(ctx, settingsOf(c, c.Text("connectionString"))); err != nil {
		return result.Result{}, err
	}
	endpoint := c.State().Endpoint
	return result.Of(connectionStatus{"connection", true, endpoint}).Saying("Connected to %s.", endpoint), nil
}

type connectionStatus struct {
	Type      string `json:"type"`
	Connected bool   `json:"connected"`
	Endpoint  string `json:"endpoint,omitempty"`
}

// rootOf returns the path of a named connection's root or, for "", of the default one's.
func rootOf(connection string) string { return strings.TrimPrefix(connection+":/", ":") }

func showConnection(ctx context.Context, c *shell.Call) (result.Result, error) {
	state := c.State()
	if !state.Connected && !state.Offered {
		return result.Of(connectionStatus{Type: "connection"}).Saying("Not connected. Try 'connect local'."), nil
	}
	target, err := c.Resolve(ctx, rootOf(state.Connection))
	if err != nil {
		return result.Result{}, err
	}
	connection := target.Connection()
	var resourceID string
	if connection.Management != nil {
		resourceID = connection.Management.ResourceID()
	}
	return result.Of(struct {
		connectionStatus
		AccountID       string   `json:"accountId"`
		ARMAccountID    *string  `json:"armAccountId"`
		ConnectionMode  string   `json:"connectionMode"`
		ReadRegions     []string `json:"readRegions"`
		WriteRegions    []string `json:"writeRegions"`
		CurrentLocation *string  `json:"currentLocation"`
	}{
		connectionStatus{"connection", true, connection.Endpoint},
		connection.Description.ID, orNull(resourceID), "Gateway",
		connection.Description.ReadRegions, connection.Description.WriteRegions, state.Location(),
	}).Saying("Connected to %s with %s, at %s.", connection.Endpoint, connection.Credential.Type, state.Path), nil
}
