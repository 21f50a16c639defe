package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/shell/render/theme"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

const (
	gap = "  "
	// A column is hidden rather than cut below leastWidth. The first is often an id, so it has room for a GUID.
	leastWidth      = 20
	leastFirstWidth = 36
	// leastWrapWidth is the narrowest column that is worth wrapping.
	leastWrapWidth = 24
	widestGrapheme = 4
)

// grid lays out a table. It may be given its rows in several parts.
type grid struct {
	*printer
	columns []gridColumn
	wrap    bool  // the last column continues on further lines
	widths  []int // as last laid out; 0 hides a column
	cut     bool
}

type gridColumn struct {
	name    string
	width   int
	hasText bool // so it is aligned left, unlike a column of numbers
}

// measure escapes a row's text, and widens the columns to hold it.
func (g *grid) measure(row []result.Span) {
	for i := range row {
		if i == len(g.columns) {
			g.columns = append(g.columns, gridColumn{width: 1})
		}
		if g.Width > 0 && !g.wrap && len(row[i].Text) > g.Width {
			// What is past the terminal's edge will be cut, and may be a megabyte.
			row[i].Text = fitting(row[i].Text, g.Width+widestGrapheme)
		}
		row[i].Text = Escape(row[i].Text)
		column := &g.columns[i]
		column.width = max(column.width, Width(row[i].Text))
		column.hasText = column.hasText || row[i].Style != result.Number && row[i].Text != "" && row[i].Text != "null"
	}
}

// name adds the columns that the grid does not have yet.
func (g *grid) name(names []string) {
	for _, name := range names[len(g.columns):] {
		name = Escape(name)
		g.columns = append(g.columns, gridColumn{name: name, width: max(1, Width(name))})
	}
}

func totalWidth(widths []int) int {
	total := -len(gap)
	for _, width := range widths {
		if width > 0 {
			total += width + len(gap)
		}
	}
	return total
}

func (g *grid) naturalWidths() []int {
	widths := make([]int, len(g.columns))
	for i, column := range g.columns {
		widths[i] = column.width
	}
	return widths
}

func (g *grid) fits(widths []int) bool { return g.Width == 0 || totalWidth(widths) <= g.Width }

// layout hides the service's own properties first, then narrows columns, then hides them from the right.
func (g *grid) layout() []int {
	widths := g.naturalWidths()
	if g.fits(widths) {
		return widths
	}
	if last := len(widths) - 1; g.wrap {
		if room := g.Width - totalWidth(widths[:last]) - len(gap); room >= leastWrapWidth {
			return append(widths[:last], room)
		}
		g.wrap = false
	}
	room, least := g.Width+len(gap), min(leastFirstWidth, max(g.Width/2, 1))
	for i, column := range g.columns {
		switch widths[i] = min(column.width, least); {
		case i > 0 && isSystemProperty(column.name):
			widths[i] = 0
		case widths[i]+len(gap) > room:
			clear(widths[i:])
			return g.widen(widths)
		default:
			room, least = room-widths[i]-len(gap), leastWidth
		}
	}
	return g.widen(widths)
}

// widen shares out the spare room among the columns that are cut.
func (g *grid) widen(widths []int) []int {
	for spare, before := g.Width-totalWidth(widths), -1; spare != before; {
		before = spare
		for i, width := range widths {
			if spare > 0 && width > 0 && width < g.columns[i].width {
				widths[i]++
				spare--
			}
		}
	}
	return widths
}

func isSystemProperty(name string) bool {
	return wire.IsSystemProperty(name) || name == "_lsn"
}

// draw writes measured rows, under the header if there is one and the layout is new.
func (g *grid) draw(rows [][]result.Span, headed bool) {
	if widths := g.layout(); !slices.Equal(widths, g.widths) {
		if g.widths != nil {
			g.write("\n")
		}
		if g.widths = widths; headed {
			g.header()
		}
	}
	for _, row := range rows {
		g.row(row)
	}
}

func (g *grid) header() {
	stroke := "─"
	if g.Width == 0 {
		stroke = "-"
	}
	var names []result.Span
	var rules []string
	for i, column := range g.columns {
		names = append(names, result.Heading.Span(column.name))
		if g.widths[i] > 0 {
			rules = append(rules, strings.Repeat(stroke, g.widths[i]))
		}
	}
	g.row(names)
	g.paint(g.Theme.Code(theme.Border), strings.Join(rules, gap))
	g.write("\n")
}

func (g *grid) row(row []result.Span) {
	at, start := 0, 0 // where the cursor is, and where the column begins
	for i, cell := range row {
		width := g.widths[i]
		if width == 0 {
			continue
		}
		lines := []string{cell.Text}
		if g.wrap && i == len(g.widths)-1 {
			lines = Wrap(cell.Text, width)
		} else if Width(cell.Text) > width {
			lines[0], g.cut = Cut(cell.Text, width), true
		}
		for n, text := range lines {
			if text == "" {
				continue
			}
			if n > 0 {
				g.write("\n")
				at = 0
			}
			taken, indent := Width(text), start
			if !g.columns[i].hasText {
				indent += max(0, width-taken)
			}
			g.write(strings.Repeat(" ", indent-at))
			g.paint(g.Theme.StyleCode(cell.Style), text)
			at = indent + taken
		}
		start += width + len(gap)
	}
	g.write("\n")
}

// confess says what the table does not show.
func (g *grid) confess() {
	var hidden, losses []string
	for i, width := range g.widths {
		if width == 0 {
			hidden = append(hidden, g.columns[i].name)
		}
	}
	if hidden != nil {
		losses = append(losses, fmt.Sprintf("%s hidden (%s)", Count(len(hidden), "column"), Cut(strings.Join(hidden, ", "), 120)))
	}
	if g.cut {
		losses = append(losses, "long values cut at …")
	}
	if losses != nil {
		for _, line := range Wrap(strings.Join(losses, ", ")+"; for everything, add | jq .", g.Width) {
			canvas{g.printer}.Line(result.Muted.Span(line))
		}
	}
}
