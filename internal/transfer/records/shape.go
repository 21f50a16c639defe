package records

import "slices"

// Shape is what reading has shown of a CSV file.
type Shape struct {
	// TitleLines is how many lines above the header were left out, if they held text.
	TitleLines int
	Columns    []Finding
}

// Finding is what reading has shown of a column. Its type is the declared one, if any.
type Finding struct {
	Column
	// Guessed is the type other than string that every cell fits, where none was declared.
	Guessed Type
	// Blank means that every cell is, so that any type fits.
	Blank bool
	// Numeric means that every cell is blank or a JSON number, though perhaps a code or a date.
	Numeric bool
	// Odd is a cell such as 1,5 or n/a among mostly numbers. Fits is the type that would take them all, if any.
	Odd  Oddity
	Fits Type
	// Grouped is a number whose point could mark thousands, as could every other, in a file from a country that writes so.
	Grouped Oddity
	// Unsure is a cell of a key of no declared type that is blank, or could be a number or a boolean.
	Unsure Oddity
}

// Oddity is the first cell that puts a column's type in doubt. Its line is 0 where there is none.
type Oddity struct {
	Line int
	Cell string
}

// Find returns the column of a name.
func (s Shape) Find(name string) (Finding, bool) {
	i := slices.IndexFunc(s.Columns, func(column Finding) bool { return column.Name == name })
	if i < 0 {
		return Finding{}, false
	}
	return s.Columns[i], true
}

func (t *table) shape() (shape Shape) {
	if t.titled {
		shape.TitleLines = t.above
	}
	continental := t.reader.separator == ";" ||
		slices.ContainsFunc(t.columns, func(c column) bool { return c.Type == DecimalComma || c.guess.hasDecimalCommas() })
	for _, c := range t.columns {
		found := Finding{Column: c.Column, Blank: !c.guess.seen, Numeric: !c.guess.textual, Unsure: c.unsure}
		switch g, guessed := c.guess, c.guess.result(); {
		case guessed == Number && continental && g.grouped.Line > 0 && !g.decimal:
			found.Grouped = g.grouped
		case g.hasDecimalCommas() && t.reader.separator != ",":
			found.Guessed = DecimalComma
		case guessed != String:
			found.Guessed = guessed
		case g.isMostlyNumbers():
			if found.Odd = g.odd; found.Numeric {
				found.Fits = Number
			} else if g.hasDecimalCommas() {
				found.Fits = DecimalComma
			}
		}
		shape.Columns = append(shape.Columns, found)
	}
	return shape
}
