package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/mcpserver"
	"github.com/cosmosshell/cosmosshell/shell"
)

// printClientEntry prints the settings with which an MCP client reaches the server that the other flags describe.
func printClientEntry(console *shell.Console, given flags) (err error) {
	launch := mcpserver.Launch{Args: []string{"--mcp-stdio"}, Port: int(given.number("--mcp"))}
	if launch.Executable, err = os.Executable(); err != nil {
		return err
	}
	if _, key, _ := account.SplitTarget(given["--connect"]); key != "" && launch.Port == 0 {
		return errors.New("a client's settings are no place for a key; save the connection with 'connections add NAME … --mcp', and leave out --connect")
	}
	if dir := os.Getenv(config.FolderVariable); dir != "" {
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		launch.Env = map[string]string{config.FolderVariable: dir}
	}
	for _, declared := range declaredFlags {
		value, has := given[declared.name]
		if !has || declared.name == "--mcp-config" || declared.name == "--mcp-stdio" {
			continue
		}
		if launch.Port == 0 && slices.Contains(notWithStdio, declared.name) {
			return fmt.Errorf("%s cannot be in the entry of a server that the client starts; leave it out, or give --mcp a fixed port", declared.name)
		}
		// The client starts the server in a folder of its own choosing.
		if dir, isLocal := strings.CutPrefix(value, "local:"); isLocal {
			dir, err = config.LocalFolder(dir)
			value = "local:" + dir
		} else if value != "" && declared.takesPath() {
			value, err = filepath.Abs(value)
		}
		if err != nil {
			return err
		}
		if launch.Args = append(launch.Args, declared.name); value != "" {
			launch.Args = append(launch.Args, value)
		}
	}
	entry, err := mcpserver.EntryFor(given["--mcp-config"], launch)
	if err != nil {
		return err
	}
	console.Notice("Put this in " + entry.File + ":")
	if given.has("--mcp-token") {
		defer console.Notice(`Also have the client send the header "Authorization: Bearer" with your token.`)
	}
	_, err = fmt.Println(entry.Text)
	return err
}
