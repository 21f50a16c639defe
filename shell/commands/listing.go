package commands

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// What an MCP caller gets when it gives no max.
const (
	defaultPageRows  = 100
	defaultPageBytes = 128 << 10
)

// listing is a query whose rows are a command's result: a stream for a person, one page for an MCP caller.
type listing struct {
	target shell.Target
	query  account.Query
	// lookAhead spends a request, if need be, on knowing for sure whether rows were left.
	lookAhead bool
	// ended, if set, is called when the rows have been read without an error.
	ended func()

	// These are set once the rows have been read.
	count   int
	empty   int // rows that are {}
	more    bool
	page    result.Page
	metrics account.Metrics
}

// rows reads up to the call's max, from its continuation, keeping its fields.
func (l *listing) rows(ctx context.Context, c *shell.Call) *result.Rows {
	maxRows, maxBytes := max(c.Int("max"), 0), 0
	if c.Caller().Tool && (maxRows == 0 || !c.Has("max")) {
		maxRows, maxBytes = defaultPageRows, defaultPageBytes
	}
	if c.MaxPage() > 0 {
		maxRows = min(maxRows, c.MaxPage())
	}
	l.query.Want, l.query.Gradual, l.query.Continuation = maxRows, c.Paged, c.Text(continuationOption.Name)
	pick := picker(c.Texts(fieldsOption.Name))

	all := func(yield func(json.RawMessage, error) bool) {
		if c.Has(continuationOption.Name) && l.query.Continuation == "" {
			yield(nil, shell.Usagef("continuation is empty; leave it out for the first page, and stop when continuationToken is null"))
			return
		}
		cursor, err := l.target.Query(ctx, l.target.Path, l.query)
		if err != nil {
			yield(nil, err)
			return
		}
		defer cursor.Close()
		if !cursor.Resumable() {
			maxBytes = 0
		}
		err = l.read(cursor, maxRows, maxBytes, func(row json.RawMessage) (int, bool) {
			if row = pick(row); string(row) == "{}" {
				l.empty++
			}
			return len(row), yield(row, nil)
		})
		l.metrics = cursor.Metrics()
		if l.more {
			l.page = result.Page{Token: cursor.Token(), Incomplete: !cursor.Resumable()}
		}
		switch {
		case errors.Is(err, errUnwanted):
		case err != nil:
			yield(nil, err)
		case l.ended != nil:
			l.ended()
		}
	}
	return &result.Rows{Type: "item", All: all, Page: func() result.Page { return l.page }}
}

var errUnwanted = errors.New("the reader wants no more rows")

// read delivers rows until a limit is reached; 0 is no limit. It moves the cursor
// past a row only once that is delivered, so that the token starts at the very next one.
func (l *listing) read(cursor account.Cursor, maxRows, maxBytes int, deliver func(json.RawMessage) (int, bool)) error {
	l.more = true
	for bytes := 0; ; l.count++ {
		full := maxRows > 0 && l.count >= maxRows || maxBytes > 0 && bytes >= maxBytes
		if full && cursor.Resumable() && !l.lookAhead {
			l.more = cursor.Token() != ""
			return nil
		}
		row, err := cursor.Peek()
		if errors.Is(err, io.EOF) {
			l.more = false
			return nil
		}
		if err != nil || full {
			return err
		}
		size, wanted := deliver(row)
		if !wanted {
			return errUnwanted
		}
		bytes += size
		if _, err := cursor.Next(); err != nil {
			return err
		}
	}
}
