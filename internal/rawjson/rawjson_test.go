package rawjson_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

func TestSplitPath(t *testing.T) {
	for path, want := range map[string][]string{"/a/b": {"a", "b"}, `/"a/b"/c`: {"a/b", "c"}, `/a/'b c'`: {"a", "b c"}, `/"a`: {`"a`}, "/": nil} {
		if got := rawjson.SplitPath(path); !slices.Equal(got, want) {
			t.Errorf("%s gave %q", path, got)
		}
	}
}

// FuzzObject checks that taking an object apart and putting it together changes no value.
func FuzzObject(f *testing.F) {
	f.Add(`{ "b": 1.10, "\u0061\"": [ {"x": "}"} ], "": null }`)
	f.Fuzz(func(t *testing.T, text string) {
		compact, err := rawjson.Compact([]byte(text))
		var want, got map[string]json.RawMessage
		if err != nil || rawjson.KindOf(compact) != rawjson.Obj || json.Unmarshal(compact, &want) != nil {
			return
		}
		if err := json.Unmarshal(rawjson.ParseObject(compact).Bytes(), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s became %s, %v", compact, got, err)
		}
	})
}

// FuzzReaders checks that they end on any text, and agree with the standard library on JSON.
func FuzzReaders(f *testing.F) {
	for _, text := range []string{` { "a\n" : [1, "]"] , "b":{} } `, ` [ -1e3 , null,"\ud83d\ude00\\" ] `, ` "\u00e9" `, `{"a`, `{"a":`, `["\`, `"`, `[}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		members, elements, content := maps.Collect(rawjson.Members(text)), slices.Collect(rawjson.Elements(text)), rawjson.Text(text)
		if _, err := rawjson.Compact(text); err != nil {
			return
		}
		var got, want any
		switch rawjson.KindOf(text) {
		case rawjson.Obj:
			got, want = &members, new(map[string]json.RawMessage)
		case rawjson.Array:
			got, want = new(append([]json.RawMessage{}, elements...)), new([]json.RawMessage)
		case rawjson.String:
			got, want = &content, new(string)
		default:
			return
		}
		if err := json.Unmarshal(text, want); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %q, want %q: %v", text, got, want, err)
		}
	})
}
