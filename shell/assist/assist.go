// Package assist reads text that is still being written, for the prompt and the language
// server alike: it highlights, completes and explains. It never waits for an account.
package assist

import (
	"context"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// Engine reads text for one shell. It is safe for concurrent use.
type Engine struct {
	shell   *shell.Shell
	catalog *catalog
}

// New returns an engine that loads names in the background until ctx ends, and calls loaded after each load.
func New(ctx context.Context, sh *shell.Shell, loaded func()) *Engine {
	return &Engine{shell: sh, catalog: newCatalog(ctx, sh, loaded)}
}

// Language is what a text is written in.
type Language uint8

// The languages.
const (
	Script  Language = iota // a .csh file
	Queries                 // queries, with a semicolon between them
	Typed                   // what is entered at the prompt: a script, or a bare query
)

// Kind is what a stretch of text or a completion is.
type Kind uint8

// The kinds.
const (
	Text Kind = iota
	Command
	UnknownCommand
	Function
	Option
	Choice
	Keyword
	Variable
	Property
	String
	Number
	Literal
	Operator
	Redirect
	Bracket
	Punctuation
	Comment
	Connection
	Database
	Container
	Folder
	File
)

// Document is one version of a text. Offsets into it count bytes.
type Document struct {
	Text string
	// Dir is the folder that relative file names start from. The default is the working directory.
	Dir string

	engine      *Engine
	language    Language
	tokens      []syntax.Token
	invocations []*invocation
	queries     []*query
	pipe        string // what follows a bare query, from its |
}

// Read takes text apart, whether or not it is finished or right.
func (e *Engine) Read(text string, language Language) *Document {
	d := &Document{Text: text, engine: e, language: language}
	switch {
	case language == Queries:
		d.queries = splitQueries(text)
	case language == Typed && isBareQuery(text):
		d.readBare()
	default:
		d.tokens = syntax.Tokenize(text)
		d.findInvocations()
	}
	return d
}

// IsQuery reports whether the text is queries rather than a script.
func (d *Document) IsQuery() bool { return d.language == Queries }

// Ran tells the engine that the text has been run, so that it forgets names that may have changed.
func (d *Document) Ran() {
	for _, call := range d.invocations {
		switch {
		case call.command == nil || call.command.Most() >= shell.Writes:
			d.engine.catalog.forget(true)
		case call.command.Group == shell.Navigation: // It may have shown what another client made.
			d.engine.catalog.forget(false)
		}
	}
}

func (d *Document) queryAt(offset int) *query {
	for _, q := range d.queries {
		if touches(q.Span, offset) {
			return q
		}
	}
	return nil
}

// tokenBefore returns the index of the last token that starts before offset, or -1.
func (d *Document) tokenBefore(offset int) int {
	i := len(d.tokens) - 1
	for i >= 0 && d.tokens[i].Start >= offset {
		i--
	}
	return i
}

// touches reports whether a cursor is in a span or at either end of it.
func touches(span syntax.Span, offset int) bool { return span.Start <= offset && offset <= span.End }
