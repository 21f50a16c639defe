package shell

import (
	"encoding/json"
	"fmt"

	"github.com/cosmosshell/cosmosshell/internal/account"
)

// session is a connection, a location within it, and what has been spent there.
// Shell.mu guards it.
type session struct {
	connection *account.Connection
	path       account.Path
	// changes counts every change of connection or location, so that away and back is noticed.
	changes uint64
	// byTools counts those that MCP callers made.
	byTools Mark
	// followed is the prompt's connection as a session apart last saw it.
	followed *account.Connection

	meter     *account.Meter
	charged   int
	threshold float64
	warned    bool

	bucket int
	batch  *Batch
	bulk   *Batch
}

// Mark is a moment in the history of MCP callers' changes to the prompt's session.
type Mark struct{ moves, connects uint64 }

// Batch is the operations that the person has queued for batch or bulk.
type Batch struct {
	Account    account.Account
	Path       account.Path
	Key        account.Key
	Operations []account.Operation
	Texts      []json.RawMessage // each operation as it was given
}

// Totals is what a session has spent since it connected.
type Totals struct {
	RequestCharge     float64 `json:"requestCharge"`
	ChargedOperations int     `json:"chargedOperationCount"`
	WarningThreshold  float64 `json:"requestChargeWarningThreshold,omitempty"`
}

// State is a caller's view of the shell at one moment.
type State struct {
	Connected bool
	// Offered means that an MCP caller's tools reach a named connection without its connecting.
	Offered    bool
	Connection string // its name, if it has one
	Endpoint   string
	Local      bool
	ReadOnly   bool
	Path       account.Path
	// Batch is how many operations are queued, or -1 when no batch is open.
	Batch  int
	Totals Totals
	Mark   Mark
}

// Location returns the path as results spell it, or nil when there is no account to work on.
func (s State) Location() *string {
	if !s.Connected && !s.Offered {
		return nil
	}
	return new(s.Path.String())
}

func newSession() *session { return &session{meter: &account.Meter{}} }

// State returns what caller sees now. It never waits for a command.
func (s *Shell) State(caller Caller) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stateOf(caller, s.sessionOf(caller))
}

// Watch calls changed after each change of anyone's connection or location. It must not block.
func (s *Shell) Watch(changed func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, changed)
}

// sessionOf returns the prompt's session, unless the caller is an authenticated one
// or the prompt is somewhere that the caller may not know of.
func (s *Shell) sessionOf(caller Caller) *session {
	accounts, main := s.options.Accounts, s.main
	if !caller.Tool || caller.Name == "" && (main.connection == nil || accounts.Sees(caller, main.connection, main.path)) {
		return main
	}
	own := s.apart.Get(caller.Name)
	if own == nil {
		own = newSession()
		s.apart.Set(caller.Name, own)
	}
	// Without named connections to choose from, the prompt's is the only one there is.
	var offered *account.Connection
	if len(accounts.Names(caller)) == 0 {
		offered = main.connection
	}
	if own.followed != offered {
		own.followed = offered
		own.attach(offered)
	}
	// The person can take a connection back at any time.
	if own.connection != nil && !accounts.Sees(caller, own.connection, account.Path{}) {
		own.attach(nil)
	}
	return own
}

// changesSeenBy counts the changes that void a caller's pending confirmation.
func (s *Shell) changesSeenBy(caller Caller) uint64 {
	var changes uint64
	if own := s.apart.Get(caller.Name); own != nil {
		changes = own.changes
	}
	if caller.Name == "" {
		changes += s.main.changes
	}
	return changes
}

// hasOwnConnection reports whether a session is on an account that its caller opened. Any other can be forgotten,
// which takes its caller back to the root. Forgetting this one would send the next call to another account.
func (n *session) hasOwnConnection() bool {
	return n.connection != nil && n.connection.ByTool && n.connection != n.followed
}

func (s *Shell) stateOf(caller Caller, n *session) State {
	state := State{Path: n.path, Batch: -1, Mark: n.byTools, Totals: Totals{n.meter.RU(), n.charged, n.threshold}}
	if c := n.connection; c != nil {
		state.Connected, state.Connection, state.Endpoint, state.Local, state.ReadOnly = true, c.Name, c.Endpoint, c.Local, c.ReadOnly
	} else if caller.Tool {
		state.Offered = len(s.options.Accounts.Names(caller)) > 0
	}
	if n.batch != nil {
		state.Batch = len(n.batch.Operations)
	}
	return state
}

// attach starts afresh at the root of a connection, or of none.
func (n *session) attach(connection *account.Connection) {
	n.connection, n.path = connection, account.Path{}
	n.meter, n.charged, n.warned = &account.Meter{}, 0, false
	n.bucket, n.batch, n.bulk = 0, nil, nil
	n.changes++
}

// count adds a finished command, and returns the warning that is due, if any.
func (n *session) count(charge float64) (warning string) {
	if charge > 0 {
		n.charged++
	}
	if n.warned || n.threshold <= 0 || n.meter.RU() < n.threshold {
		return ""
	}
	n.warned = true
	return fmt.Sprintf("this session has used %g RU, and its warning threshold is %g RU", n.meter.RU(), n.threshold)
}

// setThreshold sets the charge at which the session warns, and re-arms the warning.
func (n *session) setThreshold(ru float64) { n.threshold, n.warned = max(ru, 0), false }
