package shell

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// args holds the text of each given parameter by its name.
type args map[string][]string

// Has reports whether the parameter was given.
func (c *Call) Has(name string) bool { return len(c.args[name]) > 0 }

// Texts returns every value of a parameter that takes many.
func (c *Call) Texts(name string) []string { return c.args[name] }

// Text returns a parameter's text, or its default. A choice is spelled as it was declared.
func (c *Call) Text(name string) string {
	if c.Has(name) {
		return c.args[name][0]
	}
	param, _ := c.Command.Param(name)
	return param.Default
}

// Bool returns a Bool parameter.
func (c *Call) Bool(name string) bool { return c.Text(name) == "true" }

// Int returns an Int parameter, or 0.
func (c *Call) Int(name string) int {
	n, _ := strconv.Atoi(c.Text(name)) // Binding has checked it.
	return n
}

// Number returns a Number parameter, or 0.
func (c *Call) Number(name string) float64 {
	n, _ := strconv.ParseFloat(c.Text(name), 64) // Binding has checked it.
	return n
}

// Key returns a Key parameter, or nil when it was not given.
func (c *Call) Key(name string) (account.Key, error) {
	if !c.Has(name) {
		return nil, nil
	}
	key, err := account.ParseKey(c.Text(name))
	return key, Usage(err)
}

// JSON returns a JSON parameter, compacted. When it was not given, it returns the piped input, or nil.
func (c *Call) JSON(name string) (json.RawMessage, error) {
	text := c.Text(name)
	if !c.Has(name) {
		input, err := c.Input.Collect()
		if err != nil || input.Text == nil {
			return input.JSON, err
		}
		name, text = "the piped text", *input.Text
	}
	value, err := rawjson.Compact([]byte(text))
	if err != nil && !c.Has(name) {
		if list, ok := listOf(text); ok {
			return list, nil
		}
	}
	if err != nil {
		return nil, Usage(fmt.Errorf("%s is not valid JSON: %w", name, err))
	}
	return value, nil
}

// listOf reads several JSON values in a row, such as jq's outputs or JSON Lines, as an array.
func listOf(text string) (json.RawMessage, bool) {
	var values []json.RawMessage
	for decoder := jsontext.NewDecoder(strings.NewReader(text)); ; {
		value, err := decoder.ReadValue()
		if err != nil {
			list, invalid := rawjson.Compact(rawjson.Join(values))
			return list, errors.Is(err, io.EOF) && invalid == nil && len(values) > 1
		}
		values = append(values, bytes.Clone(value))
	}
}

// Format returns the output format that --format asks for, or "".
func (c *Call) Format() string {
	if !c.Command.Formats {
		return ""
	}
	return c.Text(formatOption.Name)
}

// Effect returns what this call changes.
func (c *Call) Effect() Effect {
	effect := c.Command.Effect
	for _, param := range c.Command.params {
		if len(param.Choices) > 0 {
			choice, _ := param.choice(c.Text(param.Name))
			effect = max(effect, choice.Effect)
		}
	}
	return effect
}

// writes reports whether the call means to change the account, which a dry run does not.
func (c *Call) writes() bool {
	return c.Effect() >= Writes && !slices.ContainsFunc(c.Command.params, func(p Param) bool { return p.Previews && c.Bool(p.Name) })
}
