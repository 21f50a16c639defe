package config_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/config"
)

func environment(name string) (string, bool) {
	value, set := map[string]string{"PROD_KEY": `k"ey`, "ACME_TOKEN": "0123456789abcdef", "TENANT": "acme"}[name]
	return value, set
}

func load(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path, environment)
}

func TestVersion1Opens(t *testing.T) {
	loaded, err := config.Load("testdata/v1/config.json", environment)
	if err != nil {
		t.Fatal(err)
	}
	if got := loaded.Connections[0].ConnectionString; !strings.HasSuffix(got, `AccountKey=k"ey`) {
		t.Errorf("connection string = %s", got)
	}
	if got := string(loaded.MCP.Callers[0].Params["tenant"]); got != `"acme"` {
		t.Errorf("tenant = %s", got)
	}
	if want := filepath.Join("testdata", "v1", "audit.jsonl"); loaded.MCP.Audit != want {
		t.Errorf("audit = %s, want it beside the file", loaded.MCP.Audit)
	}
	secrets := config.OpenSecrets("testdata/v1", keyring{"inthekeyring2345": "cmluZw=="})
	for id, want := range map[string]string{"4fhd3mtxq2b7c6ke": "c2F2ZWQ=", "inthekeyring2345": "cmluZw==", "fromthehistory23": "dHlwZWQ="} {
		if key, err := secrets.Reveal("https://dev.example/", "secret:"+id); key != want {
			t.Errorf("the key %s = %q, %v", id, key, err)
		}
	}
}

func TestSecretsFromElsewhere(t *testing.T) {
	for text, want := range map[string]string{`{"version":2,"keys":{}}`: "format version 2", `{"version":1,"keys":{}}`: "damaged", `{"version":1}`: ""} {
		path := filepath.Join(t.TempDir(), "secrets.json")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := config.OpenSecrets(filepath.Dir(path), nil).Save("https://a.example/", "a2V5")
		after, _ := os.ReadFile(path)
		info, _ := os.Stat(path)
		switch {
		case want != "" && (err == nil || !strings.Contains(err.Error(), want) || string(after) != text):
			t.Errorf("%s: got %v, and the file holds %s", text, err, after)
		case want == "" && (err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600):
			t.Errorf("a key went into a file of mode %v: %v", info.Mode(), err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                                  `needs "version": 1`,
		`{"version":2,"new":1}`:               "format version 2",
		"{\"version\":1,\n\"Mcp\":{}}":        `line 2: unknown key "Mcp"`,
		`{"version":1,"mcp":{"rawSQL":1}}`:    "rawSql",
		`{"version":1,"mcp":{"rawSql":"no"}}`: "must be true or false",
		`{"version":1,"version":1}`:           "given twice",
		"{\"version\":1,\n}":                  "not valid JSON",
		`{"version":1,"connections":[{"name":"a","connectionString":"${env:NOPE}"}]}`:                                   "NOPE is not set",
		`{"version":1,"connections":[{"name":"a","connectionString":"local"},{"name":"A","connectionString":"local"}]}`: `two connections named "A"`,
		`{"version":1,"connections":[{"name":"local","connectionString":"memory"}]}`:                                    "built-in account",
		`{"version":1,"connections":[{"name":"a","connectionString":"x","readOnly":"AccountKey=hunter2"}]}`:             "/connections/0/readOnly",
		`{"version":1,"mcp":{"containers":[{"connection":"gone","path":"/a/b"}]}}`:                                      `"gone"`,
		"": "it is empty",
		`{"version":1,"mcp":{"containers":null}}`:                                          `"/mcp/containers" is null`,
		`{"version":1,"mcp":{"containers":[{"path":"/a/b","hide":null}]}}`:                 `"/mcp/containers/0/hide" is null`,
		`{"version":1,"mcp":{"containers":[{"path":"/a/b","where":""}]}}`:                  `an empty "where"`,
		`{"version":1,"mcp":{"callers":[{"name":"a","token":"${TOKEN_OF_hunter2}"}]}}`:     "/mcp/callers/0/token: a placeholder is misspelled",
		`{"version":1,"mcp":{"callers":[{"name":"a","token":"${env:TOKEN_OF_A_CALLER"}]}}`: "a placeholder is misspelled",
		`{"version":1,"mcp":{"callers":[{"name":"a","token":"hunter2"}]}}`:                 "at least 16",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAnEmptyAllowlistIsNotAMissingOne(t *testing.T) {
	loaded, err := load(t, "\uFEFF"+`{"version":1,"mcp":{"containers":[]}}`)
	if err != nil || loaded.MCP.Containers == nil {
		t.Errorf("got %+v, %v", loaded, err)
	}
}

type keyring map[string]string

func (k keyring) Set(id, key string) error { k[id] = key; return nil }
func (k keyring) Delete(id string) error   { delete(k, id); return nil }
func (k keyring) Get(id string) (string, error) {
	if k[id] == "" {
		return "", errors.New("no such entry")
	}
	return k[id], nil
}

func TestSecrets(t *testing.T) {
	const endpoint = "https://a.example/"
	dir, ring := filepath.Join(t.TempDir(), "config"), keyring{}
	secrets := config.OpenSecrets(dir, ring)
	saved, errSaved := secrets.Save(endpoint, "savedkey")
	typed, errTyped := secrets.Remember(endpoint, "typedkey")
	if err := errors.Join(errSaved, errTyped); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(filepath.Join(dir, "secrets.json"))
	if bytes.Contains(file, []byte("savedkey")) || len(ring) != 1 {
		t.Errorf("the saved key is not in the keyring alone: %s", file)
	}
	for _, path := range []string{dir, filepath.Join(dir, "secrets.json")} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not owner-only: %v", path, err)
		}
	}
	if key, err := secrets.Reveal("https://b.example/", typed); err == nil {
		t.Errorf("another endpoint got the key %s", key)
	}
	if !bytes.Equal(secrets.TokenKey(), config.OpenSecrets(dir, nil).TokenKey()) {
		t.Error("the token key did not last")
	}

	if err := secrets.ForgetHistory(); err != nil {
		t.Fatal(err)
	}
	if _, err := secrets.Reveal(endpoint, typed); err == nil {
		t.Error("the typed key outlived the history")
	}
	if key, err := secrets.Reveal(endpoint, saved); key != "savedkey" {
		t.Errorf("the saved key = %q, %v", key, err)
	}
	if err := secrets.Forget(saved); err != nil || len(ring) != 0 {
		t.Errorf("the keyring still has %v, %v", ring, err)
	}
}
