package assist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/nosql"
	sql "github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// Fault is something wrong with the text.
type Fault struct {
	syntax.Span
	Message string
	Code    string // the service's, for a fault in a query
	// Doubt is set where the text may yet be right, as a call to a function from another file is.
	Doubt bool
}

// Faults checks the text, and the queries in it, without running anything.
func (d *Document) Faults() (faults []Fault) {
	if !d.IsQuery() {
		faults = d.scriptFaults()
	}
	for _, q := range d.queries {
		if q.template || q.isBlank() || q.call != nil && !d.isWholeQuery(q) {
			continue
		}
		if fault := q.compile(); fault != nil {
			faults = append(faults, Fault{Span: q.outer(fault.Span), Message: fault.Message, Code: fault.Code})
		}
	}
	return faults
}

func (d *Document) scriptFaults() (faults []Fault) {
	program, err := syntax.ParseFile(d.Text)
	if fault, failed := errors.AsType[*syntax.Error](err); failed {
		faults = append(faults, Fault{Span: fault.Span, Message: fault.Message})
	}
	functions := d.functions()
	syntax.Walk(program, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.Command)
		if !isCall || call.Exec {
			return true
		}
		name := call.Name.Range().In(d.Text)
		switch command := d.engine.shell.Command(name); {
		case slices.Contains(functions, name) || isScript(name):
		case command == nil:
			faults = append(faults, Fault{Span: call.Name.Range(), Message: d.unknownCommand(name, functions), Doubt: true})
		default:
			if err := command.Check(call.Args); err != nil {
				faults = append(faults, Fault{Span: call.Span, Message: err.Error()})
			}
		}
		return true
	})
	return faults
}

func (d *Document) unknownCommand(name string, functions []string) string {
	if strings.EqualFold(name, "select") {
		return `a bare SELECT runs only at the prompt; in a script, write query "SELECT …"`
	}
	known := slices.Clone(functions)
	for _, command := range d.engine.shell.Commands() {
		known = append(known, command.Name)
	}
	if near := suggest.Nearest(name, known); near != "" {
		return fmt.Sprintf("there is no command or function %s; did you mean %s?", name, near)
	}
	return fmt.Sprintf("there is no command or function %s; define it with def", name)
}

func (q *query) isBlank() bool {
	return !slices.ContainsFunc(q.tokens, func(token sql.Token) bool { return token.Kind != sql.TokenComment })
}

// compile returns the query's first fault, or nil. It trusts that each UDF exists.
func (q *query) compile() *sql.Error {
	anyUDF := func(string) (nosql.UDF, bool) {
		return func(context.Context, []value.Value) (value.Value, error) { return value.Undefined, nil }, true
	}
	_, err := nosql.Compile(q.text, nosql.Options{UDF: anyUDF})
	fault, _ := errors.AsType[*sql.Error](err)
	return fault
}

// Unfinished reports whether typed text needs another line before it can run.
// A semicolon or an empty line ends any query, as the service may know syntax that we don't.
func (d *Document) Unfinished() bool {
	if strings.EqualFold(strings.TrimSpace(d.Text), "select") {
		return !strings.Contains(d.Text, "\n")
	}
	if !d.IsQuery() || d.pipe != "" {
		_, err := syntax.Parse(d.Script() + "\n")
		return syntax.IsIncomplete(err)
	}
	q := d.queries[len(d.queries)-1]
	if q.isBlank() || strings.HasSuffix(strings.TrimRight(d.Text, " \t"), "\n") {
		return false
	}
	if strings.HasSuffix(d.Text, `\`) {
		return true
	}
	tree, err := sql.Parse(q.text)
	if fault, failed := errors.AsType[*sql.Error](err); failed {
		return fault.Start == len(q.text)
	}
	const ungrouped = "SC2102"
	switch fault := q.compile(); {
	case fault == nil:
		return false
	case len(tree.From) == 0:
		return slices.ContainsFunc(q.tokens, func(token sql.Token) bool { return isDot(token) || token.Text == "*" })
	default:
		return fault.Code == ungrouped && len(tree.GroupBy)+len(tree.OrderBy) == 0
	}
}
