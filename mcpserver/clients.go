package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
)

// Launch is how a client reaches the server.
type Launch struct {
	// Executable and Args start the server on stdio, so Args includes --mcp-stdio.
	Executable string
	Args       []string
	// Env is the variables that the server needs, which a client does not pass on by itself.
	Env map[string]string
	// Port, if set, is that of a server that is already running beside a prompt.
	Port int
}

// ClientEntry is what to put in a client's settings.
type ClientEntry struct {
	Text string
	File string // where it goes
}

type client struct {
	name, file string
	section    string
	typed      bool // an entry names its transport
	stdioOnly  bool
}

var clients = []client{
	{name: "vscode", file: ".vscode/mcp.json", section: "servers", typed: true},
	{name: "claude-code", file: ".mcp.json", section: "mcpServers", typed: true},
	{name: "claude-desktop", file: "claude_desktop_config.json", section: "mcpServers", stdioOnly: true},
	{name: "cursor", file: ".cursor/mcp.json", section: "mcpServers"},
	{name: "codex", file: "~/.codex/config.toml", section: "mcp_servers"},
}

// Clients returns the names that [EntryFor] knows.
func Clients() []string {
	names := make([]string, len(clients))
	for i, client := range clients {
		names[i] = client.name
	}
	return names
}

// EntryFor returns the settings with which the named client reaches the server.
func EntryFor(name string, launch Launch) (ClientEntry, error) {
	i := slices.IndexFunc(clients, func(c client) bool { return strings.EqualFold(c.name, name) })
	if i < 0 {
		return ClientEntry{}, fmt.Errorf("there is no MCP client %q; give one of %s", name, suggest.List(Clients()))
	}
	client := clients[i]
	if client.stdioOnly && launch.Port != 0 {
		return ClientEntry{}, fmt.Errorf("%s cannot reach a local port; leave out --mcp, and it will start the server itself", client.name)
	}

	transport, entry := "stdio", rawjson.Object{}
	if launch.Port == 0 {
		entry.Set("command", launch.Executable)
		entry.Set("args", append([]string{}, launch.Args...))
		if len(launch.Env) > 0 {
			entry.Set("env", launch.Env)
		}
	} else {
		transport = "http"
		entry.Set("url", fmt.Sprintf("http://127.0.0.1:%d/", launch.Port))
	}
	if client.typed {
		entry = slices.Insert(entry, 0, rawjson.Member{Name: "type", Value: rawjson.Quote(transport)})
	}

	var text bytes.Buffer
	if strings.HasSuffix(client.file, ".toml") {
		fmt.Fprintf(&text, "[%s.%s]", client.section, serverName)
		for _, setting := range entry {
			for name, value := range rawjson.Members(setting.Value) {
				fmt.Fprintf(&text, "\n%s.%s = %s", setting.Name, name, value)
			}
			if rawjson.KindOf(setting.Value) != rawjson.Obj {
				fmt.Fprintf(&text, "\n%s = %s", setting.Name, setting.Value) // JSON's strings and arrays are also TOML's.
			}
		}
		return ClientEntry{Text: text.String(), File: client.file}, nil
	}
	err := json.Indent(&text, rawjson.From(map[string]any{client.section: map[string]any{serverName: entry}}), "", "  ")
	return ClientEntry{Text: text.String(), File: client.file}, err
}
