package arm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// armcosmos speaks API version 2021-10-15, whose types have no place for vector, full-text
// or computed-property settings or for buckets, and round _ts to a float32. Whatever carries
// a definition therefore travels as raw JSON, in these versions.
const (
	stableVersion  = "2025-10-15"
	previewVersion = "2025-11-01-preview" // Only previews have throughput buckets.
)

const (
	pollEvery   = 2 * time.Second
	reportEvery = 10 * time.Second
)

// address names a resource below the account, as pairs of a collection and an id.
type address struct {
	segments []string
	version  string
}

func addressOf(path account.Path) address {
	at := address{version: stableVersion}.child("sqlDatabases", path.Database)
	if path.Container != "" {
		at = at.child("containers", path.Container)
	}
	return at
}

func (a address) child(segments ...string) address {
	return address{slices.Concat(a.segments, segments), a.version}
}

func (m *Manager) urlOf(ctx context.Context, at address) (string, error) {
	escaped := make([]string, len(at.segments))
	for i, segment := range at.segments {
		// A name such as ".." would address the resource above it.
		if err := account.CheckID(segment); err != nil {
			return "", err
		}
		escaped[i] = url.PathEscape(segment)
	}
	found, err := m.locate(ctx)
	if err != nil {
		return "", err
	}
	return m.baseURL + found.id.String() + "/" + strings.Join(escaped, "/") + "?api-version=" + at.version, nil
}

func (m *Manager) send(ctx context.Context, method, url string, body json.RawMessage) (*http.Response, error) {
	request, err := runtime.NewRequest(ctx, method, url)
	if err != nil {
		return nil, err
	}
	request.Raw().Header.Set("Accept", "application/json")
	if body != nil {
		if err := runtime.MarshalAsJSON(request, body); err != nil {
			return nil, err
		}
	}
	response, err := m.pipeline.Do(request)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		return nil, runtime.NewResponseError(response)
	}
	return response, err
}

func (m *Manager) fetch(ctx context.Context, url string) (json.RawMessage, error) {
	response, err := m.send(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, translate(ctx, err)
	}
	defer response.Body.Close()
	body, err := runtime.Payload(response)
	if err == nil {
		body, err = rawjson.Compact(body)
	}
	return body, translate(ctx, err)
}

// get returns a resource in its envelope of id, location, tags and properties.
func (m *Manager) get(ctx context.Context, at address) (json.RawMessage, error) {
	url, err := m.urlOf(ctx, at)
	if err != nil {
		return nil, err
	}
	return m.fetch(ctx, url)
}

// list returns the definitions in a collection.
func (m *Manager) list(ctx context.Context, at address) ([]json.RawMessage, error) {
	next, err := m.urlOf(ctx, at)
	if err != nil {
		return nil, err
	}
	var definitions []json.RawMessage
	for strings.HasPrefix(next, "https://") {
		page, err := m.fetch(ctx, next)
		if err != nil {
			return nil, err
		}
		for envelope := range rawjson.Elements(rawjson.Get(page, "value")) {
			definitions = append(definitions, definitionIn(envelope))
		}
		next = rawjson.Text(rawjson.Get(page, "nextLink"))
	}
	return definitions, nil
}

func definitionIn(envelope json.RawMessage) json.RawMessage {
	return rawjson.Get(envelope, "properties", "resource")
}

// change sends a PUT or DELETE and waits for it to be carried out.
func (m *Manager) change(ctx context.Context, activity, method string, at address, body json.RawMessage) error {
	url, err := m.urlOf(ctx, at)
	if err != nil {
		return err
	}
	return await(ctx, activity, func() (*runtime.Poller[json.RawMessage], error) {
		response, err := m.send(ctx, method, url, body) //nolint:bodyclose // NewPoller closes it.
		if err != nil {
			return nil, err
		}
		return runtime.NewPoller[json.RawMessage](response, m.pipeline, nil)
	})
}

// await begins a long-running operation and reports on it until it ends.
func await[T any](ctx context.Context, activity string, begin func() (*runtime.Poller[T], error)) error {
	poller, err := begin()
	if err != nil {
		err = translate(ctx, err)
		if status := account.StatusOf(err); ctx.Err() != nil || errors.Is(err, account.ErrUnreachable) || transient(status) && status != http.StatusTooManyRequests {
			return uncertain(err)
		}
		return err
	}
	if !poller.Done() {
		defer report(ctx, activity)()
	}
	_, err = poller.PollUntilDone(ctx, &runtime.PollUntilDoneOptions{Frequency: pollEvery})
	err = translate(ctx, err)
	switch {
	case err == nil || poller.Done():
		return err
	case ctx.Err() != nil:
		account.OriginOf(ctx).Notify(activity + " goes on in Azure; only the wait has ended.")
		return err
	default:
		return uncertain(err)
	}
}

// uncertain hides the status of a failed poll, which says nothing about the resource.
func uncertain(err error) error {
	if account.StatusOf(err) != 0 {
		err = errors.New(err.Error())
	}
	return fmt.Errorf("%w, so look at the resource before trying again: %w", account.ErrUncertain, err)
}

// report tells the user now and then that the activity goes on, until stop is called.
func report(ctx context.Context, activity string) (stop func()) {
	notify, started := account.OriginOf(ctx).Notify, time.Now()
	notify(activity + " through Azure Resource Manager…")
	ticks, done := time.NewTicker(reportEvery), make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for {
			select {
			case <-ticks.C:
				notify(fmt.Sprintf("%s: %s so far…", activity, time.Since(started).Round(time.Second)))
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}
