package records

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// sampleRows is how many rows the separator and the header are told by.
const sampleRows = 50

// dialect is how a CSV file is laid out.
type dialect struct {
	separator rune
	skip      int  // bytes above the header
	titled    bool // those hold text that is left out
	spaced    bool // a space follows each separator
	commented bool // the header could be a comment

	// The evidence for it.
	hasID      bool
	columns    int
	consistent int // rows as wide as the header
}

// findDialect tries each separator on the start of a file. One that the user has configured is tried too.
func findDialect(sample []byte, id string, configured rune) (dialect, error) {
	if declared := regexp.MustCompile(`^"?sep=([^"\r\n\x00\x{FFFD}])"?[,;\t]*\r*\n`).FindSubmatch(sample); declared != nil {
		separator, _ := utf8.DecodeRune(declared[1])
		d := tryDialect(sample[len(declared[0]):], separator, id)
		d.skip += len(declared[0])
		return d, d.check(sample)
	}
	separators := []rune{',', ';', '\t', '|'}
	if configured != 0 && !slices.Contains(separators, configured) {
		separators = append(separators, configured)
	}
	var tried []dialect
	for _, separator := range separators {
		tried = append(tried, tryDialect(sample, separator, id))
	}
	slices.SortStableFunc(tried, func(a, b dialect) int { return slices.Compare(b.evidence(), a.evidence()) })
	if best, second := tried[0], tried[1]; best.columns > 1 && slices.Equal(best.evidence(), second.evidence()) {
		return best, &Error{1 + countLines(sample[:best.skip]), fmt.Errorf(
			"both %q and %q could be the separator; say which in a first line such as sep=%c", best.separator, second.separator, best.separator)}
	}
	return tried[0], tried[0].check(sample)
}

func (d dialect) check(sample []byte) error {
	if !d.commented {
		return nil
	}
	return &Error{1 + countLines(sample[:d.skip]), errors.New(
		"this could be a comment or the header; remove the line if it is a comment, and its # if it is the header")}
}

// evidence ranks a dialect against others, the weightiest first.
func (d dialect) evidence() []int {
	if d.hasID { // Of two rows that name the ids, the later is text inside a cell.
		return []int{1, min(d.columns, 2), -d.skip, d.consistent}
	}
	return []int{0, min(d.columns, 2), 0, d.consistent}
}

// sampled is a row that is not blank.
type sampled struct {
	text      string
	cells     []string
	start     int
	width     int // without the empty cells at its end
	beforeGap bool
}

func tryDialect(sample []byte, separator rune, id string) dialect {
	d := dialect{separator: separator}
	rows := sampleOf(sample, separator)
	if len(rows) == 0 {
		d.skip = len(sample)
		return d
	}
	at := slices.IndexFunc(rows, func(row sampled) bool { return row.names(id) })
	// A row as wide as the one that seems to name the ids is no title: that one is data, perhaps from Idaho.
	if d.hasID = at >= 0 && !slices.ContainsFunc(rows[:at], func(row sampled) bool { return !row.isNote() && row.width >= rows[at].width }); !d.hasID {
		usual := usualWidth(rows)
		at = max(slices.IndexFunc(rows, func(row sampled) bool { return !row.isTitle(usual) }), 0)
		if at > 0 && usual > 1 && rows[at-1].width == usual { // It is a note, and as wide as a header.
			at--
			d.commented = !isCommentedID(rows[at].cells[0], id)
		}
	}
	header := rows[at]
	d.skip, d.titled, d.columns = header.start, at > 0, header.width
	d.spaced = separator != '\t' && header.width > 1 && !strings.HasPrefix(header.text, " ") &&
		strings.Count(header.text, string(separator)+" ") >= header.width-1
	for _, row := range rows[at:] {
		if len(row.cells) >= header.width && row.width <= header.width {
			d.consistent++
		}
	}
	return d
}

func sampleOf(sample []byte, separator rune) (rows []sampled) {
	reader := newSplitter(bytes.NewReader(sample), separator)
	for len(rows) < sampleRows {
		start := reader.offset
		cells, err := reader.next()
		if err != nil && !errors.Is(err, errUnclosed) {
			break
		}
		if width := filledWidth(cells); width > 0 {
			rows = append(rows, sampled{text: string(sample[start:reader.offset]), cells: slices.Clone(cells), start: start, width: width})
		} else if len(rows) > 0 {
			rows[len(rows)-1].beforeGap = true
		}
	}
	return rows
}

// filledWidth counts cells up to the last that is not blank.
func filledWidth(cells []string) int {
	width := len(cells)
	for width > 0 && strings.TrimSpace(cells[width-1]) == "" {
		width--
	}
	return width
}

func (r sampled) names(column string) bool {
	return column != "" && slices.ContainsFunc(r.cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), column) })
}

func (r sampled) isNote() bool { return strings.HasPrefix(r.cells[0], "# ") }

// isCommentedID recognises the start of a header such as NumPy's "# id,x,y".
func isCommentedID(cell, id string) bool {
	return id != "" && strings.EqualFold(strings.TrimSpace(cell), "# "+id)
}

// isTitle errs on the side of no: a title taken for the header is an error further down, but the reverse would pass unseen.
func (r sampled) isTitle(usualWidth int) bool {
	return r.isNote() || 2*r.width <= usualWidth || r.width < usualWidth && r.beforeGap
}

// usualWidth returns the commonest width of rows, and the greater of two that are equally common.
func usualWidth(rows []sampled) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[row.width]++
		if counts[row.width] > counts[usual] || counts[row.width] == counts[usual] && row.width > usual {
			usual = row.width
		}
	}
	return usual
}
