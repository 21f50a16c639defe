package records

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Type is what the cells of a CSV column become. The zero Type is an undeclared string.
type Type string

// The types.
const (
	String  Type = "string"
	Number  Type = "number"
	Boolean Type = "boolean"
	JSON    Type = "json"
	// DecimalComma is a number that is written as 1234,5 or 1.234,5.
	DecimalComma Type = "decimal-comma"
	// Auto is only for [Types.Rest]. A reader takes it as String, and [Reader.Shape] tells what to declare instead.
	Auto Type = "auto"
)

// Column is a CSV column's name and type.
type Column struct {
	Name string
	Type Type
}

func (c Column) String() string { return c.Name + ":" + string(c.Type) }

// Types declares the types of a CSV file's columns. The zero value declares none.
type Types struct {
	Columns []Column
	Rest    Type // String, Auto, or undeclared
}

// ParseTypes reads a list such as "price:number,tags:json" or "auto,zip:string".
func ParseTypes(list string) (types Types, err error) {
	for entry := range strings.SplitSeq(list, ",") {
		at := strings.LastIndexByte(entry, ':')
		column := Column{strings.TrimSpace(entry[:max(at, 0)]), Type(strings.ToLower(strings.TrimSpace(entry[at+1:])))}
		switch {
		case at < 0 && (column.Type == String || column.Type == Auto):
			types.Rest = column.Type
		case column.Name == "" || !slices.Contains([]Type{String, Number, DecimalComma, Boolean, JSON}, column.Type):
			return types, fmt.Errorf("%q is not a type; give auto, string, or COLUMN:TYPE, where TYPE is string, number, decimal-comma, boolean or json", entry)
		default:
			types.Columns = append(types.Columns, column)
		}
	}
	return types, nil
}

// appendCell appends a cell as a JSON value of this type.
func (t Type) appendCell(dst []byte, cell string) ([]byte, error) {
	text := strings.TrimSpace(cell)
	switch t {
	case Number:
		if number, ok := asNumber(text); ok {
			return append(dst, number...), nil
		}
		if _, ok := withPoint(text); ok {
			return nil, fmt.Errorf("%.40q is not a plain number; if the comma marks its decimals, give the column the type %s", cell, DecimalComma)
		}
		return nil, fmt.Errorf("%.40q is not a plain number; write it as 1234.5, or make the column a string", cell)
	case DecimalComma:
		if number, ok := withPoint(text); ok {
			return append(dst, number...), nil
		}
		return nil, fmt.Errorf("%.40q is not a number with a decimal comma; write it as 1234,5, or make the column a string", cell)
	case Boolean:
		if isBoolean(text) {
			return append(dst, strings.ToLower(text)...), nil
		}
		return nil, fmt.Errorf("%.40q is neither true nor false; correct it, or make the column a string", cell)
	case JSON:
		value, err := rawjson.Compact([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("%.40q is not JSON; correct it, or make the column a string", cell)
		}
		return append(dst, value...), nil
	}
	return rawjson.AppendQuote(dst, cell), nil
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func isJSONNumber(text string) bool {
	if text == "" || text[0] != '-' && !unicode.IsDigit(rune(text[0])) || strings.Trim(text, "0123456789+-.eE") != "" {
		return false
	}
	_, err := strconv.ParseFloat(text, 64) // It refuses what is too large to store.
	return err == nil && jsontext.Value(text).IsValid()
}

// asNumber returns the JSON for a decimal number, which keeps its digits but loses a plus sign and leading zeros.
func asNumber(text string) (string, bool) {
	if isJSONNumber(text) {
		return text, true
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return "", false
	}
	sign := text[:strings.LastIndexByte(text[:1], '-')+1]
	digits := strings.TrimSuffix(strings.TrimLeft(text, "+-0"), ".")
	if digits == "" || digits[0] == '.' {
		digits = "0" + digits
	}
	return sign + digits, isJSONNumber(sign + digits)
}

var commaNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?(0|[1-9]\d*|[1-9]\d{0,2}([. \x{a0}\x{202f}]\d{3})+)(,\d+)?(E[+-]\d\d)?$`)
})

// withPoint returns the JSON for a number with a decimal comma, whose thousands may be marked by points or spaces.
func withPoint(text string) (string, bool) {
	if !commaNumber().MatchString(text) {
		return "", false
	}
	number := strings.Map(func(r rune) rune {
		switch {
		case r == ',':
			return '.'
		case r == '.' || unicode.IsSpace(r):
			return -1
		}
		return r
	}, text)
	return number, isJSONNumber(number)
}
