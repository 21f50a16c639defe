package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/csvcell"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// spoolMemory is how many bytes of rows wait in memory before they move to a temporary file.
const spoolMemory = 1 << 20

// csvSink holds its rows until the end, because the header must name the columns of them all.
// Live rows cannot wait, so they get a new header when a column appears.
type csvSink struct {
	*printer
	live    bool
	columns Columns
	line    []byte
	held    bytes.Buffer // for each row, how many cells and bytes it has, and then its line
	spool   *os.File
}

func (c *csvSink) add(row json.RawMessage) (err error) {
	known := len(c.columns.Names)
	values := c.columns.Split(row)
	if c.live && len(values) > known {
		c.header()
	}
	c.line = c.line[:0]
	for i, value := range values {
		if rawjson.KindOf(value) == rawjson.Null {
			value = nil
		}
		c.cell(i, Cell(value).Text)
	}
	if c.live {
		c.endLine(len(values))
		return nil
	}
	c.held.Write(binary.AppendUvarint(binary.AppendUvarint(c.held.AvailableBuffer(), uint64(len(values))), uint64(len(c.line))))
	c.held.Write(c.line)
	if c.held.Len() < spoolMemory {
		return nil
	}
	if c.spool == nil {
		if c.spool, err = os.CreateTemp("", "cosmosshell-*.rows"); err != nil {
			return err
		}
		_ = os.Remove(c.spool.Name()) // So that a kill leaves no data behind. Windows refuses, and finish tries again.
	}
	_, err = c.held.WriteTo(c.spool)
	return err
}

func (*csvSink) show() {}

func (c *csvSink) finish(complete bool) error {
	var held io.Reader = &c.held
	if c.spool != nil {
		defer os.Remove(c.spool.Name())
		defer c.spool.Close()
		if _, err := c.spool.Seek(0, io.SeekStart); err != nil {
			return err
		}
		held = io.MultiReader(c.spool, held)
	}
	if !complete || c.live || len(c.columns.Names) == 0 {
		return nil
	}
	c.header()
	for rows := bufio.NewReaderSize(held, 64<<10); ; {
		cells, err := binary.ReadUvarint(rows)
		if errors.Is(err, io.EOF) {
			return nil
		}
		size, sizeErr := binary.ReadUvarint(rows)
		if err := cmp.Or(err, sizeErr); err != nil {
			return err
		}
		c.line = slices.Grow(c.line[:0], int(size))[:size]
		if _, err := io.ReadFull(rows, c.line); err != nil {
			return err
		}
		c.endLine(int(cells))
	}
}

func (c *csvSink) header() {
	c.line = c.line[:0]
	for i, name := range c.columns.Names {
		c.cell(i, name)
	}
	c.endLine(len(c.columns.Names))
}

// endLine writes the line, which has so many cells, with empty ones for the columns that appeared later.
func (c *csvSink) endLine(cells int) {
	for i := cells; i < len(c.columns.Names); i++ {
		c.cell(i, "")
	}
	c.writeBytes(c.line)
	c.write("\n")
}

func (c *csvSink) cell(column int, text string) {
	line := c.line
	if column > 0 {
		line = append(line, c.separator()...)
	}
	if text = csvcell.Escape(text); c.Width > 0 {
		text = EscapeLines(text)
	}
	line = append(line, '"')
	for before, after, found := strings.Cut(text, `"`); found; before, after, found = strings.Cut(text, `"`) {
		line, text = append(append(line, before...), `""`...), after
	}
	c.line = append(append(line, text...), '"')
}
