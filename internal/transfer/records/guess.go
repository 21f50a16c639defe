package records

import (
	"strings"
	"time"
	"unicode"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// exactDigits is how many digits of a whole number the service's floating point always keeps.
const exactDigits = 15

// guess narrows down a column's type, cell by cell. Blank cells say nothing.
type guess struct {
	settled                                    bool // it is a string, whatever comes
	seen                                       bool // some cell is not blank
	textual                                    bool // some cell is no JSON number
	filled, numbers, dressed, booleans, nested int
	dates                                      int // among the numbers
	odd                                        Oddity
	grouped                                    Oddity // the first number such as 1.200
	decimal                                    bool   // some number's point cannot be one that marks thousands
	commaMark                                  bool   // some number's comma cannot be one that marks thousands
	commaless                                  bool   // some cell is no [DecimalComma]
}

func (g *guess) see(cell string, line int) {
	if cell = strings.TrimSpace(cell); cell == "" {
		return
	}
	if g.seen, g.textual = true, g.textual || !isJSONNumber(cell); g.settled {
		return
	}
	g.seeComma(cell)
	switch g.filled++; {
	case isQuantity(cell):
		if g.numbers++; g.dates == g.numbers-1 && isCompactDate(cell) {
			g.dates++
		}
		switch whole, fraction, found := strings.Cut(strings.TrimPrefix(cell, "-"), "."); {
		case !found:
		case !couldMarkThousands(whole, fraction):
			g.decimal = true
		case g.grouped.Line == 0:
			g.grouped = Oddity{Line: line, Cell: strings.Clone(cell)}
		}
		return
	case len(cell) > 1 && cell[0] == '0' && unicode.IsDigit(rune(cell[1])):
		g.settled = true // A leading zero marks a column of codes.
	case isBoolean(cell):
		g.booleans++
	case g.nested == g.filled-1 && isNested(cell):
		g.nested++
	case isDressedNumber(cell):
		g.dressed++
	}
	if g.odd.Line == 0 {
		g.odd = Oddity{Line: line, Cell: strings.Clone(cell)}
	}
}

func (g *guess) seeComma(cell string) {
	if g.commaless || strings.Trim(cell, "-0123456789") == "" && isQuantity(cell) {
		return
	}
	number, ok := withPoint(cell)
	g.commaless = !ok || !isQuantity(number)
	whole, fraction, found := strings.Cut(strings.TrimPrefix(cell, "-"), ",")
	g.commaMark = g.commaMark || found && !couldMarkThousands(whole, fraction)
}

func couldMarkThousands(before, after string) bool {
	return len(after) == 3 && len(before) <= 3 && before != "0"
}

func (g *guess) hasDecimalCommas() bool { return !g.settled && !g.commaless && g.commaMark }

func (g *guess) result() Type {
	switch {
	case g.settled || g.filled == g.dates:
		return String
	case g.filled == g.numbers:
		return Number
	case g.filled == g.booleans:
		return Boolean
	case g.filled == g.nested:
		return JSON
	}
	return String
}

func (g *guess) isMostlyNumbers() bool {
	return !g.settled && g.odd.Line > 0 && 2*(g.numbers-g.dates+g.dressed) >= g.filled
}

// isQuantity reports whether text is a number, rather than a code such as 007, 12E3 or one too long to be stored exactly.
func isQuantity(text string) bool {
	return isJSONNumber(text) && (strings.ContainsAny(text[1:], ".+-") || len(strings.TrimPrefix(text, "-")) <= exactDigits && !strings.ContainsAny(text, "eE"))
}

func isNested(text string) bool {
	if text[0] != '{' && text[0] != '[' {
		return false
	}
	_, err := rawjson.Compact([]byte(text))
	return err == nil
}

// isCompactDate recognises 20240131 and 20240131093000.
func isCompactDate(text string) bool {
	const layout = "20060102150405"
	if len(text) != len("20060102") && len(text) != len(layout) {
		return false
	}
	date, err := time.Parse(layout[:len(text)], text)
	return err == nil && date.Year() >= 1800 && date.Year() < 2200
}

// isDressedNumber recognises numbers that are written for reading, such as 1,5, $3, 5%, (12) and 7-, but not dates.
func isDressedNumber(text string) bool {
	other := func(r rune) bool {
		return !unicode.IsDigit(r) && !unicode.Is(unicode.Sc, r) && !strings.ContainsRune(".,'%()−．\u00a0\u202f ", r)
	}
	text = strings.Trim(text, "+-")
	return !strings.ContainsFunc(text, other) && strings.ContainsFunc(text, unicode.IsDigit) && (strings.Count(text, ".") < 2 || strings.Contains(text, ","))
}

// isRounded recognises 1.23457E+12, which is how a spreadsheet saves a long run of digits.
func isRounded(cell string) bool {
	digits, exponent, found := strings.Cut(cell, "E+")
	return found && len(exponent) == 2 && exponent >= "11" && (len(digits) == 1 || strings.IndexAny(digits, ".,") == 1) &&
		isJSONNumber(strings.Replace(cell, ",", ".", 1))
}

// namesID recognises id, customerId, CustomerID and customer_id, but not paid.
func namesID(name string) bool {
	stem := name[:max(len(name)-2, 0)]
	if !strings.EqualFold(name[len(stem):], "id") {
		return false
	}
	if stem == "" {
		return true
	}
	before := rune(stem[len(stem)-1])
	return !unicode.IsLetter(before) || unicode.IsLower(before) && name[len(stem)] == 'I'
}

// isTotals recognises the line that a spreadsheet adds below its data: a label, and then only sums and gaps.
func isTotals(cells []string) bool {
	switch strings.TrimSuffix(cells[0], ":") {
	case "Total", "TOTAL", "Totals", "Grand Total", "Grand total", "Subtotal", "Sum", "SUM",
		"Summe", "Gesamt", "Gesamtergebnis", "Total général", "Total general", "Total Geral", "Totale", "Totale complessivo", "Totaal", "Eindtotaal":
	default:
		return false
	}
	for _, cell := range cells[1:] {
		if strings.TrimSpace(cell) != "" && !isDressedNumber(cell) {
			return false
		}
	}
	return len(cells) > 1
}
