package cosmos

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// Databases implements [account.Resources].
func (c *Client) Databases(ctx context.Context) ([]string, error) {
	databases, err := c.list(ctx, newRequest(http.MethodGet, address{"dbs"}), "Databases")
	names := make([]string, len(databases))
	for i, database := range databases {
		names[i] = rawjson.Text(rawjson.Get(database, "id"))
	}
	return names, err
}

// Database implements [account.Resources].
func (c *Client) Database(ctx context.Context, name string) (json.RawMessage, error) {
	return c.read(ctx, address{"dbs", name})
}

// CreateDatabase implements [account.Resources].
func (c *Client) CreateDatabase(ctx context.Context, name string, shared account.Throughput) error {
	return c.create(ctx, address{"dbs"}, rawjson.From(map[string]string{"id": name}), shared)
}

// DeleteDatabase implements [account.Resources].
func (c *Client) DeleteDatabase(ctx context.Context, name string) error {
	defer c.Forget(account.Path{Database: name})
	return c.change(ctx, newRequest(http.MethodDelete, address{"dbs", name}))
}

// Containers implements [account.Resources].
func (c *Client) Containers(ctx context.Context, database string) ([]account.Container, error) {
	listed, err := c.list(ctx, newRequest(http.MethodGet, address{"dbs", database, "colls"}), "DocumentCollections")
	containers := make([]account.Container, len(listed))
	for i, definition := range listed {
		containers[i] = account.Container(definition)
	}
	return containers, err
}

// Container implements [account.Resources].
func (c *Client) Container(ctx context.Context, path account.Path) (account.Container, error) {
	definition, err := c.read(ctx, containerAddress(path))
	if err == nil || account.IsNotFound(err) {
		c.observe(path, account.Container(definition))
	}
	return account.Container(definition), err
}

// CreateContainer implements [account.Resources].
func (c *Client) CreateContainer(ctx context.Context, database string, definition account.Container, dedicated account.Throughput) error {
	err := c.create(ctx, address{"dbs", database, "colls"}, definition, dedicated)
	if err == nil {
		c.Forget(account.Path{Database: database, Container: definition.Name()})
	}
	return err
}

// ReplaceContainer implements [account.Resources].
func (c *Client) ReplaceContainer(ctx context.Context, path account.Path, definition account.Container) error {
	if known := c.cached(path); known != nil {
		defer known.dropPlans()
	}
	request := newRequest(http.MethodPut, containerAddress(path)).with(definition)
	return c.change(ctx, request.set("If-Match", rawjson.Text(rawjson.Get(definition, "_etag"))))
}

// DeleteContainer implements [account.Resources].
func (c *Client) DeleteContainer(ctx context.Context, path account.Path) error {
	defer c.Forget(path)
	return c.change(ctx, newRequest(http.MethodDelete, containerAddress(path)))
}

// Usage implements [account.Data].
func (c *Client) Usage(ctx context.Context, path account.Path) (account.Usage, error) {
	reply, err := c.send(ctx, newRequest(http.MethodGet, containerAddress(path)).set(wire.HeaderWantQuota, "true"))
	if err != nil {
		return account.Usage{}, err
	}
	usage := wire.Figures(reply.header.Get(wire.HeaderUsage))
	return account.Usage{
		Documents: int64(usage["documentsCount"]),
		DataKB:    int64(usage["documentsSize"]),
		TotalKB:   int64(usage["collectionSize"]),
	}, nil
}

func (c *Client) read(ctx context.Context, resource address) (json.RawMessage, error) {
	reply, err := c.send(ctx, newRequest(http.MethodGet, resource))
	if err != nil {
		return nil, err
	}
	return reply.body, nil
}

// list reads every page of a feed of resources.
func (c *Client) list(ctx context.Context, request *request, name string) ([]json.RawMessage, error) {
	var all []json.RawMessage
	request.set(wire.HeaderMaxItemCount, "-1")
	for {
		reply, err := c.send(ctx, request)
		if err != nil {
			return nil, err
		}
		page, err := wire.Feed(reply.body, name)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		next := reply.header.Get(wire.HeaderContinuation)
		if next == "" {
			return all, nil
		}
		request.set(wire.HeaderContinuation, next)
	}
}

// create adds a resource to a feed.
func (c *Client) create(ctx context.Context, feed address, definition []byte, throughput account.Throughput) error {
	request := newRequest(http.MethodPost, feed).with(definition)
	if request.creates = rawjson.Text(rawjson.Get(definition, "id")); strings.TrimSpace(request.creates) == "" {
		return fmt.Errorf("the %s has no name; give it one", nouns[feed[len(feed)-1]])
	}
	switch throughput.Mode {
	case account.Manual:
		request.set(wire.HeaderOfferThroughput, strconv.Itoa(throughput.RU))
	case account.Autoscale:
		request.set(wire.HeaderOfferAutoscale, fmt.Sprintf(`{"maxThroughput":%d}`, throughput.RU))
	}
	return c.change(ctx, request)
}
