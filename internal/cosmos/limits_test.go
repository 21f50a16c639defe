package cosmos_test

import (
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos"
	"github.com/cosmosshell/cosmosshell/internal/faults"
	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

func TestRetriesRunOut(t *testing.T) {
	for name, c := range map[string]struct {
		fault   faults.Fault
		retries int
		atLeast time.Duration
	}{
		"unavailable": {faults.Unavailable, 12, 0},
		"no connection": {func(*http.Request, http.RoundTripper) (*http.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
		}, 3, 0},
		"silence": {faults.Hang, 2, 3 * 65 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts, began := 0, time.Now()
			_, err := cosmos.Open(t.Context(), cosmos.Options{Endpoint: "https://x.test", Key: "AA==", Transport: transportFunc(func(request *http.Request) (*http.Response, error) {
				attempts++
				return c.fault(request, nil)
			})})
			if took := time.Since(began); err == nil || attempts != 1+c.retries || took < c.atLeast || took > c.atLeast+10*time.Second {
				t.Errorf("%s: %d attempts in %v ended with %v", name, attempts, took, err)
			}
		})
	}
}

func TestAnOversizedReplyIsRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts, body := 0, strings.Repeat(" ", 64<<20+1)
		_, err := cosmos.Open(t.Context(), cosmos.Options{Endpoint: "https://x.test", Key: "AA==", Transport: transportFunc(func(*http.Request) (*http.Response, error) {
			attempts++
			return respond(http.StatusOK, body)
		})})
		fails(t, err, "over 64 MiB")
		equal(t, attempts, 1)
	})
}

func TestAQueryBoundsItsRequestsAndPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRigOf(t, local.Options{Partitions: 24})
		path := r.container(t, byPK, numbered(100)...)
		var mu sync.Mutex
		var inFlight, most int
		client := r.connect(t, cosmos.Options{Transport: transportFunc(func(request *http.Request) (*http.Response, error) {
			mu.Lock()
			inFlight++
			most = max(most, inFlight)
			mu.Unlock()
			time.Sleep(time.Millisecond) // The clock moves only once every request that can start has.
			mu.Lock()
			inFlight--
			mu.Unlock()
			return r.local.RoundTrip(request)
		})})
		for _, err := range account.Rows(t.Context(), client, path, account.Query{Text: "SELECT * FROM c ORDER BY c.n"}) {
			must(t, err)
		}
		equal(t, most, 16)
	})

	r := newRigOf(t, local.Options{Partitions: 1})
	zeros := func(n int) string { return `{"id":"a","pk":1,"list":[0` + strings.Repeat(",0", n-1) + `]}` }
	for _, c := range []struct {
		rows, most int
		row        string
	}{{25_000, 10_000, "n"}, {2500, 2 << 20 / 4000, "REPLICATE('x', 4000)"}} {
		path, largest := r.container(t, byPK, zeros(c.rows)), 0
		r.faults.Choose(func(request *http.Request) faults.Fault {
			asked, _ := strconv.Atoi(request.Header.Get(wire.HeaderMaxItemCount))
			if request.Header.Get(wire.HeaderContinuation) != "" { // The first page finds the size of a row.
				largest = max(largest, asked)
			}
			return nil
		})
		equal(t, len(r.rows(t, path, account.Query{Text: "SELECT VALUE " + c.row + " FROM c JOIN n IN c.list"})), c.rows)
		if largest > c.most || largest < c.most*9/10 {
			t.Errorf("the largest page of %s had %d rows", c.row, largest)
		}
	}
}

func TestTheServicesMessageIsCut(t *testing.T) {
	r := newRig(t)
	r.faults.Next(faults.Status(http.StatusBadRequest, 0, strings.Repeat("x", 1<<20)))
	_, err := r.Databases(t.Context())
	fails(t, err, strings.Repeat("x", 2000)+"…")
	equal(t, len(err.Error()) < 2100, true)
}
