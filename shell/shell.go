// Package shell is the interpreter that the prompt, scripts and MCP callers share:
// its state, its execution lock, evaluation, and how a command is declared.
package shell

import (
	"cmp"
	"context"
	"encoding/json"
	"os/user"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/recent"
)

// Shell is one interpreter. Its methods are safe for concurrent use.
type Shell struct {
	options  Options
	commands []*Command
	byName   map[string]*Command

	// turn is the execution lock. It is a channel so that waiting for it can be cancelled.
	turn chan struct{}
	// memory is the variables and functions of the script language.
	memory memory

	// mu guards the sessions, which the prompt reads while a command runs.
	mu       sync.Mutex
	main     *session
	apart    recent.Map[*session] // of MCP callers who do not share main, by name
	watchers []func()
}

// Options are what a shell is made of.
type Options struct {
	Commands []Command
	Accounts Accounts
	// Grants is what MCP callers may do. It decides which tools exist; the guard has the last word.
	Grants Grant
	// ToolFiles returns the files that an MCP caller can reach.
	ToolFiles func(Caller) files.Scope
	// MaxPage, if set, caps the rows that an MCP caller gets from one call.
	MaxPage int
	// Announce, if set, is told of each MCP call just before it runs.
	Announce func(*Call)
	// Trace, if set, brackets each command.
	Trace func(ctx context.Context, command string) (_ context.Context, end func(error))
}

// Accounts opens accounts, and decides what each caller may do with them.
type Accounts interface {
	// Open makes a new, unnamed connection.
	Open(ctx context.Context, caller Caller, settings account.Settings) (*account.Connection, error)
	// Names lists the named connections that caller may use.
	Names(caller Caller) []string
	// Named returns the same connection each time, and closes it itself.
	Named(ctx context.Context, caller Caller, name string) (*account.Connection, error)
	// Sees reports whether caller may know of a place.
	Sees(caller Caller, connection *account.Connection, path account.Path) bool
	// Guard returns the account as caller may use it.
	Guard(caller Caller, connection *account.Connection) account.Guarded
	// Budget returns the context for one input line or tool call, with the caller's RU limits.
	Budget(ctx context.Context, caller Caller) context.Context
}

// Caller is who runs a command. The zero value is the person at the prompt.
type Caller struct {
	// Tool is set for MCP callers.
	Tool bool
	// Name identifies an authenticated MCP caller, who has a location and RU totals of its own.
	Name string
	// Params are the values of the parameters in this caller's scopes.
	Params map[string]json.RawMessage
}

// String names the caller, for the records of who did what.
func (c Caller) String() string {
	if c.Tool {
		return strings.TrimSpace("MCP client " + c.Name)
	}
	if person, err := user.Current(); err == nil {
		return person.Username
	}
	return "the user"
}

// New returns a disconnected shell.
func New(options Options) *Shell {
	s := &Shell{
		options: options,
		byName:  map[string]*Command{},
		turn:    make(chan struct{}, 1),
		main:    newSession(),
		apart:   recent.Map[*session]{Keep: (*session).hasOwnConnection},
	}
	for _, declared := range options.Commands {
		command := declared.completed()
		s.commands = append(s.commands, command)
		s.byName[command.Name] = command
		for _, alias := range command.Aliases {
			s.byName[alias] = command
		}
	}
	slices.SortFunc(s.commands, func(a, b *Command) int { return cmp.Compare(a.Name, b.Name) })
	return s
}

// Commands returns every command, by name.
func (s *Shell) Commands() []*Command { return s.commands }

// Command returns the command of this name or alias, or nil.
func (s *Shell) Command(name string) *Command { return s.byName[name] }

// Connections lists the named connections that caller may use.
func (s *Shell) Connections(caller Caller) []string { return s.options.Accounts.Names(caller) }
