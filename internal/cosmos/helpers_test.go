package cosmos_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

func TestMain(m *testing.M) {
	worker.Serve()
	if os.Getenv(serveVariable) != "" {
		log.Fatal(serve())
	}
	// The clock of regular expressions stops by itself, a few seconds after the last match.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// A rig is a client of a fresh local account, with a way to spoil requests between them.
type rig struct {
	*cosmos.Client
	local   *local.Account
	faults  *faults.Transport
	created int
}

func newRig(t testing.TB) *rig { return newRigOf(t, local.Options{IndexFrom: 30}) }

func newRigOf(t testing.TB, options local.Options) *rig {
	t.Helper()
	store, err := local.OpenMemory(options)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	r := &rig{local: store}
	r.faults = faults.New(r.local)
	r.Client = r.connect(t, cosmos.Options{})
	must(t, r.CreateDatabase(t.Context(), "db", account.Throughput{}))
	return r
}

// connect opens another client of the same account.
func (r *rig) connect(t testing.TB, options cosmos.Options) *cosmos.Client {
	t.Helper()
	options.Endpoint = cmp.Or(options.Endpoint, "http://localhost")
	if options.Credential == nil {
		options.Key = wire.EmulatorKey
	}
	if options.Transport == nil {
		options.Transport = r.faults
	}
	client, err := cosmos.Open(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, client.Close()) })
	return client
}

// A failer is a test, or a property's.
type failer interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

const byPK = `{"partitionKey":{"paths":["/pk"],"kind":"Hash","version":2}}`

// container creates a container with the given settings and items.
func (r *rig) container(t failer, settings string, items ...string) account.Path {
	t.Helper()
	r.created++
	path := account.Path{Database: "db", Container: fmt.Sprint("c", r.created)}
	definition := rawjson.ParseObject([]byte(settings))
	definition.Set("id", path.Container)
	must(t, r.CreateContainer(t.Context(), "db", account.Container(definition.Bytes()), account.Throughput{}))
	r.write(t, path, account.Create, items)
	return path
}

func (r *rig) write(t failer, path account.Path, verb account.Verb, items []string) {
	t.Helper()
	for chunk := range slices.Chunk(items, wire.MaxBatch) {
		ops := make([]account.Operation, len(chunk))
		for i, item := range chunk {
			ops[i] = account.Operation{Verb: verb, Item: []byte(item)}
		}
		for len(ops) > 0 {
			outcomes, err := r.Bulk(t.Context(), path, ops)
			must(t, err)
			var throttled []account.Operation
			for i, outcome := range outcomes {
				if outcome.Status == http.StatusTooManyRequests {
					throttled = append(throttled, ops[i])
				} else {
					must(t, outcome.Err)
				}
			}
			ops = throttled
		}
	}
}

// numbered returns n items with distinct keys, of which every seventh shares a value of g.
func numbered(n int) []string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id":"%d","pk":"k%d","n":%d,"g":%d}`, i, i, i, i%7)
	}
	return items
}

func (r *rig) rows(t failer, path account.Path, query account.Query) []string {
	t.Helper()
	var rows []string
	for row, err := range account.Rows(t.Context(), r, path, query) {
		must(t, err)
		rows = append(rows, string(row))
	}
	return rows
}

// page reads up to n rows, as a command does, and returns them with the token.
func (r *rig) page(t failer, path account.Path, query account.Query, n int) (rows []string, token string) {
	t.Helper()
	cursor, err := r.Query(t.Context(), path, query)
	must(t, err)
	defer cursor.Close()
	for len(rows) < n {
		row, err := cursor.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		rows = append(rows, string(row))
	}
	if _, err := cursor.Peek(); !errors.Is(err, io.EOF) {
		must(t, err)
	}
	return rows, cursor.Token()
}

// paged reads a query to its end, with a new cursor for every so many rows.
func (r *rig) paged(t failer, path account.Path, text string, size int) (all []string) {
	t.Helper()
	for query := (account.Query{Text: text, Want: size}); ; {
		var rows []string
		rows, query.Continuation = r.page(t, path, query, size)
		if all = append(all, rows...); query.Continuation == "" {
			return all
		}
	}
}

// evaluate runs a query over items as one partition would, without a gateway or a pipeline.
func evaluate(t failer, query account.Query, definition []byte, items []string) []string {
	t.Helper()
	options := nosql.Options{Container: nosql.ParseContainer(definition), Parameters: map[string]json.RawMessage{}}
	for _, parameter := range query.Parameters {
		options.Parameters[parameter.Name] = parameter.Value
	}
	program, err := nosql.Compile(query.Text, options)
	must(t, err)
	// Ties come in order of _rid, reversed when the first column descends.
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b string) int { return cmp.Compare(ridOf(a), ridOf(b)) })
	if order := program.Shape.OrderBy; len(order) > 0 && order[0].Descending {
		slices.Reverse(items)
	}
	var rows []string
	for row, err := range program.Run(t.Context(), func(yield func([]byte) bool) {
		for _, item := range items {
			if !yield([]byte(item)) {
				return
			}
		}
	}) {
		must(t, err)
		rows = append(rows, string(row.JSON()))
	}
	return rows
}

func ridOf(item string) uint64 {
	rid, _ := base64.StdEncoding.DecodeString(strings.ReplaceAll(rawjson.Text(rawjson.Get([]byte(item), "_rid")), "-", "/"))
	return binary.LittleEndian.Uint64(rid[8:])
}

func key(values ...string) (key account.Key) {
	for _, value := range values {
		key = append(key, []byte(value))
	}
	return key
}

func sorted(rows []string) []string { return slices.Sorted(slices.Values(rows)) }

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %.2000s\nwant %.2000s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

// fails checks that err mentions a text.
func fails(t failer, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

func failsWith(t failer, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got the error %v, want %v", err, target)
	}
}

// record notes each request from now on.
func (r *rig) record() *[]*http.Request {
	requests := new([]*http.Request)
	r.faults.Choose(func(request *http.Request) faults.Fault {
		*requests = append(*requests, request.Clone(context.Background()))
		return nil
	})
	return requests
}

// partitions lists a container's physical partitions behind the client's back.
func (r *rig) partitions(t failer, path account.Path) []account.Partition {
	t.Helper()
	client, err := cosmos.Open(t.Context(), cosmos.Options{Endpoint: "http://localhost", Key: wire.EmulatorKey, Transport: r.local})
	must(t, err)
	defer client.Close()
	layout, err := client.Layout(t.Context(), path)
	must(t, err)
	return layout.Partitions
}

func (r *rig) split(t failer, path account.Path, index int) {
	t.Helper()
	all := r.partitions(t, path)
	must(t, r.local.Split(t.Context(), path.Database, path.Container, all[index%len(all)].ID))
}

func (r *rig) merge(t failer, path account.Path, index int) {
	t.Helper()
	if all := r.partitions(t, path); len(all) > 1 {
		must(t, r.local.Merge(t.Context(), path.Database, path.Container, all[index%(len(all)-1)].ID))
	}
}
