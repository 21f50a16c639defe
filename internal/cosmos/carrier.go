package cosmos

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/data/azcosmos"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// A carrier sends any request through azcosmos, whose API covers only part of the protocol.
// It makes an SDK call with the same effect, and two policies in the SDK's pipeline do the rest:
//
//	SDK call → SDK headers → load → SDK choice of region → attempt → Options.Policies → transport
//
// The reply travels back in the exchange. The SDK sees only the failures that
// another region could mend, so it never repeats a write whose outcome is unknown.
type carrier struct {
	client   *Client
	database *azcosmos.DatabaseClient
	items    *azcosmos.ContainerClient
	// properties is what Open read. It answers the SDK's first read of the account, which could not
	// be cancelled and whose failure would be cached. Without it, the SDK never learns of regions.
	properties  []byte
	told        atomic.Bool
	multiRegion bool
}

// An exchange is one request and the result of its latest attempt.
type exchange struct {
	request *request
	reply   reply
	secret  string
	refusal error // why the request was held back
	network error
}

type exchangeKey struct{}

// loaded marks a request that passed load, as the SDK's own reads of the account do not.
type loaded struct{ *exchange }

type policyFunc func(*policy.Request) (*http.Response, error)

func (f policyFunc) Do(request *policy.Request) (*http.Response, error) { return f(request) }

// unsigned is the SDK's credential. The SDK would sign its own call, so transmit signs instead.
type unsigned struct{}

func (unsigned) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{ExpiresOn: time.Now().Add(24 * time.Hour)}, nil
}

func newCarrier(client *Client, properties []byte, regions []string) (*carrier, error) {
	c := &carrier{client: client, properties: properties, multiRegion: len(regions) > 1}
	sdk, err := azcosmos.NewClient(client.endpoint.String(), unsigned{}, &azcosmos.ClientOptions{
		PreferredRegions:             regions,
		EnableContentResponseOnWrite: true,
		ClientOptions: azcore.ClientOptions{
			Transport:        transporter{client.options.Transport},
			Telemetry:        policy.TelemetryOptions{ApplicationID: "cosmosshell"},
			Retry:            policy.RetryOptions{MaxRetries: -1},
			PerCallPolicies:  []policy.Policy{policyFunc(c.load)},
			PerRetryPolicies: append([]policy.Policy{policyFunc(c.attempt)}, client.options.Policies...),
		},
	})
	if err != nil {
		return nil, err
	}
	sdk.Close() // This only releases caches that our calls do not use.
	if c.database, err = sdk.NewDatabase("carrier"); err != nil {
		return nil, err
	}
	c.items, err = c.database.NewContainer("carrier")
	return c, err
}

// carry sends a request once, or once to each region that the SDK tries.
func (c *carrier) carry(ctx context.Context, request *request) *exchange {
	x := &exchange{request: request}
	ctx = context.WithValue(ctx, exchangeKey{}, x)
	var err error
	switch request.effect {
	case reads:
		_, err = c.items.ReadItem(ctx, azcosmos.NewPartitionKey(), "carrier", nil)
	case writesItems:
		_, err = c.items.DeleteItem(ctx, azcosmos.NewPartitionKey(), "carrier", nil)
	case writesMetadata:
		_, err = c.database.Delete(ctx, nil)
	}
	if x.reply.status == 0 && x.network == nil && x.refusal == nil {
		x.refusal = errors.Join(errors.New("azcosmos did not send the request"), err)
	}
	return x
}

// load puts our request in the place of the SDK's.
func (c *carrier) load(call *policy.Request) (*http.Response, error) {
	raw := call.Raw()
	x, ours := raw.Context().Value(exchangeKey{}).(*exchange)
	if !ours || raw.URL.Path == "/" {
		return call.Next()
	}
	raw.Method = x.request.method
	x.request.address.setPath(raw.URL)
	maps.Copy(raw.Header, x.request.header)
	if c.client.priority != "" {
		raw.Header.Set(wire.HeaderPriority, c.client.priority)
	}
	if bucket := account.OriginOf(raw.Context()).Bucket; bucket != 0 {
		raw.Header.Set(wire.HeaderThroughputBucket, strconv.Itoa(bucket))
	}
	call.SetOperationValue(loaded{x})
	return call.Next()
}

// attempt sends the request to the region that the SDK chose.
func (c *carrier) attempt(call *policy.Request) (*http.Response, error) {
	var x loaded
	if !call.OperationValue(&x) {
		return c.readRegions(call)
	}
	setBody(call.Raw(), x.request.body)
	c.transmit(call.Raw().Context(), call, x.exchange)
	status, substatus := x.reply.status, x.reply.substatus()
	switch {
	case c.properties == nil:
	case c.multiRegion && x.network != nil && neverSent(x.network) && tlsAdvice(x.network) == "":
		return nil, &net.OpError{Op: "dial", Err: x.network}
	case status == http.StatusForbidden && (substatus == wire.SubstatusNotWriteRegion || substatus == wire.SubstatusNotInRegion),
		status == http.StatusNotFound && substatus == wire.SubstatusSessionBehind,
		status == http.StatusServiceUnavailable && x.request.effect == reads:
		return answer(call, reply{status: status, header: x.reply.header}), nil
	}
	return answer(call, reply{status: http.StatusOK}), nil
}

// setBody bypasses the SDK's wrapper of a body, behind which net/http would send the headers in a packet of their own.
func setBody(request *http.Request, body []byte) {
	if len(body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = int64(len(body))
	}
}

// readRegions serves the SDK's own reads of the account.
func (c *carrier) readRegions(call *policy.Request) (*http.Response, error) {
	switch {
	case c.properties == nil:
		return answer(call, reply{status: http.StatusOK, body: []byte("{}")}), nil
	case !c.told.Swap(true):
		return answer(call, reply{status: http.StatusOK, body: c.properties}), nil
	}
	// This is a refresh in the background: no command pays for it, and nobody attends it.
	var x exchange
	if c.transmit(c.client.lifetime, call, &x); x.reply.status == 0 {
		return nil, errors.Join(x.refusal, x.network)
	}
	return answer(call, x.reply), nil
}

// transmit admits, signs, sends and meters one attempt.
func (c *carrier) transmit(ctx context.Context, call *policy.Request, x *exchange) {
	*x = exchange{request: x.request}
	if x.refusal = cmp.Or(ctx.Err(), account.Admit(ctx)); x.refusal != nil {
		return
	}
	raw := call.Raw()
	raw.Header.Set(wire.HeaderDate, time.Now().UTC().Format(http.TimeFormat))
	var authorization string
	if authorization, x.secret, x.refusal = c.client.signer(ctx, raw); x.refusal != nil {
		return
	}
	raw.Header.Set("Authorization", authorization)

	limited, cancel := context.WithTimeout(ctx, c.client.options.Timeout)
	defer cancel()
	call = call.WithContext(limited)
	runtime.SkipBodyDownload(call)
	response, err := call.Next()
	if err == nil {
		got := reply{status: response.StatusCode, header: response.Header}
		account.RecordDate(ctx, got.header.Get("Date"))
		if got.header.Get(wire.HeaderCharge) != "" {
			account.Record(ctx, got.number(wire.HeaderCharge))
		}
		if got.body, err = readBody(response); err == nil {
			x.reply = got
		}
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("no reply within %v: %w", c.client.options.Timeout, os.ErrDeadlineExceeded)
	}
	x.network = err
}

func answer(call *policy.Request, r reply) *http.Response {
	return &http.Response{StatusCode: r.status, Header: r.header, Body: io.NopCloser(bytes.NewReader(r.body)), Request: call.Raw()}
}
