package telemetry_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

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
