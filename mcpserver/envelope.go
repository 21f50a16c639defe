package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

const (
	// maxReplyBytes caps a reply as it is sent, with both copies of its envelope.
	maxReplyBytes = 8 << 20
	// maxResultBytes leaves room for the token, the warnings and the error.
	maxResultBytes = maxReplyBytes - 512<<10
	// doubledQuoteBytes is the most that a quote grows by when CSV doubles it and the reply escapes it again.
	doubledQuoteBytes = 6
	maxErrorBytes     = 16 << 10
)

var errTooLarge = fmt.Errorf("the command ran, but its result does not fit in a reply of %d MiB; ask for less, such as fewer fields", maxReplyBytes>>20)

// envelope is the payload of every tool result.
type envelope struct {
	style render.Options

	result     json.RawMessage
	isText     bool
	paged      bool
	token      string
	incomplete bool

	spent    spent
	warnings []string
	err      error
	location *string
}

// take keeps a command's output, and returns the error of its rows.
func (e *envelope) take(output result.Result) error {
	switch {
	case output.Rows != nil:
		return e.takeRows(output.Rows)
	case output.Text != nil:
		e.result, e.isText = rawjson.Quote(*output.Text), true
	default:
		e.result = output.JSON
	}
	return nil
}

// takeRows reads as many rows as fit. Those that came before a failure are kept, with the token that follows them.
func (e *envelope) takeRows(rows *result.Rows) (err error) {
	room := maxResultBytes
	var values []json.RawMessage
	var full bool
	for row, rowErr := range rows.All {
		if err = rowErr; err != nil {
			break
		}
		size := sizeInReply(row) + len(",,")
		if room -= size; e.style.Format == render.CSV {
			room -= size + doubledQuoteBytes*bytes.Count(row, []byte{'"'}) // The row is sent again in outputText.
		}
		if room < 0 && (len(values) > 0 || size > maxResultBytes) {
			full = true
			break
		}
		values = append(values, row)
	}
	if full && len(values) == 0 {
		e.incomplete = true
		return errTooLarge
	}

	var page result.Page
	if rows.Page != nil {
		page = rows.Page()
	}
	if err != nil && len(values) == 0 && page.Token == "" {
		return err
	}
	e.result = rows.Wrap(rawjson.Join(values))
	e.paged, e.token = rows.Page != nil, page.Token
	e.incomplete = page.Token == "" && (page.Incomplete || full || err != nil)
	return err
}

// sizeInReply is at least what JSON text takes in a reply, which holds it once as it is and once as a string.
func sizeInReply(text []byte) int {
	const separatorLead = 0xE2 // the first byte of U+2028 and U+2029, which become escapes
	return 2*len(text) + bytes.Count(text, []byte{'"'}) + bytes.Count(text, []byte{'\\'}) + 3*bytes.Count(text, []byte{separatorLead})
}

// encode returns the payload. A result that cannot be sent becomes the envelope's error.
func (e *envelope) encode() json.RawMessage {
	payload := e.resultMembers()
	if e.paged && e.token == "" {
		payload.Set("continuationToken", nil)
	} else if e.paged {
		payload.Set("continuationToken", e.token)
	}
	if e.incomplete {
		payload.Set("resultIncomplete", true)
	}
	if e.spent.charged {
		payload.Set("requestCharge", e.spent.ru())
	}
	if len(e.warnings) > 0 {
		payload.Set("warnings", e.warnings)
	}
	if e.err != nil {
		payload.Set("error", render.Shorten(e.err.Error(), maxErrorBytes))
	}
	payload.Set("currentLocation", e.location)
	return payload.Bytes()
}

func (e *envelope) resultMembers() rawjson.Object {
	if e.result == nil {
		return nil
	}
	value, err := sendable(e.result)
	if err != nil {
		e.err, e.paged, e.incomplete = errors.Join(e.err, err), false, true
		return nil
	}
	plain := rawjson.Object{{Name: "result", Value: value}}
	if e.isText || e.style.Format != render.CSV && e.style.Format != render.TOON {
		return plain
	}

	text, err := render.Text(result.Result{JSON: value}, e.style)
	quoted := rawjson.Quote(text)
	members, size := rawjson.Object{{Name: "result", Value: quoted}}, sizeInReply(quoted)
	if e.style.Format == render.CSV {
		members, size = rawjson.Object{plain[0], {Name: "outputText", Value: quoted}}, size+sizeInReply(value)
	}
	switch {
	case err != nil || size > maxResultBytes:
		e.warnings = append(e.warnings, fmt.Sprintf("this result is given as JSON alone, because it is too large as %s", e.style.Format))
		return plain
	case e.style.Format == render.CSV && strings.TrimSpace(text) == "":
		return plain
	}
	return members
}

// sendable returns JSON as the SDK will write it, without white space, and in the valid UTF-8
// that a string must have. Only then are the two copies in a reply the same.
func sendable(text json.RawMessage) (json.RawMessage, error) {
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
	}
	value := jsontext.Value(bytes.Clone(text))
	if err := value.Compact(); err != nil {
		return nil, fmt.Errorf("the command ran, but its result is not valid JSON: %w", err)
	}
	if sizeInReply(value) > maxResultBytes+maxErrorBytes {
		return nil, errTooLarge
	}
	return json.RawMessage(value), nil
}
