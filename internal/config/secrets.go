package config

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

const (
	secretsVersion = 1
	// referencePrefix starts the text that stands for a key. No key has a colon.
	referencePrefix = "secret:"
)

// Secrets is the owner-only store of account keys, and of the key that authenticates continuation tokens.
type Secrets struct {
	path    string
	keyring Keyring
	// TokenKey returns the key for continuation tokens. Where it cannot be saved, tokens last as long as the process.
	TokenKey func() []byte
}

// Keyring is the operating system's store of passwords.
type Keyring interface {
	Set(id, key string) error
	Get(id string) (string, error)
	Delete(id string) error
}

type secretsFile struct {
	Version  int        `json:"version"`
	TokenKey string     `json:"tokenKey,omitempty"`
	Keys     []savedKey `json:"keys,omitempty"`
}

type savedKey struct {
	ID string `json:"id"`
	// Endpoint is the only one that the key is sent to. It is empty for a key that was typed without one.
	Endpoint string `json:"endpoint,omitempty"`
	// Key is empty where the keyring has it.
	Key     string `json:"key,omitempty"`
	History bool   `json:"history,omitempty"`
}

// OpenSecrets returns the store in a config folder. It reads nothing until it is used. The keyring may be nil.
func OpenSecrets(folder string, keyring Keyring) *Secrets {
	s := &Secrets{path: filepath.Join(folder, "secrets.json"), keyring: keyring}
	s.TokenKey = sync.OnceValue(func() []byte {
		key := rand.Text()
		_ = s.update(func(file *secretsFile) bool {
			if file.TokenKey != "" {
				key = file.TokenKey
				return false
			}
			file.TokenKey = key
			return true
		})
		return []byte(key)
	})
	return s
}

// IsReference reports whether text stands for a saved key.
func IsReference(text string) bool { return strings.HasPrefix(text, referencePrefix) }

// Save keeps a named connection's key, in the keyring if there is one that works, and returns the reference to it.
func (s *Secrets) Save(endpoint, key string) (reference string, err error) {
	saved := savedKey{ID: newID(), Endpoint: endpoint, Key: key}
	if s.keyring != nil && s.keyring.Set(saved.ID, key) == nil {
		saved.Key = ""
	}
	return referencePrefix + saved.ID, s.update(func(file *secretsFile) bool {
		file.Keys = append(file.Keys, saved)
		return true
	})
}

// Remember keeps a key that was typed, for the history, and returns the reference to it.
func (s *Secrets) Remember(endpoint, key string) (reference string, err error) {
	saved := savedKey{ID: newID(), Endpoint: endpoint, Key: key, History: true}
	err = s.update(func(file *secretsFile) bool {
		for _, known := range file.Keys {
			if known.History && known.Endpoint == endpoint && known.Key == key {
				saved = known
				return false
			}
		}
		file.Keys = append(file.Keys, saved)
		return true
	})
	return referencePrefix + saved.ID, err
}

// Reveal returns the key that a reference stands for, if it was saved for this endpoint.
func (s *Secrets) Reveal(endpoint, reference string) (string, error) {
	file, err := s.read()
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(file.Keys, func(saved savedKey) bool { return referencePrefix+saved.ID == reference })
	switch {
	case i < 0:
		return "", errors.New("the saved key is gone; give the key itself again")
	case file.Keys[i].Endpoint != "" && file.Keys[i].Endpoint != endpoint:
		return "", fmt.Errorf("that saved key belongs to another endpoint; give the key for %s", endpoint)
	case file.Keys[i].Key != "":
		return file.Keys[i].Key, nil
	case s.keyring == nil:
		return "", errors.New("the saved key is in the system's keyring, which is not available here; add the connection again")
	}
	key, err := s.keyring.Get(file.Keys[i].ID)
	if err != nil {
		return "", fmt.Errorf("cannot read the saved key from the system's keyring (%w); unlock it, or add the connection again", err)
	}
	return key, nil
}

// Forget removes a named connection's key.
func (s *Secrets) Forget(reference string) error {
	return s.remove(func(saved savedKey) bool { return !saved.History && referencePrefix+saved.ID == reference })
}

// ForgetHistory removes every key that the history refers to.
func (s *Secrets) ForgetHistory() error {
	return s.remove(func(saved savedKey) bool { return saved.History })
}

func (s *Secrets) remove(chosen func(savedKey) bool) error {
	return s.update(func(file *secretsFile) bool {
		before := len(file.Keys)
		file.Keys = slices.DeleteFunc(file.Keys, func(saved savedKey) bool {
			if chosen(saved) && saved.Key == "" && s.keyring != nil {
				_ = s.keyring.Delete(saved.ID) // The user may have removed it already.
			}
			return chosen(saved)
		})
		return len(file.Keys) < before
	})
}

func (s *Secrets) read() (*secretsFile, error) {
	file := &secretsFile{Version: secretsVersion}
	text, err := files.ReadText(files.Anywhere, s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return nil, err
	}
	// A member of another type does not stop the rest from being read, so a newer file still gives its version.
	switch err := json.Unmarshal(text, file); {
	case file.Version > secretsVersion:
		return nil, fmt.Errorf("%s has format version %d, and this cosmosshell reads %d; install a newer one", s.path, file.Version, secretsVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged; restore it, or delete it and add your keys again", s.path)
	}
	return file, nil
}

// update saves the file if change reports that it changed.
func (s *Secrets) update(change func(*secretsFile) bool) error {
	return files.Locked(s.path, func() error {
		file, err := s.read()
		if err != nil || !change(file) {
			return err
		}
		// A file that came from a backup may be open to others, and a new version would stay so.
		if err := os.Chmod(s.path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return writeJSON(s.path, rawjson.From(file))
	})
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }
