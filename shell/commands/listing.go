package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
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
	last    json.RawMessage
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
			l.last = row
			return len(row), yield(row, nil)
		})
		l.metrics = cursor.Metrics()
		if l.more {
			l.page = result.Page{Token: cursor.Token(), Incomplete: !cursor.Resumable()}
		}
		if l.page.Incomplete && c.MaxPage() > 0 && l.count == c.MaxPage() {
			c.Warnf("this server gives at most %d rows in a reply, whatever max says, and this query cannot resume; narrow it, and run it in parts", l.count)
		}
		switch {
		case errors.Is(err, errUnwanted):
		case errors.Is(err, account.ErrBudget):
			yield(nil, fmt.Errorf("%w; %s", err, l.afterBudget()))
		case err != nil:
			yield(nil, err)
		case l.ended != nil:
			l.ended()
		}
	}
	return &result.Rows{Type: "item", All: all, Page: func() result.Page { return l.page }}
}

// foundNothing reports whether the whole query gave no row, or only a count of 0.
func (l *listing) foundNothing() bool {
	isZero := string(l.last) == "0" || bytes.HasSuffix(l.last, []byte(":0}")) && len(rawjson.ParseObject(l.last)) == 1
	return !l.more && l.query.Continuation == "" && (l.count == 0 || l.count == 1 && isZero)
}

// afterBudget says how to go on within a budget for each call.
func (l *listing) afterBudget() string {
	switch l.page.Token {
	case "":
		return "narrow the query, as with a partition key"
	case l.query.Continuation:
		return "this call got no further, so try another max, or narrow the query, as with a partition key"
	}
	return "continuationToken goes on from here"
}

var errUnwanted = errors.New("the reader wants no more rows")

// read delivers rows until a limit is reached; 0 is no limit. It moves the cursor
// past a row only once that is delivered, so that the token starts at the very next one.
func (l *listing) read(cursor account.Cursor, maxRows, maxBytes int, deliver func(json.RawMessage) (int, bool)) error {
	l.more = true
	for total := 0; ; l.count++ {
		full := maxRows > 0 && l.count >= maxRows || maxBytes > 0 && total >= maxBytes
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
		total += size
		if _, err := cursor.Next(); err != nil {
			return err
		}
	}
}
