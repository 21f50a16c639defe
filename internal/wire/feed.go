package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Feed splits the named array of a feed's body into slices of that body, in one scan.
func Feed(body []byte, name string) ([]json.RawMessage, error) {
	_, array, _ := bytes.Cut(body, rawjson.Quote(name))
	if array = skipSeparators(array); len(array) > 0 && array[0] == '[' {
		var rows []json.RawMessage
		rest := skipSeparators(array[1:])
		for row := range rawjson.Elements(array) {
			rows, rest = append(rows, row), skipSeparators(rest[len(row):])
		}
		if bytes.HasPrefix(rest, []byte("]")) {
			return rows, nil
		}
	}
	return nil, fmt.Errorf("the reply holds no list of %s; check that the endpoint is a Cosmos DB for NoSQL account", name)
}

func skipSeparators(text []byte) []byte {
	for len(text) > 0 && (text[0] == ',' || text[0] == ':' || text[0] <= ' ') {
		text = text[1:]
	}
	return text
}

// Figures reads a header of the form "a=1;b=2.5", such as [HeaderUsage] or [HeaderQueryMetrics].
func Figures(header string) map[string]float64 {
	figures := map[string]float64{}
	for pair := range strings.SplitSeq(header, ";") {
		name, text, _ := strings.Cut(pair, "=")
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			figures[strings.TrimSpace(name)] = n
		}
	}
	return figures
}
