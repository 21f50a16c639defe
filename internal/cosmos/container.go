package cosmos

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/cosmos/pipeline"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// layoutLifetime is how long Layout trusts the cache. Other calls learn from the service that it is stale.
const layoutLifetime = 5 * time.Second

// A container is what we know of one container. Another of the same name, created later, gets another.
type container struct {
	client *Client
	path   account.Path
	rid    string
	keys   wire.KeyDefinition
	// language is kept for its partition key, which never changes.
	language *nosql.Container
	session  session
	ranges   atomic.Pointer[[]wire.Range]
	listed   atomic.Pointer[time.Time] // when ranges was read

	mu    sync.Mutex
	etag  string // of the definition for which plans were made
	plans map[[sha256.Size]byte]*pipeline.Plan
}

// within runs work on a container, and once more if it turns out to have been created anew.
func within[T any](ctx context.Context, c *Client, path account.Path, work func(*container) (T, error)) (result T, err error) {
	for range 2 {
		var known *container
		if known, err = c.container(ctx, path); err != nil {
			break
		}
		if result, err = work(known); !isStale(err) {
			break
		}
	}
	return result, err
}

func isStale(err error) bool {
	return is(err, http.StatusBadRequest, wire.SubstatusStaleContainer) || is(err, http.StatusGone, wire.SubstatusStaleName)
}

func (c *Client) cached(path account.Path) *container {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.containers[path]
}

func (c *Client) container(ctx context.Context, path account.Path) (*container, error) {
	if known := c.cached(path); known != nil {
		return known, nil
	}
	return c.learn(ctx, path)
}

// learn reads a container and its ranges into the cache.
func (c *Client) learn(ctx context.Context, path account.Path) (*container, error) {
	definition, err := c.Container(ctx, path)
	if err != nil {
		return nil, err
	}
	if known := c.cached(path); known != nil {
		_, err := known.loadRanges(ctx)
		return known, err
	}
	fresh := &container{client: c, path: path, rid: rawjson.Text(rawjson.Get(definition, "_rid")), language: nosql.ParseContainer(definition)}
	if keys := rawjson.Get(definition, "partitionKey"); keys != nil {
		if err := json.Unmarshal(keys, &fresh.keys); err != nil {
			return nil, fmt.Errorf("cannot read the partition key of %s: %w", path, err)
		}
	}
	fresh.confirm(definition)
	if _, err := fresh.loadRanges(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.containers[path] = cmp.Or(c.containers[path], fresh)
	return c.containers[path], nil
}

// observe checks the cache against a definition that was just read. A missing container has none.
func (c *Client) observe(path account.Path, definition account.Container) {
	if known := c.cached(path); known != nil && !known.confirm(definition) {
		known.forget()
	}
}

// confirm reports whether a definition is this container's. A change to it can change plans.
func (k *container) confirm(definition account.Container) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if etag := string(rawjson.Get(definition, "_etag")); etag != k.etag {
		k.etag, k.plans = etag, nil
	}
	return definition != nil && rawjson.Text(rawjson.Get(definition, "_rid")) == k.rid
}

func (k *container) forget() {
	k.client.mu.Lock()
	defer k.client.mu.Unlock()
	if k.client.containers[k.path] == k {
		delete(k.client.containers, k.path)
	}
}

// Forget drops what is cached about a container, or about a database's containers.
// Call it after changing them by another route.
func (c *Client) Forget(path account.Path) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.containers, func(known account.Path, _ *container) bool {
		return known == path || path.Container == "" && known.Database == path.Database
	})
}

// Layout implements [account.Data].
func (c *Client) Layout(ctx context.Context, path account.Path) (account.Layout, error) {
	known := c.cached(path)
	if known == nil || time.Since(*known.listed.Load()) > layoutLifetime {
		var err error
		if known, err = c.learn(ctx, path); err != nil {
			return account.Layout{}, err
		}
	}
	ranges := known.Ranges()
	layout := account.Layout{
		KeyPaths: slices.Clone(known.keys.Paths),
		Locate:   func(key account.Key) int { return wire.Locate(ranges, known.epk(key)) },
	}
	for _, r := range ranges {
		layout.Partitions = append(layout.Partitions, account.Partition{ID: r.ID})
	}
	return layout, nil
}

// onWire returns a key as the protocol has it. In a container migrated from the time
// before partition keys, an absent value is no key at all.
func (k *container) onWire(key account.Key) account.Key {
	if k.keys.SystemKey && key.HasAbsent() {
		return nil
	}
	return key
}

func (k *container) epk(key account.Key) string       { return k.keys.EPK(k.onWire(key)) }
func (k *container) keyHeader(key account.Key) string { return wire.EncodeKey(k.onWire(key)) }

// checkKey refuses a key with too many components or, unless a prefix will do, too few.
func (k *container) checkKey(key account.Key, prefix bool) error {
	if n := len(k.keys.Paths); len(key) == n || prefix && len(key) < n {
		return nil
	}
	return &account.Error{
		Status: http.StatusBadRequest, Substatus: wire.SubstatusKeyMismatch,
		Message: fmt.Sprintf("the partition key %s does not fit %s, which is partitioned by %s", key, k.path, strings.Join(k.keys.Paths, ", ")),
		Advice:  "give one value for each path",
	}
}

// narrow returns the span of a key, or of a prefix, and the key's header if it is complete.
func (k *container) narrow(key account.Key) (span wire.Span, header string) {
	switch len(key) {
	case 0:
		return wire.Span{Max: wire.MaxEPK}, ""
	case len(k.keys.Paths):
		epk := k.epk(key)
		return wire.Span{Min: epk, Max: wire.After(epk)}, k.keyHeader(key)
	}
	return k.keys.Span(key), ""
}

// send sends a request about the container's items, in this client's session.
func (k *container) send(ctx context.Context, request *request, rangeID string) (reply, error) {
	request.set(wire.HeaderIntendedContainer, k.rid)
	if request.effect == reads && k.client.description.Consistency == "Session" {
		request.set(wire.HeaderSessionToken, k.session.token(rangeID, k.Ranges()))
	}
	reply, err := k.client.send(ctx, request)
	k.session.advance(reply.header.Get(wire.HeaderSessionToken))
	k.suspect(ctx, err)
	return reply, err
}

// suspect forgets the container when a failure shows that it is gone.
func (k *container) suspect(ctx context.Context, err error) {
	switch {
	case isStale(err) || is(err, http.StatusNotFound, wire.SubstatusParentMissing):
		k.forget()
	case is(err, http.StatusNotFound, wire.SubstatusSessionBehind):
		// No replica ever catches up with the session of a predecessor. Reading the definition tells.
		_, _ = k.client.Container(ctx, k.path)
	}
}
