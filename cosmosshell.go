// Package cosmosshell embeds the cosmosshell MCP server in a Go program, behind that program's own authentication.
//
// The connections, the allowlist, the scopes and the budgets come from a config file, as they do for the cosmosshell command.
package cosmosshell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/cosmosshell/cosmosshell/internal/app"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/worker"
	"github.com/cosmosshell/cosmosshell/mcpserver"
	"github.com/cosmosshell/cosmosshell/shell"
)

// Options configure a [Server].
type Options struct {
	// Caller says who sent a request, and is asked about every one. An error is answered with 401.
	// It is required: the server itself checks no credentials, and no Host or Origin header.
	Caller func(*http.Request) (Caller, error)

	// ConfigDir holds secrets and notes. The default is that of the cosmosshell command.
	ConfigDir string
	// ConfigFile defaults to config.json in ConfigDir.
	ConfigFile string
	// Connect, if set, is opened at the start, as by the --connect flag.
	Connect string
	// Demo adds the sample database to Connect, which must be a local account such as "memory".
	Demo     bool
	ReadOnly bool
	// Root is the only folder whose files callers can use. By default they can use none.
	Root string
}

// Caller is an authenticated MCP client. Each name has its own location, RU totals, continuation tokens and confirmations.
type Caller struct {
	Name string
	// Params are the values of the scopes' parameters: "tenant" for @tenant.
	Params map[string]any
}

// Server is an [http.Handler] that serves MCP at / and /mcp. Use [http.StripPrefix] to mount it elsewhere.
type Server struct {
	handler http.Handler
	app     *app.App
	tools   *mcpserver.Server
}

// RunWorker lets a local account run JavaScript, such as a user-defined function in a query. That takes a child
// process, which is this program started again: there, RunWorker never returns. Call it first in main.
// A program that does not call it is never started again, and gets an error in place of the script's result.
func RunWorker() { worker.Serve() }

// New returns a server. The context covers only the start.
func New(ctx context.Context, options Options) (_ *Server, err error) {
	if options.Caller == nil {
		return nil, errors.New("cosmosshell: Options.Caller is required")
	}
	if options.ConfigDir == "" {
		if options.ConfigDir, err = config.Folder(os.LookupEnv); err != nil {
			return nil, err
		}
	}
	s := &Server{}
	s.app, err = app.New(app.Options{
		Env: os.LookupEnv, ConfigDir: options.ConfigDir, ConfigFile: options.ConfigFile,
		ReadOnly: options.ReadOnly, MCP: app.Embedded, MCPRoot: options.Root,
	})
	if err != nil {
		return nil, err
	}
	if options.Connect != "" {
		err = s.app.Shell.Do(ctx, &shell.Console{Out: io.Discard, Err: io.Discard}, "connect", []string{options.Connect}, nil)
	}
	if options.Demo && err == nil {
		err = s.app.CreateDemo(ctx)
	}
	if err == nil {
		s.tools, err = s.app.NewMCPServer(options.authenticate)
	}
	if err != nil {
		return nil, errors.Join(err, s.app.Close())
	}
	s.handler = s.tools.Handler()
	return s, nil
}

func (o Options) authenticate(r *http.Request) (shell.Caller, error) {
	given, err := o.Caller(r)
	if err != nil {
		return shell.Caller{}, err
	}
	if given.Name == "" {
		return shell.Caller{}, errors.New("the caller has no name")
	}
	caller := shell.Caller{Tool: true, Name: given.Name, Params: map[string]json.RawMessage{}}
	for name, value := range given.Params {
		if caller.Params[name], err = json.Marshal(value); err != nil {
			return shell.Caller{}, fmt.Errorf("a parameter of the caller is not JSON: %w", err)
		}
	}
	return caller, nil
}

// ServeHTTP answers one MCP request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Close ends the calls and streams in progress, and closes the accounts. Call it before [http.Server.Shutdown].
func (s *Server) Close() error { return errors.Join(s.tools.Close(), s.app.Close()) }
