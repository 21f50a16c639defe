package telemetry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/panics"
)

const (
	queueSize     = 8192
	batchSize     = 512
	exportEvery   = 2 * time.Second
	exportTimeout = 10 * time.Second
	// closeTimeout is the longest that a silent collector can delay the exit.
	closeTimeout = 3 * time.Second
)

// exporter sends spans in the background, and drops them rather than slow a command.
type exporter struct {
	url      string
	header   http.Header
	resource []slog.Attr

	queue   chan *span
	closing chan struct{}
	done    chan struct{}
	sending context.Context
	abort   context.CancelFunc

	lost    atomic.Int64
	lastErr error // read after done
}

// newExporter returns nil when no collector is named.
func newExporter(o Options) (*exporter, error) {
	target, path := o.Collector, "/v1/traces"
	if target == "" {
		if target = o.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"); target != "" {
			path = "" // The specification has this one used as it stands.
		}
	}
	if target = cmp.Or(target, o.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")); target == "" {
		return nil, nil
	}
	address, err := url.Parse(target)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the collector for --otel is not an http or https URL; use the form http://localhost:4318")
	}
	if !strings.HasSuffix(address.Path, path) {
		address = address.JoinPath(path)
	}

	e := &exporter{
		url:    address.String(),
		header: parseHeaders(cmp.Or(o.Getenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS"), o.Getenv("OTEL_EXPORTER_OTLP_HEADERS"))),
		resource: []slog.Attr{
			slog.String("service.name", cmp.Or(o.Getenv("OTEL_SERVICE_NAME"), "cosmosshell")),
			slog.String("service.version", o.Version),
		},
		queue:   make(chan *span, queueSize),
		closing: make(chan struct{}),
		done:    make(chan struct{}),
	}
	e.header.Set("Content-Type", "application/json")
	e.sending, e.abort = context.WithCancel(context.Background())
	return e, nil
}

// parseHeaders reads "name=value,name=value", with values percent-encoded.
func parseHeaders(list string) http.Header {
	header := http.Header{}
	for pair := range strings.SplitSeq(list, ",") {
		name, encoded, found := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(strings.TrimSpace(encoded)); found && err == nil {
			header.Set(strings.TrimSpace(name), value)
		}
	}
	return header
}

func (e *exporter) add(s *span) {
	select {
	case e.queue <- s:
	default:
		e.lost.Add(1)
	}
}

func (e *exporter) run() {
	defer close(e.done)
	ticks := time.NewTicker(exportEvery)
	var batch []*span
	flush := func() {
		if len(batch) == 0 {
			return
		}
		if err := e.send(batch); err != nil {
			e.lost.Add(int64(len(batch)))
			e.lastErr = err
		}
		batch = batch[:0]
	}
	for {
		select {
		case s := <-e.queue:
			if batch = append(batch, s); len(batch) == batchSize {
				flush()
			}
		case <-ticks.C:
			flush()
		case <-e.closing:
			if len(e.queue) == 0 {
				flush()
				return
			}
		}
	}
}

func (e *exporter) send(batch []*span) (err error) {
	defer panics.Recover(&err)
	ctx, cancel := context.WithTimeout(e.sending, exportTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(encodeSpans(e.resource, batch)))
	if err != nil {
		return err
	}
	request.Header = e.header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // The URL may hold a token.
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}

func (e *exporter) close() error {
	defer e.abort()
	defer time.AfterFunc(closeTimeout, e.abort).Stop()
	close(e.closing)
	<-e.done
	if lost := e.lost.Load(); lost > 0 {
		return fmt.Errorf("%d spans did not reach the collector (%w); check that it takes OTLP over HTTP, usually on port 4318",
			lost, cmp.Or(e.lastErr, errors.New("it did not keep up")))
	}
	return nil
}
