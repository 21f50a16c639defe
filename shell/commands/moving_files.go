package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/shell"
)

// standardStream is the file name for standard input or output.
const standardStream = "-"

// dataFileMode is that of a new file of items, less the umask.
const dataFileMode = 0o666

// fileFormats are the values of --format on import and export.
var fileFormats = []shell.Choice{
	{Name: string(records.Lines), Aliases: []string{"jsonlines", "ndjson"}},
	{Name: string(records.Array), Aliases: []string{"json"}},
	{Name: string(records.CSV)},
}

// csvSeparator returns the character that the user has configured, or 0.
func csvSeparator(c *shell.Call) rune {
	configured := os.Getenv("COSMOSDB_SHELL_CSVSEP")
	if c.Console() != nil {
		configured = c.Console().Separator
	}
	if separator, _ := utf8.DecodeRuneInString(configured); separator != utf8.RuneError {
		return separator
	}
	return 0
}

// checkDistinctFiles refuses one file in two roles, where writing it would destroy the other.
func checkDistinctFiles(c *shell.Call) error {
	roles := map[string]string{}
	for _, param := range c.Command.Params() {
		if param.Complete != shell.FileName || !c.Has(param.Name) {
			continue
		}
		if name := c.Text(param.Name); name == "" || name == standardStream && !param.Positional() {
			return shell.Usagef("%s needs the name of a file", param.Label())
		}
		path, err := c.Files().Resolve(c.Text(param.Name))
		if err != nil {
			continue // Opening it will say why.
		}
		for taken, other := range roles {
			if files.Same(path, taken) {
				return shell.Usagef("%s and %s name the same file; give each its own", other, param.Label())
			}
		}
		roles[path] = param.Label()
	}
	return nil
}

// open returns the records of a file, or for "-" those that are piped in or on standard input.
func (m *move) open(ctx context.Context, name string) (*transfer.Input, error) {
	source, err := m.source(name)
	if err != nil {
		return nil, err
	}
	input := m.adopt(ctx, source)
	input.Name, input.Separator = name, csvSeparator(m.call)
	return input, nil
}

func (m *move) adopt(ctx context.Context, source io.Reader) *transfer.Input {
	input := transfer.NewInput(ctx, source)
	m.atEnd(input.Close)
	return input
}

func (m *move) atEnd(release func()) {
	m.closers = append(m.closers, func() error { release(); return nil })
}

func (m *move) spool() *transfer.Spool {
	spool := &transfer.Spool{}
	m.atEnd(spool.Close)
	return spool
}

func (m *move) source(name string) (io.Reader, error) {
	switch c := m.call; {
	case name != standardStream:
		file, err := files.Open(c.Files(), name)
		if err != nil {
			return nil, err
		}
		m.closers = append(m.closers, file.Close)
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder; name a file in it", name)
		}
		return file, nil
	case c.Input.Text != nil:
		return strings.NewReader(*c.Input.Text), nil
	case !c.Input.IsZero():
		// The rows may come from the container that is about to be written, so they are read first.
		spool := m.spool()
		err := records.WriteJSON(spool, records.Lines, pipedRows(c))
		return spool.Reader(), err
	case c.Console() == nil:
		return nil, shell.Usagef("MCP callers have no standard input; name a file")
	case c.Interactive():
		return nil, shell.Usagef("standard input is the keyboard here; name a file, or pipe a result into %s", c.Command.Name)
	default:
		return c.Console().In, nil
	}
}

// assessOverwrite says so if the file that a parameter names exists.
func assessOverwrite(c *shell.Call, param string) (string, error) {
	if !c.Has(param) || c.Text(param) == standardStream {
		return "", nil
	}
	if exists, err := files.Exists(c.Files(), c.Text(param)); err != nil || !exists {
		return "", err
	}
	return fmt.Sprintf("It overwrites the file %s. ", c.Text(param)), nil
}

// newFile is a file that appears whole or not at all, and gzipped if its name says so.
type newFile struct {
	io.Writer
	commit func() error
}

// create starts a file. One that exists is replaced only if hint is empty, and otherwise hint says what to do.
func (m *move) create(ctx context.Context, name, hint string) (*newFile, error) {
	scope := m.call.Files()
	mayCreate := func() error {
		switch info, err := scope.Stat(name); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err == nil && info.IsDir():
			return fmt.Errorf("%s is a folder; name a file in it", name)
		case err == nil && files.IsRegular(info) && hint != "":
			return fmt.Errorf("%s exists, and was left as it is; %s", name, hint)
		default:
			return err
		}
	}
	if err := mayCreate(); err != nil {
		return nil, err
	}
	draft, err := files.NewDraft(scope, name, dataFileMode)
	if err != nil {
		return nil, err
	}
	m.atEnd(draft.Discard)
	out := records.NewOutput(transfer.Interruptible(ctx, draft), name)
	return &newFile{out, func() error {
		if err := errors.Join(out.Close(), mayCreate()); err != nil {
			return err
		}
		return draft.Commit()
	}}, nil
}
