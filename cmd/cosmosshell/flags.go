package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// flag declares one of the binary's flags, for the parser, the help and the completion scripts.
// Package flag cannot read them: some values are optional, and -c takes the rest of the line.
type flag struct {
	name    string
	aliases []string
	value   string // its placeholder; empty for a switch
	choices []string
	help    string // empty hides the flag
	// optional means that the value may be left out, and is then fallback.
	optional bool
	fallback string
	rest     bool // takes all the remaining arguments
	needs    string
	excludes []string
}

const connectPrefix = "--connect-"

var notWithStdio = []string{"--mcp", "--lsp", "--clear-history", "-c", "-k"}

var declaredFlags = []flag{
	{name: "-c", aliases: []string{"/c"}, value: "COMMANDS", rest: true, help: "Run the rest of the line, then quit."},
	{name: "-k", aliases: []string{"/k"}, value: "COMMANDS", rest: true, help: "Run the rest of the line, then open the prompt."},
	{name: "--demo", help: "Add sample data to local, or to the local account of --connect, and start in it."},
	{name: "--connect", value: "TARGET", help: "A name, an endpoint, a connection string, local, local:DIR or memory."},
	{name: "--database", value: "NAME", needs: "--connect", help: "Start in this database."},
	{name: "--container", value: "NAME", needs: "--database", help: "Start in this container."},
	{name: "--read-only", help: "Refuse every write, from any caller."},
	{name: "--config", value: "FILE", help: "Default: config.json in the config folder."},

	{name: "--connect-azure-cli", needs: "--connect", help: "Use the Azure CLI's sign-in."},
	{name: "--connect-managed-identity", value: "ID", needs: "--connect", help: "Use a managed identity: a client id, or system."},
	{name: "--connect-tenant", value: "ID", needs: "--connect", help: "Entra tenant."},
	{name: "--connect-hint", value: "USER", needs: "--connect", help: "User name for a browser sign-in."},
	{name: "--connect-authority-host", value: "URL", needs: "--connect", help: "Entra authority of a sovereign cloud."},
	{name: "--connect-subscription", value: "ID", needs: "--connect", help: "The account's subscription, with its resource group."},
	{name: "--connect-resource-group", value: "NAME", needs: "--connect", help: "The account's resource group."},
	{name: "--connect-priority", value: "LEVEL", choices: []string{"high", "low"}, needs: "--connect", help: "Request priority."},
	{name: "--connect-mode", value: "MODE", choices: []string{"gateway", "direct"}, needs: "--connect", help: "Direct falls back to gateway."},
	{name: "--connect-vscode-credential", needs: "--connect"},

	{name: "--mcp", value: "PORT", optional: true, fallback: "6128", help: "Serve MCP on 127.0.0.1, by default on port 6128."},
	{name: "--mcp-stdio", excludes: notWithStdio, help: "Serve MCP on standard input and output, without a prompt."},
	{name: "--mcp-root", value: "DIR", help: "The only folder whose files MCP callers can use."},
	{name: "--mcp-token", value: "TOKEN", optional: true, needs: "--mcp", help: "Require this bearer token; alone, the one in " + tokenVariable + "."},
	{name: "--mcp-ru-limit", value: "RU", help: "Stop each MCP call once it has used this many request units."},
	{name: "--mcp-config", value: "CLIENT", choices: []string{"vscode", "claude-code", "claude-desktop", "cursor", "codex"}, help: "Print a client's entry for this command line."},

	{name: "--serve", value: "PORT", optional: true, fallback: "8081", help: "Serve the connected local account to SDKs, by default on port 8081."},
	{name: "--serve-tls", needs: "--serve", help: "Serve HTTPS with a generated certificate."},
	{name: "--serve-host", value: "ADDRESS", needs: "--serve", help: "Bind another address; needs your own key in " + serveKeyVariable + "."},
	{name: "--serve-throttle", needs: "--serve", help: "Enforce provisioned RU/s with 429 replies."},

	{name: "--output", aliases: []string{"-o"}, value: "FORMAT", choices: []string{"user", "json", "csv", "table", "toon"}, help: "Default output format."},
	{name: "--quiet", help: "Drop banners, progress and notices."},
	{name: "--verbose", help: "Show errors in full."},
	{name: "--theme", value: "NAME", help: "default, light, dark, monochrome, or a theme of your own."},
	{name: "--color-system", aliases: []string{"--cs"}, value: "N", choices: []string{"0", "1", "2"}, help: "0 for no colour, 1 for standard colours, 2 for true colour."},
	{name: "--diagnostics", value: "FILE", optional: true, help: "Write a redacted log, by default in the config folder."},
	{name: "--otel", value: "URL", optional: true, help: "Send traceparent headers, and export spans to this OTLP endpoint."},
	{name: "--lsp", aliases: []string{"--stdio"}, excludes: []string{"-c", "-k", "--mcp", "--serve"}, help: "Run the language server on standard input and output."},
	{name: "--clear-history", aliases: []string{"--clearhistory"}, help: "Empty the history, and remove the keys that it refers to."},
	{name: "--completion", value: "SHELL", choices: []string{"bash", "zsh", "fish", "powershell"}, help: "Print a script that completes these flags."},
	{name: "--version", help: "Print the version."},
	{name: "--help", aliases: []string{"-h", "-?", "/?", "/h"}, help: "Print this help."},
}

// flags holds the value of each given flag by its declared name.
type flags map[string]string

func (f flags) has(name string) bool {
	_, given := f[name]
	return given
}

// parseFlags returns what it had read when it fails, so that the error can be printed in the format that was asked for.
func parseFlags(args []string) (flags, error) {
	given := flags{}
	for len(args) > 0 {
		if !isFlag(args[0]) && account.LoneKey().MatchString(args[0]) {
			return given, errors.New("an argument has a key but no flag; write --connect 'AccountEndpoint=…;AccountKey=…'")
		}
		name, value, attached := strings.Cut(args[0], "=")
		args = args[1:]
		declared, err := findFlag(name)
		if err != nil {
			return given, err
		}
		switch {
		case given.has(declared.name) && declared.value != "":
			return given, fmt.Errorf("%s is given twice; keep one", declared.name)
		case attached && declared.value == "":
			on, err := strconv.ParseBool(value)
			if err != nil {
				return given, fmt.Errorf("%s is a switch; give it alone, or with =true or =false", declared.name)
			}
			if value = ""; !on {
				continue
			}
		case attached || declared.value == "":
		case declared.rest && len(args) > 1 && args[0] != "connections" && slices.Contains(args[1:], "--read-only"):
			return given, fmt.Errorf("--read-only would protect nothing there, since %[1]s takes the rest of the line; put it before %[1]s", declared.name)
		case declared.rest && len(args) > 0:
			value, args = commandText(args), nil
		case len(args) > 0 && !isFlag(args[0]):
			value, args = args[0], args[1:]
		case declared.optional:
			value = declared.fallback
		default:
			return given, fmt.Errorf("%s needs a value: %s", declared.name, declared.value)
		}
		if declared.takesPath() {
			value = files.ExpandHome(value) // No shell does it for an MCP client's entry, or after =.
		}
		given[declared.name] = value
	}
	// A client that fills settings into a fixed line cannot leave a flag out. Under stdio, no root means no files.
	if given.has("--mcp-stdio") && given["--mcp-root"] == "" {
		delete(given, "--mcp-root")
	}
	return given, given.check()
}

// commandText joins the words after -c or -k. Those after a script are its arguments, and never commands.
func commandText(words []string) string {
	if _, err := files.Anywhere.Stat(words[0]); err != nil || !strings.EqualFold(filepath.Ext(words[0]), ".csh") {
		return strings.Join(words, " ")
	}
	quoted := []string{"exec"}
	for _, word := range words {
		quoted = append(quoted, syntax.Quote(word))
	}
	return strings.Join(quoted, " ")
}

func (f flag) isCalled(name string) bool {
	return slices.ContainsFunc(append([]string{f.name}, f.aliases...), func(known string) bool { return strings.EqualFold(known, name) })
}

func isFlag(arg string) bool {
	return strings.HasPrefix(arg, "--") || slices.ContainsFunc(declaredFlags, func(f flag) bool { return f.isCalled(arg) })
}

func findFlag(name string) (flag, error) {
	var names []string
	for _, declared := range declaredFlags {
		if declared.isCalled(name) {
			return declared, nil
		}
		names = append(names, declared.name)
	}
	if near := suggest.Nearest(name, names); near != "" {
		return flag{}, fmt.Errorf("unknown flag %s; did you mean %s?", name, near)
	}
	if strings.HasPrefix(name, "-") {
		return flag{}, fmt.Errorf("unknown flag %s; see --help", name)
	}
	// Only the text before an = is repeated, which keeps a stray connection string's key out of the message.
	return flag{}, fmt.Errorf("unexpected argument %.60q; run commands or a script with -c, or see --help", name)
}

func (f flags) check() error {
	for _, declared := range slices.Backward(declaredFlags) {
		value, given := f[declared.name]
		if !given {
			continue
		}
		if declared.needs != "" && !f.has(declared.needs) && (declared.name != "--database" || !f.has("--demo")) {
			return fmt.Errorf("%s needs %s", declared.name, declared.needs)
		}
		if i := slices.IndexFunc(declared.excludes, f.has); i >= 0 {
			return fmt.Errorf("%s cannot be combined with %s", declared.name, declared.excludes[i])
		}
		if value == "" && declared.value != "" && !declared.optional && !declared.rest {
			return fmt.Errorf("%s needs a value: %s", declared.name, declared.value)
		}
		if _, err := strconv.ParseUint(value, 10, 16); declared.value == "PORT" && err != nil {
			return fmt.Errorf("%s takes a port from 0 to 65535, where 0 picks a free one", declared.name)
		}
		if ru, err := strconv.ParseFloat(value, 64); declared.value == "RU" && (err != nil || !(ru > 0)) {
			return fmt.Errorf("%s takes a positive number", declared.name)
		}
	}
	return nil
}

// number returns a value that check has found to be one, or 0.
func (f flags) number(name string) float64 {
	n, _ := strconv.ParseFloat(f[name], 64)
	return n
}
