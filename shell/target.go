package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
)

// ErrDisconnected means that a command needs an account and there is none.
var ErrDisconnected = errors.New("not connected; run 'connect local' for the built-in account, or connect with an endpoint or a connection string")

// errEmptyConnection keeps a variable that was never filled in from meaning the current account.
var errEmptyConnection = Usagef("a connection's name cannot be empty; give one, or leave it out to use the current connection")

// Target is where a command works: an account as its caller may use it, and a place in it.
type Target struct {
	account.Guarded
	Path account.Path

	connection *account.Connection
}

// Connection describes the target's connection, less any way round the guard.
func (t Target) Connection() account.Connection {
	connection := *t.connection
	connection.Account, connection.Close = t.Guarded, nil
	return connection
}

// Target returns the place that --connection, --database and --container name, filled in from
// the current location down to the command's level. It may be the account or a database.
// A call that writes is refused here if its caller can write nothing there.
func (c *Call) Target(ctx context.Context) (Target, error) {
	target, err := c.locate(ctx)
	if err != nil {
		return Target{}, err
	}
	return target, c.Permit(target)
}

// Permit returns the refusal that the call's writes would get at target, so that nobody is asked
// to approve them and nothing is spent on preparing them. Verbs narrow it to those kinds of write.
func (c *Call) Permit(target Target, verbs ...account.Verb) error {
	if !c.writes() {
		return nil
	}
	return target.Permit(target.Path, verbs...)
}

func (c *Call) locate(ctx context.Context) (Target, error) {
	if c.Has(connectionOption.Name) && c.Text(connectionOption.Name) == "" {
		return Target{}, errEmptyConnection
	}
	target, err := c.root(ctx, c.Text(connectionOption.Name))
	if err != nil {
		return Target{}, err
	}
	path := &target.Path
	path.Database, path.Container = c.Text(databaseOption.Name), c.Text(containerOption.Name)
	if c.Has(databaseOption.Name) && path.Database == "" || c.Has(containerOption.Name) && path.Container == "" {
		return Target{}, Usagef("a database or container name cannot be empty; give one, or leave the option out to use the current location")
	}
	if path.Database == "" && c.Command.Target >= DatabaseLevel {
		here, err := c.here(target)
		if err != nil {
			return Target{}, err
		}
		path.Database = here.Database
		if path.Container == "" && c.Command.Target >= ContainerLevel {
			path.Container = here.Container
		}
	}
	if path.Container != "" && path.Database == "" {
		return Target{}, Usagef("a container needs its database; give --database, or cd into one")
	}
	return target, nil
}

// Database is Target for a command that needs a database. The path may go on to a container.
func (c *Call) Database(ctx context.Context) (Target, error) {
	target, err := c.Target(ctx)
	if err == nil && target.Path.Database == "" {
		err = fmt.Errorf("%s needs a database; give --database, or cd into one%s", c.Command.Name, target.Choices(ctx))
	}
	return target, err
}

// Container is Target for a command that needs a container.
func (c *Call) Container(ctx context.Context) (Target, error) {
	target, err := c.Target(ctx)
	if err == nil && target.Path.Container == "" {
		err = fmt.Errorf("%s needs a container; give --database and --container, or cd into one%s", c.Command.Name, target.Choices(ctx))
	}
	return target, err
}

// Resolve returns the place that a path names: "..", "orders", "/shop/orders", or
// "prod:/shop/orders" on a named connection, "local" or "memory". The place need not exist.
func (c *Call) Resolve(ctx context.Context, text string) (Target, error) {
	name, named := c.Text(connectionOption.Name), c.Has(connectionOption.Name)
	if prefix, rest, ok := strings.Cut(text, ":/"); ok && !strings.Contains(prefix, "/") {
		name, named, text = prefix, true, "/"+rest
	} else if prefix, rest, ok := strings.Cut(text, ":"); ok && slices.Contains(append(c.job.shell.Connections(c.job.caller), "local", "memory"), prefix) {
		return Target{}, Usagef("a path on another connection starts at its root, as in %s:/%s; for that name on this one, write ./%s", prefix, rest, text)
	}
	if named && name == "" {
		return Target{}, errEmptyConnection
	}
	target, err := c.root(ctx, name)
	if err != nil {
		return Target{}, err
	}
	var names []string
	if !strings.HasPrefix(text, "/") {
		here, err := c.here(target)
		if err != nil {
			return Target{}, err
		}
		names = slices.DeleteFunc([]string{here.Database, here.Container}, func(name string) bool { return name == "" })
	}
	for step := range strings.SplitSeq(text, "/") {
		switch step {
		case "", ".":
		case "..":
			names = names[:max(len(names)-1, 0)]
		default:
			names = append(names, step)
		}
	}
	if len(names) > 2 {
		advice := "a path is /database/container"
		if len(names) == 3 && text == names[2] {
			advice = "for another container in this database, write ../" + text
		}
		return Target{}, fmt.Errorf("/%s goes below a container; %s", strings.Join(names, "/"), advice)
	}
	names = append(names, "", "")
	target.Path = account.Path{Database: names[0], Container: names[1]}
	return target, nil
}

// Children lists the databases of an account, or the containers of a database.
func (t Target) Children(ctx context.Context) ([]string, error) {
	if t.Path.Database == "" {
		return t.Databases(ctx)
	}
	containers, err := t.Containers(ctx, t.Path.Database)
	names := make([]string, len(containers))
	for i, container := range containers {
		names[i] = container.Name()
	}
	return names, err
}

// Choices returns the end of an error message that names the target's children, or "" if they cannot be listed.
func (t Target) Choices(ctx context.Context) string {
	names, err := t.Children(ctx)
	switch {
	case err != nil || len(names) == 0:
		return ""
	case t.Path.Database == "":
		return " (databases: " + suggest.List(names) + ")"
	}
	return fmt.Sprintf(" (containers in %s: %s)", t.Path.Database, suggest.List(names))
}

// root returns the top of the named connection, or of the one that the caller gets by default.
func (c *Call) root(ctx context.Context, name string) (Target, error) {
	accounts, caller := c.job.shell.options.Accounts, c.job.caller
	var connection *account.Connection
	var switched bool
	c.job.with(func(n *session) { connection, switched = n.connection, n.byTools.connects != c.job.seen.connects })

	adHoc := connection != nil && connection.Name == ""
	if name == "" && caller.Tool && !adHoc {
		switch names := accounts.Names(caller); len(names) {
		case 0:
		case 1:
			name = names[0]
		default:
			return Target{}, Usagef("there is more than one connection, so give \"connection\": %s", suggest.List(names))
		}
	}
	switch {
	case name != "":
		var err error
		if connection, err = accounts.Named(ctx, caller, name); err != nil {
			return Target{}, err
		}
	case connection == nil:
		return Target{}, ErrDisconnected
	case switched && c.isTypedWrite():
		return Target{}, fmt.Errorf("nothing was changed, because an MCP client connected the shell to %s meanwhile; check the prompt, and enter the line again", connection.Endpoint)
	}
	return Target{Guarded: accounts.Guard(caller, connection), connection: connection}, nil
}

// here returns the current location, which is the root on any connection but the session's.
func (c *Call) here(target Target) (path account.Path, err error) {
	c.job.with(func(n *session) {
		if n.connection != target.connection {
			return
		}
		path, c.relative = n.path, true
		if n.byTools.moves != c.job.seen.moves && c.isTypedWrite() {
			err = fmt.Errorf("nothing was changed, because an MCP client moved the shell to %s meanwhile; check the prompt, and enter the line again", path)
		}
	})
	return path, err
}

func (c *Call) isTypedWrite() bool { return !c.job.caller.Tool && c.Effect() >= Writes }
