package history

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

const (
	version   = 1
	ownerOnly = 0o600
	// leastTrim keeps a small file from being rewritten often.
	leastTrim = 1 << 20
)

// header is the file's first line. Each line after it is one entry, as a quoted Go string.
type header struct {
	Version int `json:"version"`
	// ID changes with each rewrite, which tells other shells to read from the top.
	ID string `json:"id"`
	// TrimAt is the size at which the file is next rewritten without its oldest entries.
	TrimAt int64 `json:"trimAt"`
}

// openFile is the history file while the lock is held.
type openFile struct {
	*os.File
	header      header
	start, size int64 // start is the offset of the first entry
}

// open returns the file, which it creates if that is missing or empty.
func (h *History) open() (*openFile, error) {
	info, err := os.Stat(h.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0:
		err = h.rewrite(nil)
	case err == nil && info.Mode().Perm() != ownerOnly:
		err = os.Chmod(h.path, ownerOnly)
	}
	if err != nil {
		return nil, err
	}
	file := &openFile{}
	if file.File, err = os.OpenFile(h.path, os.O_RDWR|os.O_APPEND, 0); err != nil {
		return nil, err
	}
	if err := file.readHeader(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *openFile) readHeader() error {
	line, err := bufio.NewReader(f).ReadSlice('\n')
	switch err = cmp.Or(err, json.Unmarshal(bytes.TrimPrefix(line, []byte("\uFEFF")), &f.header)); {
	case f.header.Version > version:
		return fmt.Errorf("%s has format version %d, and this cosmosshell reads %d; install a newer one", f.Name(), f.header.Version, version)
	case err != nil || f.header.Version < 1:
		return fmt.Errorf("%s is not a history file; move it away, or start with --clear-history", f.Name())
	}
	f.start = int64(len(line))
	f.size, err = f.Seek(0, io.SeekEnd)
	return err
}

// append writes one entry. It does not sync: a power cut may cost the last few.
func (h *History) append(entry string) error {
	file, err := h.open()
	if err != nil {
		return err
	}
	var line []byte
	var last [1]byte
	if _, err := file.ReadAt(last[:], file.size-1); err != nil || last[0] != '\n' {
		line = append(line, '\n') // An earlier write was cut short.
	}
	line = appendEntry(line, entry)
	_, err = file.Write(line)
	if err = errors.Join(err, file.Close()); err != nil || file.size+int64(len(line)) < file.header.TrimAt {
		return err
	}
	if err := h.catchUp(); err != nil {
		return err
	}
	return h.rewrite(h.entries)
}

// catchUp reads the entries that were added since it last ran, and passes over damaged lines.
func (h *History) catchUp() error {
	file, err := h.open()
	if err != nil {
		return err
	}
	defer file.Close()
	if file.header != h.header || file.size < h.offset {
		h.entries, h.header, h.offset = nil, file.header, file.start
	}
	added := make([]byte, file.size-h.offset)
	if _, err := file.ReadAt(added, h.offset); err != nil {
		return err
	}
	for line := range bytes.Lines(added) {
		if entry, err := strconv.Unquote(strings.TrimSpace(string(line))); err == nil {
			h.entries = append(h.entries, entry)
		}
	}
	h.entries, h.offset = newest(h.entries), file.size
	return nil
}

// rewrite replaces the file. It may then double in size, so trimming costs little for each entry.
func (h *History) rewrite(entries []string) error {
	var body []byte
	for _, entry := range entries {
		body = appendEntry(body, entry)
	}
	head := header{Version: version, ID: rand.Text()[:10], TrimAt: max(2*int64(len(body)), leastTrim)}
	text := append(append(rawjson.From(head), '\n'), body...)
	if err := files.Write(files.Anywhere, h.path, text, ownerOnly); err != nil {
		return err
	}
	h.entries, h.header, h.offset = entries, head, int64(len(text))
	return os.Chmod(h.path, ownerOnly)
}

func appendEntry(text []byte, entry string) []byte {
	return append(strconv.AppendQuote(text, entry), '\n')
}
