// Package config reads the config folder: config.json, named connections and secrets.
package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
)

const (
	formatVersion = 1
	// ConnectionsVariable can hold the same array as "connections" in the file.
	ConnectionsVariable = "COSMOSDB_SHELL_CONNECTIONS"
)

// Config is config.json, with its placeholders filled in.
type Config struct {
	Version     int          `json:"version"`
	Connections []Connection `json:"connections"`
	// MCP is nil where the file has no such section.
	MCP *MCP `json:"mcp"`
}

// Environment looks a variable up, as [os.LookupEnv] does.
type Environment func(name string) (value string, set bool)

// Get returns a variable's value, or "".
func (e Environment) Get(name string) string {
	value, _ := e(name)
	return value
}

// FolderVariable names another config folder.
const FolderVariable = "COSMOSDB_SHELL_CONFIG_DIR"

// Folder returns the config folder, which may not exist yet.
func Folder(env Environment) (string, error) {
	if dir := env.Get(FolderVariable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; set COSMOSDB_SHELL_CONFIG_DIR to a folder for history and settings", err)
	}
	return filepath.Join(dir, "cosmosshell"), nil
}

// Load reads a config file, which may be missing, and the connections in the environment.
func Load(path string, env Environment) (*Config, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	config, err := parse(text, env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if config.MCP != nil && config.MCP.Audit != "" && !filepath.IsAbs(config.MCP.Audit) {
		config.MCP.Audit = filepath.Join(filepath.Dir(path), config.MCP.Audit)
	}
	return config, nil
}

func readFile(path string) ([]byte, error) {
	text, err := files.ReadText(files.Anywhere, path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Appendf(nil, `{"version":%d}`, formatVersion), nil
	}
	return text, err
}

func parse(text []byte, env Environment) (*Config, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf(`it is empty; write {"version": %d} in it, or delete it`, formatVersion)
	}
	var header struct{ Version int }
	if json.Unmarshal(text, &header) == nil && header.Version > formatVersion {
		return nil, fmt.Errorf("it has format version %d, and this cosmosshell reads %d; install a newer one", header.Version, formatVersion)
	}
	var config Config
	if err := decode(text, &config, env); err != nil {
		return nil, err
	}
	if config.Version != formatVersion {
		return nil, fmt.Errorf(`it needs "version": %d`, formatVersion)
	}
	if config.MCP != nil {
		if err := config.MCP.expandParams(env); err != nil {
			return nil, err
		}
	}
	if text := strings.TrimSpace(env.Get(ConnectionsVariable)); text != "" {
		var more []Connection
		if err := decode([]byte(text), &more, env); err != nil {
			return nil, fmt.Errorf("%s: %w", ConnectionsVariable, err)
		}
		for _, connection := range more {
			connection.FromEnvironment = true
			config.Connections = append(config.Connections, connection)
		}
	}
	for i := range config.Connections {
		config.Connections[i].ConnectionString = strings.TrimSpace(config.Connections[i].ConnectionString)
	}
	return &config, cmp.Or(checkConnections(config.Connections), config.MCP.check(config.Connections))
}
