package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// listPrefix begins the saved output of query and ls, whose items are in its "values".
const listPrefix = `{"type":"item","values":[`

// sequence reads JSON values one after another, and the elements of those that are arrays.
type sequence struct {
	feed    feed
	decoder *jsontext.Decoder
	listed  []json.RawMessage
	line    int
}

func newSequence(text io.Reader) *sequence {
	s := &sequence{feed: feed{r: text}}
	// Bytes are checked in next, which can name the cause. An escape of half a surrogate pair is for the service to judge.
	s.decoder = jsontext.NewDecoder(&s.feed, jsontext.AllowInvalidUTF8(true))
	return s
}

func (s *sequence) next() (Record, error) {
	for len(s.listed) == 0 {
		if kind, depth := s.decoder.PeekKind(), s.decoder.StackDepth(); kind == '[' && depth == 0 || kind == ']' {
			if _, err := s.decoder.ReadToken(); err != nil {
				return Record{}, s.explain(err)
			}
			continue
		}
		value, err := s.decoder.ReadValue()
		if err != nil {
			return Record{}, s.explain(err)
		}
		s.feed.unused = 0
		breaks := countLines(value)
		s.line = s.lineAt(0) - breaks
		if !utf8.Valid(value) {
			return Record{}, &Error{s.line + countLines(value[:validPrefix(value)]), errEncoding}
		}
		if value = value.Clone(); breaks > 0 || bytes.IndexByte(value, '\r') >= 0 || len(value) > wire.MaxItemBytes {
			_ = value.Compact() // It has just been parsed.
		}
		if !bytes.HasPrefix(value, []byte(listPrefix)) || rawjson.Get(value, "id") != nil {
			return Record{Line: s.line, JSON: json.RawMessage(value)}, nil
		}
		s.listed = slices.Collect(rawjson.Elements(rawjson.Get(value, "values")))
	}
	record := Record{Line: s.line, JSON: s.listed[0]}
	s.listed = s.listed[1:]
	return record, nil
}

// lineAt returns the line of the byte that lies so far beyond what the decoder has consumed.
func (s *sequence) lineAt(ahead int64) int {
	unread := s.decoder.UnreadBuffer()
	return 1 + s.feed.breaks - countLines(unread[min(max(ahead, 0), int64(len(unread))):])
}

func (s *sequence) explain(err error) error {
	unread := s.decoder.UnreadBuffer()
	start := s.lineAt(int64(len(unread) - len(bytes.TrimLeft(unread, ","+whiteSpace))))
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return io.EOF
	case s.feed.err != nil && errors.Is(err, s.feed.err):
		return &Error{start, s.feed.err}
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{start, errors.New("the file ends in the middle of its JSON; check that it is complete")}
	case errors.Is(rawjson.Reword(err), rawjson.ErrTooDeep):
		return &Error{start, rawjson.ErrTooDeep}
	case !isSyntax:
		return &Error{start, err}
	}
	line := s.lineAt(syntax.ByteOffset - s.decoder.InputOffset())
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return &Error{line, fmt.Errorf("the name %q is in one object twice, so a value would be lost; rename or remove one", syntax.JSONPointer.LastToken())}
	}
	if start < line {
		return &Error{line, fmt.Errorf("the record that starts on line %d is not valid JSON: %w", start, syntax.Err)}
	}
	return &Error{line, fmt.Errorf("not valid JSON: %w", syntax.Err)}
}

// validPrefix returns how many bytes at the start of text are UTF-8.
func validPrefix(text []byte) (n int) {
	for n < len(text) {
		r, size := utf8.DecodeRune(text[n:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		n += size
	}
	return n
}
