package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cosmosshell/cosmosshell/internal/csvcell"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// byteOrderMark stands within a file where two have been joined.
const byteOrderMark = "\uFEFF"

// table reads the rows of a CSV file as objects.
type table struct {
	feed    feed
	reader  *splitter
	above   int // lines before the reader's first
	titled  bool
	header  []string // as it stands in the file
	columns []column
	rows    int
	object  []byte
}

type column struct {
	Column
	member []byte // the quoted name and its colon
	guess  guess
	// identifies means the id or a key, of no declared type.
	identifies bool
	// looseKey means a key of no declared type, until unsure has its cell.
	looseKey bool
	unsure   Oddity
}

func newTable(text *bufio.Reader, options Options) (*table, error) {
	if sample, _ := text.Peek(sampleBytes); endsLinesWithReturns(sample) {
		text = bufio.NewReaderSize(returnsAsBreaks{text}, sampleBytes)
	}
	sample, _ := text.Peek(sampleBytes) // An error comes up again when the rows get that far.
	d, err := findDialect(sample, options.ID, options.Separator)
	if err != nil {
		return nil, err
	}
	t := &table{feed: feed{r: text}, above: countLines(sample[:d.skip]), titled: d.titled}
	_, _ = text.Discard(d.skip) // Those bytes are in the buffer.
	t.reader = newSplitter(&t.feed, d.separator)
	t.reader.spaced = d.spaced

	cells, line, err := t.row()
	if errors.Is(err, io.EOF) {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	t.header = slices.Clone(cells[:filledWidth(cells)])
	if err := t.nameColumns(options); err != nil {
		return nil, &Error{line, err}
	}
	return t, nil
}

func (t *table) nameColumns(options Options) error {
	names := make([]string, len(t.header))
	seen := map[string]bool{}
	for i, cell := range t.header {
		names[i] = csvcell.Unescape(strings.TrimSpace(cell))
		if i == 0 && isCommentedID(names[i], options.ID) {
			names[i] = options.ID
		}
		if seen[names[i]] && names[i] != "" {
			return fmt.Errorf("two columns are named %q, so one would be lost; rename or remove one", names[i])
		}
		seen[names[i]] = true
	}
	for _, spelling := range append([]string{options.ID}, options.Keys...) {
		if i := findName(names, spelling); i >= 0 {
			names[i] = spelling
		}
	}
	t.columns = make([]column, len(names))
	for i, name := range names {
		t.columns[i] = column{Column: Column{Name: name}, member: append(rawjson.Quote(name), ':')}
		t.columns[i].guess.settled = name == "" || name == options.ID || namesID(name) || wire.IsSystemProperty(name) || options.Types.Rest == String
		t.columns[i].identifies = name != "" && (name == options.ID || slices.Contains(options.Keys, name))
		t.columns[i].looseKey = name != "id" && slices.Contains(options.Keys, name) && options.Types.Rest != String
	}
	for _, declared := range options.Types.Columns {
		i := findName(names, declared.Name)
		if i < 0 {
			return fmt.Errorf("--types names %q, and there is no such column; the header has %s", declared.Name, suggest.List(names))
		}
		c := &t.columns[i]
		c.Type, c.guess.settled, c.looseKey, c.identifies = declared.Type, true, false, false
	}
	return nil
}

// findName returns the place of a name in its own letter case or, failing that, in any.
func findName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// row returns the next cells that are not all blank.
func (t *table) row() (cells []string, line int, err error) {
	for {
		line := t.above + t.reader.lines + 1
		cells, err := t.reader.next()
		if errors.Is(err, io.EOF) {
			return nil, 0, err
		} else if err != nil {
			return nil, 0, &Error{line, err}
		}
		t.feed.unused = 0
		if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
			text := []byte(strings.Join(cells, ","))
			return nil, 0, &Error{line + countLines(text[:validPrefix(text)]), errEncoding}
		}
		if filledWidth(cells) > 0 {
			return cells, line, nil
		}
	}
}

func (t *table) next() (Record, error) {
	cells, line, err := t.row()
	if err != nil {
		return Record{}, err
	}
	t.rows++
	record := Record{Line: line}
	if record.Err = t.fill(cells, line); record.Err != nil {
		record.JSON = rawjson.From(cells)
	} else {
		record.JSON = bytes.Clone(t.object)
	}
	return record, nil
}

// fill turns cells into t.object.
func (t *table) fill(cells []string, line int) (err error) {
	switch width := filledWidth(cells); {
	case width > len(t.columns):
		return fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that has %q in it", width, len(t.columns), t.reader.separator)
	case len(cells) < len(t.columns):
		return fmt.Errorf("the row has %d of the header's %d cells; complete or remove it", len(cells), len(t.columns))
	case width == len(t.header) && strings.TrimPrefix(cells[0], byteOrderMark) == t.header[0] && slices.Equal(cells[1:width], t.header[1:]):
		return errors.New("the row repeats the header; remove it")
	case t.rows > 1 && isTotals(cells):
		return errors.New("the row looks like totals; remove it or, if it is an item, move it to the top")
	}
	t.object = append(t.object[:0], '{')
	for i := range t.columns {
		c, cell := &t.columns[i], csvcell.Unescape(cells[i])
		if c.identifies && isRounded(cell) {
			return fmt.Errorf("column %q: %s looks like a long number that a spreadsheet has rounded; save the file again with that column as text, or add %[1]s:string to --types to keep it", c.Name, cell)
		}
		c.guess.see(cell, line)
		if c.looseKey && (cell == "" || isJSONNumber(cell) || isBoolean(cell)) {
			c.looseKey, c.unsure = false, Oddity{line, strings.Clone(cell)}
		}
		if typed := c.Type != "" && c.Type != String; (typed || c.Name == "") && strings.TrimSpace(cell) == "" {
			continue
		}
		if c.Name == "" {
			if i == 0 && t.isRowNumber(cell) {
				continue
			}
			return fmt.Errorf("column %d has a value and no name; name it in the header, or remove it", i+1)
		}
		if len(t.object) > 1 {
			t.object = append(t.object, ',')
		}
		if t.object, err = c.Type.appendCell(append(t.object, c.member...), cell); err != nil {
			return fmt.Errorf("column %q: %w", c.Name, err)
		}
	}
	t.object = append(t.object, '}')
	return nil
}

// isRowNumber recognises the index that pandas, from 0, and R, from 1, put before each row. It says nothing that the order does not.
func (t *table) isRowNumber(cell string) bool {
	number, err := strconv.Atoi(cell)
	return err == nil && (number == t.rows-1 || number == t.rows)
}
