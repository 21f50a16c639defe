package app

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/shell"
)

// Authenticate says who sent an HTTP request.
type Authenticate = func(*http.Request) (shell.Caller, error)

// Authenticator returns the function that finds an HTTP request's caller by its bearer token,
// or nil where no token is required. The shared token, if any, is that of the caller who shares the prompt.
func (a *App) Authenticator(sharedToken string) (Authenticate, error) {
	// Looking up a digest takes no time that depends on how much of a token was right.
	callers := map[[sha256.Size]byte]shell.Caller{}
	for _, known := range a.section.Callers {
		caller := shell.Caller{Tool: true, Name: known.Name, Params: map[string]json.RawMessage{}}
		for name, value := range known.Params {
			caller.Params[name] = json.RawMessage(value)
		}
		callers[sha256.Sum256([]byte(known.Token))] = caller
	}
	switch {
	case sharedToken == "" && len(callers) == 0:
		return nil, nil
	case sharedToken == "":
	case len(callers) > 0:
		return nil, errors.New("--mcp-token cannot be combined with callers in the config file; add a caller instead")
	case len(sharedToken) < config.MinTokenLength:
		return nil, fmt.Errorf("the MCP token is too easy to guess; use at least %d random characters", config.MinTokenLength)
	default:
		callers[sha256.Sum256([]byte(sharedToken))] = shell.Caller{Tool: true}
	}
	return func(r *http.Request) (shell.Caller, error) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		caller, known := callers[sha256.Sum256([]byte(strings.TrimSpace(token)))]
		if !known || !strings.EqualFold(scheme, "Bearer") {
			return caller, errors.New("this server needs a valid bearer token in the Authorization header")
		}
		return caller, nil
	}, nil
}

// maxRoamers bounds the callers who open connections of their own, since the shell never forgets where those are.
const maxRoamers = 1000

// roamers is the names of those callers.
type roamers struct {
	mu    sync.Mutex
	names []string
}

func (r *roamers) admit(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.names, name) {
		return true
	}
	if len(r.names) == maxRoamers {
		return false
	}
	r.names = append(r.names, name)
	return true
}
