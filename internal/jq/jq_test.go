package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

func TestMain(m *testing.M) {
	worker.Serve()
	os.Exit(m.Run())
}

// outcome returns a run's outputs, or its error.
func outcome(t *testing.T, p Program, input Input) string {
	var outputs []string
	if err := p.Run(t.Context(), input, func(output json.RawMessage) error {
		outputs = append(outputs, string(output))
		return nil
	}); err != nil {
		return err.Error()
	}
	return strings.Join(outputs, " ")
}

func wrap(values json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"item","values":%s,"limitReached":false}`, values)
}

func TestRowsGiveWhatTheWholeListDoes(t *testing.T) {
	var many []json.RawMessage // They fill several messages, and their keys come in two orders.
	for i := range 600 {
		many = append(many, fmt.Appendf(nil, `{"id":"%d","n":%[1]d.50,"o":{"z":1,"a":[2]}}`, i), fmt.Appendf(nil, `{"o":{"a":[],"z":%d},"n":1,"id":"b"}`, i))
	}
	for text, streams := range map[string]bool{
		`.values[]`: true, `.values[].o.a[]`: true, `.values[]?.id.x?`: true, `.values[].id.x`: true, `.values | .[] | {n, id}`: true,
		`.values[] | select(.n > 5) | .o`: true, `.values[] | . as $row | $row.id`: true, `.values[] | .id, halt`: true,
		`[.values[] | select(.n < 3)] | reverse`: true, `[.values[].o] | unique | length`: true, `[[.values[] | {o}] | .[1]]`: true,
		`.values | map(.o, .n) | .[2:6]`: true, `.values | map({o}) | map(.o) | last`: true, `.values | length`: true, `.values | length | . + 1`: true,
		`def f: .id; .values[] | f`: true, `.values[] | $v`: true,

		`.`: false, `.values`: false, `.values[0]`: false, `.values[], .type`: false, `.values[] as $row | .type`: false, `.values[][.type]`: false,
		`.values[]."\(.type)"`: false, `[.values[]][.values | length - 1]`: false, `.values | map(.n), length`: false, `.values | length - length`: false,
		`.values | map(.n)[length - 1]`: false, `.values | length as $n | .[$n - 1]`: false, `def map(f): 1; .values | map(.)`: false, `[]`: false,
		`.values | def length: .[0]; length`: false, `.values[] |= .id`: false, `.values | group_by(.n) | map(.[0])`: false, `.values | .`: false,
	} {
		query, err := gojq.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if before := query.String(); streamRows(query) != streams || !streams && query.String() != before {
			t.Errorf("%s became %s, and streaming should be %v", text, query, streams)
		}
		for _, rows := range [][]json.RawMessage{nil, many} {
			p := Program{Text: text, Variables: map[string]string{"v": `{"z":1,"n":2,"id":3}`}}
			got, want := outcome(t, p, Input{Values: Values(rows...).Values, Wrap: wrap}), outcome(t, p, Values(wrap(rawjson.Join(rows))))
			if got != want {
				t.Errorf("%s gave %.200s, want %.200s", text, got, want)
			}
		}
	}
}

func TestInputsAndVariables(t *testing.T) {
	two := Values([]byte(`{"b":1,"a":2}`), []byte(`{"a":3,"b":4}`))
	for want, p := range map[string]Program{
		`{"b":1,"a":2} {"a":3,"b":4}`:   {Text: "."},
		`[{"b":1,"a":2},{"a":3,"b":4}]`: {Text: ".", Slurp: true},
		`{"a":2,"b":1} {"a":3,"b":4}`:   {Text: ".", SortKeys: true},
		`2`:                             {Text: ".a, halt"},
		`[{"z":1,"y":2},{"y":1,"z":2}]`: {Text: "$v, halt", Variables: map[string]string{"v": `[{"z":1,"y":2},{"y":1,"z":2}]`}},
	} {
		if got := outcome(t, p, two); got != want {
			t.Errorf("%+v gave %s, want %s", p, got, want)
		}
	}
}

func TestAFailedStreamFailsTheRun(t *testing.T) {
	broken := errors.New("broken")
	rows := func(yield func(json.RawMessage, error) bool) { _ = yield([]byte("1"), nil) && yield(nil, broken) }
	if err := (Program{Text: "[.values[]?]"}).Run(t.Context(), Input{Values: rows, Wrap: wrap}, nil); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
