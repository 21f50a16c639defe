package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// PutConnection saves the named connection in a config file or, with nil, removes it. Unless it may replace one, the name must be free.
// The rest of the file keeps its order and its placeholders, and a result that would not load is not written.
func PutConnection(path, name string, connection *Connection, replace bool, env Environment) error {
	return files.Locked(path, func() error {
		text, err := readFile(path)
		if err != nil {
			return err
		}
		if _, err := parse(text, env); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		file := rawjson.ParseObject(text)
		entries := slices.Collect(rawjson.Elements(file.Get("connections")))
		count := len(entries)
		entries = slices.DeleteFunc(entries, func(entry json.RawMessage) bool { return rawjson.Text(rawjson.Get(entry, "name")) == name })
		if len(entries) < count && !replace {
			return fmt.Errorf("another shell has saved a connection named %q; start this one again to use it, or choose another name", name)
		}
		if connection != nil {
			entries = append(entries, rawjson.From(connection))
		}
		file.Set("connections", rawjson.Join(entries))
		if _, err := parse(file.Bytes(), env); err != nil {
			return err
		}
		return writeJSON(path, file.Bytes())
	})
}

func writeJSON(path string, value []byte) error {
	var text bytes.Buffer
	if err := json.Indent(&text, value, "", "  "); err != nil {
		return err
	}
	return files.Write(files.Anywhere, path, append(text.Bytes(), '\n'), 0o600)
}
