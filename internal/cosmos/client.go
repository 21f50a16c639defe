// Package cosmos is the data-plane client of a Cosmos DB account, in Azure or local.
//
// Requests travel through azcosmos's pipeline as raw bytes (carrier.go), are repeated where
// that is safe (retry.go), and writes whose outcome is unknown are read back (settle.go).
package cosmos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/loopback"
)

// Options say which account to open, and how.
type Options struct {
	Endpoint string
	// Key is an account key. Without one, Credential signs in.
	Key        string
	Credential azcore.TokenCredential
	// Transport replaces the network.
	Transport http.RoundTripper
	// Priority is "high", "low" or empty.
	Priority string
	// Policies see every attempt, after it is signed.
	Policies []policy.Policy
	// Timeout limits one attempt. The default is 65 seconds, just above the gateway's own.
	Timeout time.Duration
}

// Client is an open account.
type Client struct {
	options     Options
	endpoint    *url.URL
	signer      signer
	priority    string
	description account.Description

	// global talks to the endpoint as given, and regional to the regions that the account advertises.
	global, regional *carrier

	// lifetime ends with Close, and with it the SDK's background reads of the account.
	lifetime context.Context
	end      context.CancelFunc
	pool     *http.Transport // nil when the caller brought a transport

	mu         sync.Mutex
	containers map[account.Path]*container
}

var _ account.Account = (*Client)(nil)

// Open reads the account's properties, which proves the endpoint and the credential.
func Open(ctx context.Context, options Options) (*Client, error) {
	c, err := newClient(options)
	if err != nil {
		return nil, err
	}
	if err := c.connect(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func newClient(options Options) (*Client, error) {
	endpoint, err := url.Parse(options.Endpoint)
	if err != nil || endpoint.Hostname() == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return nil, fmt.Errorf("%w: the endpoint is not a URL; give one such as https://NAME.documents.azure.com", account.ErrSettings)
	}
	c := &Client{
		options:    options,
		endpoint:   &url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: "/"},
		containers: map[account.Path]*container{},
	}
	if c.signer, err = newSigner(options, c.endpoint); err != nil {
		return nil, err
	}
	var known bool
	if c.priority, known = map[string]string{"": "", "high": "High", "low": "Low"}[strings.ToLower(options.Priority)]; !known {
		return nil, fmt.Errorf("%w: %q is not a priority; use high or low", account.ErrSettings, options.Priority)
	}
	if options.Timeout == 0 {
		c.options.Timeout = 65 * time.Second
	}
	if options.Transport == nil {
		c.pool = newPool(c.endpoint)
		c.options.Transport = c.pool
	}
	c.lifetime, c.end = context.WithCancel(context.Background())
	return c, nil
}

func (c *Client) connect(ctx context.Context) (err error) {
	if c.global, err = newCarrier(c, nil, nil); err != nil {
		return err
	}
	c.regional = c.global
	var properties json.RawMessage
	if c.description, properties, err = c.readAccount(ctx); err != nil {
		return err
	}
	// An emulator in a container, or an account behind a tunnel, advertises addresses
	// that cannot be reached from here. Nor may relaxed TLS checks follow us there.
	if !loopback.IsHost(c.endpoint.Hostname()) {
		c.regional, err = newCarrier(c, properties, c.description.ReadRegions)
	}
	return err
}

// Close ends background work and closes idle connections.
func (c *Client) Close() error {
	c.end()
	if c.pool != nil {
		c.pool.CloseIdleConnections()
	}
	return nil
}

// Description returns what the account said of itself when it was opened.
func (c *Client) Description() account.Description { return c.description }

// Describe implements [account.Data].
func (c *Client) Describe(ctx context.Context) (account.Description, error) {
	description, _, err := c.readAccount(ctx)
	return description, err
}

func (c *Client) readAccount(ctx context.Context) (account.Description, json.RawMessage, error) {
	reply, err := c.send(ctx, newRequest(http.MethodGet, address{}))
	if err != nil {
		return account.Description{}, nil, err
	}
	var properties struct {
		ID                                   string
		ReadableLocations, WritableLocations []struct{ Name, DatabaseAccountEndpoint string }
		UserConsistencyPolicy                struct{ DefaultConsistencyLevel string }
	}
	if json.Unmarshal(reply.body, &properties) != nil || properties.ID == "" && properties.WritableLocations == nil {
		return account.Description{}, nil, fmt.Errorf("%w: %s does not answer as Cosmos DB for NoSQL does; check the endpoint", account.ErrUnreachable, c.endpoint.Host)
	}
	description := account.Description{
		ID:          properties.ID,
		Endpoints:   map[string]string{},
		Consistency: properties.UserConsistencyPolicy.DefaultConsistencyLevel,
	}
	for _, region := range properties.ReadableLocations {
		description.ReadRegions = append(description.ReadRegions, region.Name)
		description.Endpoints[region.Name] = region.DatabaseAccountEndpoint
	}
	for _, region := range properties.WritableLocations {
		description.WriteRegions = append(description.WriteRegions, region.Name)
		description.Endpoints[region.Name] = region.DatabaseAccountEndpoint
	}
	return description, reply.body, nil
}
