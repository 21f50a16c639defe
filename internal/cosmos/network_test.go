package cosmos

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASilentHandshakeEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		defer theirs.Close()
		pool := newPool(&url.URL{Host: "x.test"})
		pool.Proxy, pool.DialContext = nil, func(context.Context, string, string) (net.Conn, error) { return ours, nil }
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://x.test/", nil)
		began := time.Now()
		response, err := pool.RoundTrip(request)
		if err == nil {
			response.Body.Close()
		}
		if !strings.Contains(fmt.Sprint(err), "handshake timeout") || time.Since(began) != 10*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
