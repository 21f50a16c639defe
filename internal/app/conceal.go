package app

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// shortestLoneKey is how long text must be to count as a key outside a connection string. Azure's have 88 characters.
const shortestLoneKey = 40

var (
	// typedKey finds a key in a connection string, or a whole one that is assigned to a variable.
	typedKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)AccountKey\s*=\s*\\?["']*(secret:|[a-z0-9+/_-]+=*)|\$[\w.-]+\s*=\s*["'](` + account.LoneKey().String() + `)`)
	})
	typedEndpoint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)AccountEndpoint\s*=\s*\\?["']*(https?://[a-z0-9.:\[\]-]+)[/;"'\s]`)
	})
)

// Conceal returns a line for the history, with a reference into the secret store in place of each account key.
func (a *App) Conceal(line string) (string, error) {
	if !strings.Contains(line, "=") {
		return line, nil
	}
	var concealed strings.Builder
	done := 0
	for _, key := range keysIn(line) {
		start, end := key[0], key[1]
		endpoint := endpointBeside(line, start)
		// A line such as WHERE c.accountKey = 'a1' holds data, and must replay as it was.
		if start < done || config.IsReference(line[start:end]) || endpoint == "" && end-start < shortestLoneKey {
			continue
		}
		reference, err := a.secrets.Remember(endpoint, line[start:end])
		if err != nil {
			return "", err
		}
		concealed.WriteString(line[done:start] + reference)
		done = end
	}
	return concealed.String() + line[done:], nil
}

// keysIn returns the spans that may be keys, in order. Text of a key's form counts where it can be no data:
// alone on the line, or in a call that is about connections.
func keysIn(line string) (spans [][]int) {
	for _, match := range typedKey().FindAllStringSubmatchIndex(line, -1) {
		spans = append(spans, []int{max(match[2], match[4]), max(match[3], match[5])})
	}
	if lone := account.LoneKey().FindAllStringIndex(line, -1); lone != nil {
		tokens, command := syntax.Tokenize(line), ""
		for _, span := range lone {
			for ; len(tokens) > 0 && tokens[0].Start < span[0]; tokens = tokens[1:] {
				if tokens[0].Role == syntax.RoleCommand {
					command = tokens[0].In(line)
				}
			}
			if strings.HasPrefix(command, "connect") || strings.Trim(line, " \t\n\"'") == line[span[0]:span[1]] {
				spans = append(spans, span)
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b []int) int { return a[0] - b[0] })
	return spans
}

// endpointBeside returns the endpoint in the same string as the key at an offset, or "".
func endpointBeside(line string, offset int) (endpoint string) {
	for _, token := range syntax.Tokenize(line) {
		if token.Start > offset || token.End <= offset {
			continue
		}
		if match := typedEndpoint().FindStringSubmatch(line[token.Start:token.End] + " "); match != nil {
			endpoint, _, _ = account.SplitTarget(match[1])
		}
	}
	return endpoint
}
