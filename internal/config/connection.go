package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

// Connection is a named connection.
type Connection struct {
	Name string `json:"name"`
	// ConnectionString is anything that connect takes. Its key may be a reference into [Secrets].
	ConnectionString string `json:"connectionString"`
	ReadOnly         bool   `json:"readOnly,omitempty"`
	// MCP lets MCP callers use the connection.
	MCP bool `json:"mcp,omitempty"`

	// Credential is one of [Credentials]. Without it, a key in the connection string is used, or else the default chain.
	Credential    string `json:"credential,omitempty"`
	ClientID      string `json:"clientId,omitempty"` // of a user-assigned managed identity
	Tenant        string `json:"tenant,omitempty"`
	Hint          string `json:"hint,omitempty"`
	AuthorityHost string `json:"authorityHost,omitempty"`
	Subscription  string `json:"subscription,omitempty"`
	ResourceGroup string `json:"resourceGroup,omitempty"`
	Priority      string `json:"priority,omitempty"`

	// Managed marks an entry that the connection manager app made, and so may change.
	Managed         bool `json:"managed,omitempty"`
	FromEnvironment bool `json:"-"`
}

// The values of [Connection.Credential].
const (
	DefaultChain    = "default"
	AzureCLI        = "azure-cli"
	ManagedIdentity = "managed-identity"
)

// Credentials lists the values of [Connection.Credential].
var Credentials = []string{DefaultChain, AzureCLI, ManagedIdentity}

// IsBuiltIn reports whether a target is the local account: local, local:DIR or memory.
func IsBuiltIn(target string) bool {
	return target == "local" || target == "memory" || strings.HasPrefix(target, "local:")
}

// LocalFolder returns the absolute folder for the DIR of local:DIR. A ~ at its start is the home folder, which no shell expands in that place.
func LocalFolder(dir string) (string, error) {
	if dir == "" {
		return "", errors.New("local: lacks its folder; give one, as in local:data")
	}
	if err := files.CheckName(dir); err != nil {
		return "", err
	}
	return filepath.Abs(files.ExpandHome(dir))
}

// check calls a connection by its number until its name is known to be one, and not a misplaced key.
func (c Connection) check(number int) error {
	isOdd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_.", r)
	}
	switch {
	case c.Name == "" || len(c.Name) > 64 || strings.ContainsFunc(c.Name, isOdd):
		return fmt.Errorf(`connection %d needs a "name" of up to 64 letters, digits, dots, hyphens and underscores`, number)
	case IsBuiltIn(c.Name):
		return fmt.Errorf("a connection cannot be named %q, which means the built-in account; choose another name", c.Name)
	case c.ConnectionString == "":
		return fmt.Errorf(`the connection %q needs "connectionString": an endpoint, a connection string or local`, c.Name)
	case c.Credential != "" && !slices.Contains(Credentials, c.Credential):
		return fmt.Errorf(`the connection %q: "credential" must be one of %s`, c.Name, strings.Join(Credentials, ", "))
	case c.ClientID != "" && c.Credential != ManagedIdentity:
		return fmt.Errorf(`the connection %q: "clientId" needs "credential": %q`, c.Name, ManagedIdentity)
	case c.Priority != "" && c.Priority != "high" && c.Priority != "low":
		return fmt.Errorf(`the connection %q: "priority" must be high or low`, c.Name)
	case (c.Subscription == "") != (c.ResourceGroup == ""):
		return fmt.Errorf(`the connection %q needs both a subscription and a resource group, or neither`, c.Name)
	}
	return nil
}

func checkConnections(connections []Connection) error {
	for i, connection := range connections {
		if err := connection.check(i + 1); err != nil {
			return err
		}
		if slices.ContainsFunc(connections[:i], func(c Connection) bool { return strings.EqualFold(c.Name, connection.Name) }) {
			return fmt.Errorf("there are two connections named %q; rename or remove one", connection.Name)
		}
	}
	return nil
}
