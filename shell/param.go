package shell

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Param declares a positional argument or an option.
type Param struct {
	Name    string
	Aliases []string
	// Help is one short sentence. Every byte is sent with each MCP tool list.
	Help     string
	Kind     Kind
	Required bool
	// Many takes the remaining positionals, or an option that is given more than once.
	Many bool
	// Default is the text that is read when none was given.
	Default string
	// Bare, if set, is the text of an option that is given without a value.
	// Such an option takes the next word only if it is one of its choices.
	Bare string
	// Choices, if any, are the only values, in any letter case.
	Choices  []Choice
	Complete Completion

	// Secret marks text that can hold an account key.
	Secret bool
	// Hidden leaves the parameter out of help, completion and the tool's schema.
	Hidden bool
	// TerminalOnly refuses the parameter from MCP callers.
	TerminalOnly bool
	// ToolOnly is for MCP callers alone, and is never echoed.
	ToolOnly bool
	// ToolName is the parameter's name over MCP, where that differs.
	ToolName string
	// NotNull refuses a null from an MCP caller, where taking it as omitted would do more than was meant.
	NotNull bool
	// Nullable is for any JSON value: it takes a null from an MCP caller as the value null.
	Nullable bool
	// MeansString decides on a string such as "42" from an MCP caller, which clients send both for the text and for the number.
	// Otherwise it is read as JSON, like typed text.
	MeansString func(ctx context.Context, c *Call, text string) bool
	// Sweeps marks a pattern for what is deleted, whose wildcards must not come from data.
	Sweeps bool
	// Previews marks the switch with which a command only reports what it would change.
	Previews bool
	// Needs is what MCP callers must be granted to use the parameter.
	Needs Grant

	positional bool
}

// Choice is a subcommand, or another value from a fixed set.
type Choice struct {
	Name    string
	Aliases []string
	Help    string
	Effect  Effect
	// TerminalOnly, if set, is why MCP callers cannot choose it.
	TerminalOnly string
}

// Choices returns plain choices of the given names.
func Choices(names ...string) []Choice {
	choices := make([]Choice, len(names))
	for i, name := range names {
		choices[i].Name = name
	}
	return choices
}

// Kind is the type of a parameter. Commands receive text of that type, whoever calls them.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Bool
	Int
	Number
	JSON  // text that MCP callers may also give as a JSON value
	Key   // a partition key, likewise
	Pairs // name=value, which MCP callers give as an object; use with Many
)

// Completion is what the prompt and the language server offer for a parameter.
type Completion uint8

// The completions.
const (
	Location Completion = iota + 1 // a path such as /database/container
	DatabaseName
	ContainerName
	ConnectionName
	FileName
	CommandName
	QueryText
)

// Positional reports whether the parameter is one of a command's Args.
func (p Param) Positional() bool { return p.positional }

// NameForTools returns the parameter's name over MCP.
func (p Param) NameForTools() string {
	if p.ToolName != "" {
		return p.ToolName
	}
	return p.Name
}

// Label returns the parameter as help and errors spell it: --name or <name>.
func (p Param) Label() string {
	if p.positional {
		return "<" + p.Name + ">"
	}
	return "--" + p.Name
}

func (p Param) isCalled(name string) bool { return answersTo(name, p.Name, p.Aliases) }

func (p Param) choice(name string) (Choice, bool) {
	i := slices.IndexFunc(p.Choices, func(c Choice) bool { return answersTo(name, c.Name, c.Aliases) })
	if i < 0 {
		return Choice{}, false
	}
	return p.Choices[i], true
}

func (p Param) oneOf() string {
	names := make([]string, len(p.Choices))
	for i, choice := range p.Choices {
		names[i] = choice.Name
	}
	return "one of " + strings.Join(names, ", ")
}

func answersTo(typed, name string, aliases []string) bool {
	return strings.EqualFold(typed, name) || slices.ContainsFunc(aliases, func(alias string) bool { return strings.EqualFold(typed, alias) })
}

// normalize returns the one spelling of a valid value, or else what the parameter wants.
func (p Param) normalize(text string) (normal, wants string) {
	if len(p.Choices) > 0 {
		if choice, ok := p.choice(text); ok {
			return choice.Name, ""
		}
		return "", p.oneOf()
	}
	switch p.Kind {
	case Bool:
		if text = strings.ToLower(text); text != "true" && text != "false" {
			return "", "true or false"
		}
	case Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return "", "a whole number that fits 64 bits"
		}
		text = strconv.Itoa(n)
	case Number:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return "", "a number"
		}
		text = strconv.FormatFloat(n, 'f', -1, 64)
	case Pairs:
		if name, _, ok := strings.Cut(text, "="); !ok || name == "" {
			return "", "name=value"
		}
	}
	return text, ""
}
