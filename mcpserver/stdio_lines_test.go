package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"
)

// FuzzLines checks that any input ends, and that whatever is said of it is JSON on one line.
func FuzzLines(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n" + `[1,{"id":"a","method":0}]` + "\r\n" + `{"method":"x","params":{,"id":2}`)
	f.Fuzz(func(t *testing.T, input string) {
		var calls openCalls
		lines := newLineReader(strings.NewReader(input))
		for l, err := lines.next(); err == nil; l, err = lines.next() {
			if answer := calls.add(l); answer != nil && (!json.Valid(answer) || strings.Contains(string(answer), "\n")) {
				t.Errorf("answered %s", answer)
			}
		}
	})
}
