package cosmos

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/loopback"
)

// maxReplyBytes is far above the service's pages of 4 MB.
const maxReplyBytes = 64 << 20

var errLongReply = fmt.Errorf("the reply is over %d MiB", maxReplyBytes>>20)

// newPool keeps enough connections for parallel ranges and bulk writers. It speaks HTTP/1.1,
// as the SDKs do by default: with HTTP/2, one lost connection leaves every write on it in doubt.
func newPool(endpoint *url.URL) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 5 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		// Emulators sign their own certificates. A client of a loopback endpoint talks to no other host.
		TLSClientConfig:     &tls.Config{InsecureSkipVerify: loopback.IsHost(endpoint.Hostname())},
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     55 * time.Second, // below the idle limits of common proxies and load balancers
		ReadBufferSize:      32 << 10,
		WriteBufferSize:     32 << 10,
	}
}

// transporter lends a transport to the SDK. Unlike an [http.Client], it follows no redirect.
type transporter struct{ http.RoundTripper }

func (t transporter) Do(request *http.Request) (*http.Response, error) {
	return t.RoundTrip(request)
}

// readBody reads a reply, into a buffer of the right size where the length is known.
func readBody(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	body := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), maxReplyBytes)+bytes.MinRead))
	if size, err := body.ReadFrom(io.LimitReader(response.Body, maxReplyBytes+1)); err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	} else if size > maxReplyBytes {
		return nil, errLongReply
	}
	return body.Bytes(), nil
}

// neverSent reports whether a network error proves that the request did not leave.
func neverSent(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "dial" || failure.Op == "proxyconnect"
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	return unresolved || tlsAdvice(err) != ""
}

// tlsAdvice returns the next step for a failed handshake that no retry would mend.
func tlsAdvice(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "check the endpoint, and that this machine trusts the certificate of any proxy"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "the server does not speak TLS, so try http://"
	}
	return ""
}
