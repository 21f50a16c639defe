package shell

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
)

// bindValues matches a tool call's JSON arguments to the parameters that the caller may use.
// Its errors never repeat a value, which could be a secret.
func bindValues(command *Command, usable []Param, arguments json.RawMessage) (args, error) {
	if rawjson.KindOf(arguments) > rawjson.Null {
		var err error
		if arguments, err = rawjson.Compact(arguments); err != nil || rawjson.KindOf(arguments) != rawjson.Obj {
			return nil, Usagef("the arguments must be a JSON object in which no name is repeated")
		}
	}
	bound := args{}
	for name, value := range rawjson.Members(arguments) {
		i := slices.IndexFunc(usable, func(p Param) bool { return p.isCalledByTools(name) })
		if i < 0 {
			return nil, Usagef("%s has no argument %q; it takes: %s", command.Name, name, toolNames(usable))
		}
		if err := bound.addValue(usable[i], value); err != nil {
			return nil, err
		}
	}
	var gap string
	for _, param := range command.params {
		given := len(bound[param.Name]) > 0
		switch {
		case !given && param.Required:
			return nil, Usagef("%s needs the argument %q", command.Name, param.NameForTools())
		case !param.positional:
		case given && gap != "":
			return nil, Usagef("%q was given without %q, which comes before it on the command line; give both", param.NameForTools(), gap)
		case !given && gap == "":
			gap = param.NameForTools()
		}
	}
	return bound, nil
}

// keepStrings quotes the bound strings that their parameters take for strings, before the call is shown to anyone.
func (c *Call) keepStrings(ctx context.Context, arguments json.RawMessage) {
	for _, param := range c.Command.params {
		if param.MeansString == nil || !c.Has(param.Name) {
			continue
		}
		text := c.Text(param.Name)
		if !json.Valid([]byte(text)) || rawjson.KindOf([]byte(text)) >= rawjson.String {
			continue
		}
		for name, value := range rawjson.Members(arguments) {
			if param.isCalledByTools(name) && rawjson.KindOf(value) == rawjson.String && param.MeansString(c.context(ctx), c, text) {
				c.args[param.Name] = []string{string(rawjson.Quote(text))}
			}
		}
	}
}

func (p Param) isCalledByTools(name string) bool {
	return p.isCalled(name) || strings.EqualFold(name, p.NameForTools())
}

func toolNames(params []Param) string {
	var names []string
	for _, param := range params {
		if !param.Hidden {
			names = append(names, param.NameForTools())
		}
	}
	if len(names) == 0 {
		return "none"
	}
	return suggest.List(names)
}

func (a args) addValue(param Param, value json.RawMessage) error {
	name := param.NameForTools()
	if rawjson.KindOf(value) == rawjson.Null && !param.Nullable && (param.Kind != Key || !param.Required) {
		if param.NotNull {
			return Usagef("%q cannot be null; give it a value, or leave it out", name)
		}
		return nil
	}
	if len(a[param.Name]) > 0 {
		return Usagef("%q is given twice; keep one", name)
	}
	texts, wants := param.textsOf(value)
	for i := 0; i < len(texts) && wants == ""; i++ {
		texts[i], wants = param.normalize(texts[i])
		if choice, _ := param.choice(texts[i]); choice.TerminalOnly != "" {
			return Usagef("%q is not available over MCP: %s", choice.Name, choice.TerminalOnly)
		}
		if param.Complete == FileName && files.StartsAtHome(texts[i]) { // Its echoed line would mean another file.
			wants = "a path within the MCP root folder, where ~ does not mean the home folder"
		}
	}
	if wants != "" {
		return Usagef("%q must be %s", name, wants)
	}
	if len(texts) > 0 {
		a[param.Name] = texts
	}
	return nil
}

// textsOf turns a JSON value into the text that a person would type for it.
func (p Param) textsOf(value json.RawMessage) (texts []string, wants string) {
	if p.Kind == Pairs {
		return pairsOf(value)
	}
	values := []json.RawMessage{value}
	if p.Many && rawjson.KindOf(value) == rawjson.Array {
		values = slices.Collect(rawjson.Elements(value))
	}
	for _, value := range values {
		text := rawjson.Text(value)
		switch kind := rawjson.KindOf(value); {
		case p.Kind == Text && kind != rawjson.String && kind != rawjson.Number:
			return nil, "a string"
		case p.Kind == Int && kind == rawjson.Number && strings.ContainsAny(text, ".eE"):
			n, _ := strconv.ParseFloat(text, 64) // Some clients write 10 as 10.0.
			text = strconv.FormatFloat(n, 'f', -1, 64)
		}
		texts = append(texts, text)
	}
	return texts, ""
}

// pairsOf reads {"name":value} or the SDKs' [{"name":…,"value":…}], either of which may be inside a string.
func pairsOf(value json.RawMessage) (texts []string, wants string) {
	const shape = `an object such as {"@name": "value"}`
	value, err := rawjson.Compact([]byte(rawjson.Text(value)))
	if err != nil || rawjson.KindOf(value) < rawjson.Array {
		return nil, shape
	}
	pairs := rawjson.ParseObject(value)
	for pair := range rawjson.Elements(value) {
		pairs = append(pairs, rawjson.Member{Name: rawjson.Text(rawjson.Get(pair, "name")), Value: rawjson.Get(pair, "value")})
	}
	for _, pair := range pairs {
		if pair.Value == nil || strings.Contains(pair.Name, "=") {
			return nil, shape
		}
		texts = append(texts, pair.Name+"="+string(pair.Value))
	}
	return texts, ""
}
