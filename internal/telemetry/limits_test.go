package telemetry_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/telemetry"
)

func TestSpansPastTheQueueAreDropped(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	recorder := start(t, telemetry.Options{Trace: true, Collector: server.URL}, nil)
	for range 8192 + 1000 { // One batch leaves the queue, and waits for the collector.
		_, end := recorder.Command(t.Context(), "pwd")
		end(nil)
	}
	close(release)
	if err := recorder.Close(); err == nil || !strings.Contains(err.Error(), "spans did not reach the collector") {
		t.Errorf("Close() = %v", err)
	}
}

// silence is a collector that never answers, and reports how long it was waited for.
type silence chan time.Duration

func (s silence) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	<-request.Context().Done()
	s <- time.Since(began)
	return nil, request.Context().Err()
}

func TestASilentCollectorIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waits := make(silence, 1)
		http.DefaultClient.Transport = waits
		defer func() { http.DefaultClient.Transport = nil }()
		recorder := start(t, telemetry.Options{Trace: true, Collector: "http://collector.test"}, nil)
		_, end := recorder.Command(t.Context(), "pwd")
		end(nil)
		running := <-waits
		_, end = recorder.Command(t.Context(), "pwd")
		end(nil)
		err := recorder.Close()
		if closing := <-waits; running != 10*time.Second || closing != 3*time.Second || !strings.Contains(fmt.Sprint(err), "2 spans") {
			t.Errorf("it waited %v and %v, and gave %v", running, closing, err)
		}
	})
}
