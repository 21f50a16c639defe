package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// word is one evaluated argument of a command line.
type word struct {
	option   string // the name in -x, --x=v or --x:v; empty for a positional
	text     string // the positional, or the value attached to the option
	attached bool   // the option came with its value
	// asValue and asPair, if set, spell text so that a string in it is not read as other JSON.
	asValue, asPair string
}

// textFor returns the word as a parameter is to receive it.
func (w word) textFor(param Param) string {
	switch {
	case param.Kind == Key || param.Nullable:
		return cmp.Or(w.asValue, w.text)
	case param.Kind == Pairs:
		return cmp.Or(w.asPair, w.text)
	}
	return w.text
}

// bindWords matches a command line's words to the command's parameters.
func bindWords(command *Command, words []word) (args, error) {
	bound := args{}
	var positionals []word
	for len(words) > 0 {
		next := words[0]
		words = words[1:]
		if next.option == "" {
			positionals = append(positionals, next)
			continue
		}
		option, err := findOption(command, next.option)
		if err != nil {
			return nil, err
		}
		switch {
		case next.attached:
		case option.Kind == Bool:
			next.text = "true"
		case len(words) > 0 && words[0].option == "" && option.takes(words[0].text):
			next, words = words[0], words[1:]
		case option.Bare != "":
			next.text = option.Bare
		default:
			return nil, Usagef("%s needs a value; see 'help %s'", option.Label(), command.Name)
		}
		if err := bound.add(option, next); err != nil {
			return nil, err
		}
	}
	for _, param := range command.params[:len(command.Args)] {
		if len(positionals) == 0 && param.Required {
			return nil, missing(command, param)
		}
		for len(positionals) > 0 && (param.Many || len(bound[param.Name]) == 0) {
			if err := bound.add(param, positionals[0]); err != nil {
				return nil, err
			}
			positionals = positionals[1:]
		}
	}
	switch {
	case len(positionals) > 0 && len(command.Args) == 0:
		return nil, Usagef("%s takes no arguments; see 'help %[1]s' for its options", command.Name)
	case len(positionals) > 0:
		return nil, Usagef("%s takes at most %s, and was given %d; put text with spaces in quotes, or see 'help %[1]s'",
			command.Name, render.Count(len(command.Args), "argument"), len(command.Args)+len(positionals))
	}
	for _, option := range command.Options {
		if option.Required && len(bound[option.Name]) == 0 {
			return nil, missing(command, option)
		}
	}
	return bound, nil
}

func missing(command *Command, param Param) error {
	needed := param.Label()
	if len(param.Choices) > 0 {
		needed += ", " + param.oneOf()
	}
	return Usagef("%s needs %s; see 'help %[1]s'", command.Name, needed)
}

func findOption(command *Command, name string) (Param, error) {
	// A positional true, as in "rmdb old true", can also be spelled as an option.
	options := slices.DeleteFunc(slices.Clone(command.params), func(p Param) bool { return p.positional && p.Kind != Bool || p.ToolOnly })
	var names []string
	for _, option := range options {
		if option.isCalled(name) {
			return option, nil
		}
		if !option.Hidden {
			names = append(names, option.Name)
		}
	}
	if near := suggest.Nearest(name, names); near != "" {
		return Param{}, Usagef("%s has no option --%s; did you mean --%s?", command.Name, name, near)
	}
	return Param{}, Usagef("%s has no option --%s; see 'help %s'", command.Name, name, command.Name)
}

// takes reports whether the word after an option is its value.
func (p Param) takes(text string) bool {
	_, isChoice := p.choice(text)
	return p.Bare == "" || isChoice
}

func (a args) add(param Param, w word) error {
	text := w.textFor(param)
	if param.Sweeps && w.asValue != "" && strings.ContainsAny(text, "*?") {
		return Usagef(`%q comes from JSON, and its * or ? could match other items; to delete an item, write $item | rm *, and for a pattern, $"$pattern"`, text)
	}
	if len(a[param.Name]) > 0 && !param.Many {
		return Usagef("%s is given twice; keep one", param.Label())
	}
	normal, wants := param.normalize(text)
	if wants != "" {
		return Usagef("%s must be %s, not %q", param.Label(), wants, maskKeys(text))
	}
	if param.Complete == FileName {
		normal = files.ExpandHome(normal)
	}
	a[param.Name] = append(a[param.Name], normal)
	return nil
}
