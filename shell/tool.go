package shell

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// ToolCall is a call from an MCP client. Its arguments are bound as values, and never parsed as a command line.
type ToolCall struct {
	Caller    Caller
	Name      string
	Arguments json.RawMessage
	Listener  Listener
	// Approved is the confirmation that the user has given for this very call, if any.
	Approved *Confirmation
	// Unannounced keeps a read that serves a resource or a completion out of the echo and the history.
	Unannounced bool
	// Deliver takes the output, also of a command that failed, while the call holds the lock.
	// It returns the error of the rows, if they fail.
	Deliver func(*Call, result.Result) error
}

// Receipt is what a tool call cost and where it left its caller, whether or not it succeeded.
type Receipt struct {
	Charge  float64
	Charged bool // a request reported a charge
	State   State
}

// Tools returns the commands that MCP callers can use.
func (s *Shell) Tools() []*Command {
	return slices.DeleteFunc(slices.Clone(s.commands), func(c *Command) bool { return s.withholds(c) != "" })
}

// ToolParams returns the parameters of a command that MCP callers can use, hidden ones included.
func (s *Shell) ToolParams(command *Command) []Param {
	var params []Param
	for _, param := range command.params {
		lacks := param.Needs &^ s.options.Grants
		// The person can add named connections while the server runs, so that parameter is only hidden.
		if param.Hidden = param.Hidden || lacks != 0; !param.TerminalOnly && lacks&^GrantNamed == 0 {
			params = append(params, param)
		}
	}
	return params
}

// Grants returns what MCP callers may do.
func (s *Shell) Grants() Grant { return s.options.Grants }

// withholds returns why MCP callers cannot use a command at all, or "".
func (s *Shell) withholds(command *Command) string {
	needs := command.Needs
	if command.Effect >= Writes {
		needs |= GrantWrites
	}
	switch lacks := needs &^ s.options.Grants; {
	case command.TerminalOnly != "":
		return command.TerminalOnly
	case lacks&GrantWrites != 0:
		return readOnlyReason
	case lacks != 0:
		return "this server's configuration does not allow it"
	}
	return ""
}

const readOnlyReason = "this server is read-only"

// Invoke runs a tool call in its turn. When the call needs the user's approval, nothing
// runs and the error is a [*Confirmation], to be given back in Approved.
func (s *Shell) Invoke(ctx context.Context, request ToolCall) (Receipt, error) {
	request.Caller.Tool = true
	call, err := s.bindTool(request)
	if err == nil {
		ctx, call.job, err = s.begin(ctx, request.Caller, request.Listener)
	}
	if err != nil {
		return Receipt{State: s.State(request.Caller)}, err
	}
	defer call.job.end()
	err = s.invoke(ctx, call, request)
	receipt := Receipt{State: s.State(request.Caller)}
	receipt.Charge, receipt.Charged = call.job.meter.Charge()
	return receipt, err
}

func (s *Shell) bindTool(request ToolCall) (*Call, error) {
	command := s.Command(request.Name)
	if command == nil {
		var names []string
		for _, tool := range s.Tools() {
			names = append(names, tool.Name)
		}
		if near := suggest.Nearest(request.Name, names); near != "" {
			return nil, Usagef("there is no tool %q; did you mean %q?", request.Name, near)
		}
		return nil, Usagef("there is no tool %q; list the tools to see those there are", request.Name)
	}
	if reason := s.withholds(command); reason != "" {
		return nil, Usagef("%s is not available over MCP: %s", command.Name, reason)
	}
	bound, err := bindValues(command, s.ToolParams(command), request.Arguments)
	call := &Call{Command: command, args: bound}
	if err == nil && call.Effect() >= Writes && s.options.Grants&GrantWrites == 0 {
		err = fmt.Errorf("%w: %s", account.ErrRefused, readOnlyReason)
	}
	return call, err
}

func (s *Shell) invoke(ctx context.Context, call *Call, request ToolCall) (err error) {
	// One caller's fault must not take the prompt and every other caller down.
	defer panics.Recover(&err)
	call.keepStrings(ctx, request.Arguments)
	if err := call.clear(ctx, request.Approved); err != nil {
		return err
	}
	if s.options.Announce != nil && !request.Unannounced {
		s.options.Announce(call)
	}
	output, err := call.run(ctx)
	if deliverErr := request.Deliver(call, output); err == nil {
		err = deliverErr
	}
	return call.withChoices(ctx, err)
}

// withChoices adds the names that there are to an error about a database or container that is not.
func (c *Call) withChoices(ctx context.Context, err error) error {
	if !account.IsNotFound(err) || c.Command.Target < DatabaseLevel {
		return err
	}
	ctx = c.context(ctx)
	target, targetErr := c.locate(ctx)
	if targetErr != nil {
		return err
	}
	if _, missing := target.Layout(ctx, target.Path); target.Path.Container != "" && missing == nil {
		return err // It is an item that is missing.
	}
	target.Path.Container = ""
	if _, missing := target.Database(ctx, target.Path.Database); missing != nil {
		target.Path.Database = ""
	}
	return fmt.Errorf("%w%s", err, target.Choices(ctx))
}
