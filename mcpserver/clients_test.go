package mcpserver_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/cosmosshell/cosmosshell/mcpserver"
)

var launch = mcpserver.Launch{Executable: `C:\Program Files\"é"\cosmosshell.exe`, Args: []string{"--mcp-stdio", "--demo"}, Env: map[string]string{"COSMOSDB_SHELL_CONFIG_DIR": `C:\settings`}}

func TestClientEntries(t *testing.T) {
	var text strings.Builder
	for _, client := range append(mcpserver.Clients(), "emacs") {
		for _, launch := range []mcpserver.Launch{launch, {Port: 6128}} {
			if entry, err := mcpserver.EntryFor(client, launch); err != nil {
				fmt.Fprintf(&text, "%s: %v\n\n", client, err)
			} else {
				fmt.Fprintf(&text, "%s, in %s\n%s\n\n", client, entry.File, entry.Text)
			}
		}
	}
	snapshot(t, "clients.txt", []byte(text.String()))
}

func TestTheCodexEntryIsTOML(t *testing.T) {
	entry, err := mcpserver.EntryFor("codex", launch)
	must(t, err)
	var settings struct {
		Servers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		} `toml:"mcp_servers"`
	}
	must(t, toml.Unmarshal([]byte(entry.Text), &settings))
	equal(t, settings.Servers["cosmosshell"].Command, launch.Executable)
	same(t, settings.Servers["cosmosshell"].Args, launch.Args...)
	equal(t, fmt.Sprint(settings.Servers["cosmosshell"].Env), fmt.Sprint(launch.Env))
}
