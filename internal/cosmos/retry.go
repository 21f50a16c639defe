package cosmos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	maxRetries      = 12
	maxDialRetries  = 3
	maxTimeouts     = 2
	firstBackoff    = 5 * time.Millisecond
	longestBackoff  = 2 * time.Second
	throttleBudget  = time.Minute
	noticeThreshold = 2 * time.Second
)

// send sends a request until it has an answer, and returns a status of 400 or above as an error.
// It repeats reads, and writes that were certainly not applied. Any other write fails with [account.ErrUncertain].
func (c *Client) send(ctx context.Context, request *request) (reply, error) {
	if err := request.check(); err != nil {
		return reply{}, err
	}
	carrier := c.regional
	if len(request.address) == 0 {
		carrier = c.global
	}
	var pace pacer
	for {
		x := carrier.carry(ctx, request)
		err := c.failure(ctx, x)
		if err == nil || errors.Is(err, account.ErrUncertain) || !pace.allows(x) {
			return x.reply, err
		}
		if err := pace.wait(ctx); err != nil {
			return reply{}, err
		}
	}
}

// failure says what went wrong with an exchange, if anything did.
func (c *Client) failure(ctx context.Context, x *exchange) error {
	var err error
	switch {
	case x.refusal != nil:
		return cmp.Or(ctx.Err(), x.refusal)
	case x.network != nil && ctx.Err() != nil:
		err = ctx.Err()
	case x.network != nil:
		advice := cmp.Or(tlsAdvice(x.network), "check the endpoint, the network and any proxy")
		err = fmt.Errorf("%w at %s: %w; %s", account.ErrUnreachable, c.endpoint.Host, x.network, advice)
	case x.reply.status >= http.StatusMultipleChoices && x.reply.status != http.StatusNotModified:
		err = serviceError(x)
	default:
		return nil
	}
	if x.request.effect != reads && (inconclusive(x.reply.status) || x.network != nil && !neverSent(x.network)) {
		return &uncertainError{cause: cmp.Or(ctx.Err(), x.network, err)}
	}
	return err
}

// inconclusive reports whether a status leaves open what became of the request.
func inconclusive(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// A pacer decides whether one piece of work gets another attempt, and when.
type pacer struct {
	retries, dials, timeouts int
	next                     time.Duration
	waited                   time.Duration
	reason                   string
}

func (p *pacer) allows(x *exchange) bool {
	status, substatus := x.reply.status, x.reply.substatus()
	switch {
	case errors.Is(x.network, errLongReply):
		return false
	case x.network != nil && neverSent(x.network):
		p.dials++
		return p.dials <= maxDialRetries && tlsAdvice(x.network) == "" && p.backOff()
	case errors.Is(x.network, os.ErrDeadlineExceeded):
		p.timeouts++
		return p.timeouts <= maxTimeouts && p.backOff()
	case status == http.StatusTooManyRequests:
		return !x.request.impatient && p.throttle(x.reply.retryAfter())
	case status == http.StatusGone:
		// Only the caller can look up the successors of the range or container that it named.
		named := substatus == wire.SubstatusStaleName || substatus == wire.SubstatusRangeGone && x.request.header.Get(wire.HeaderRangeID) != ""
		return !named && p.backOff()
	}
	transient := x.network != nil || inconclusive(status) || status == wire.StatusRetryWith ||
		status == http.StatusNotFound && substatus == wire.SubstatusSessionBehind
	return transient && p.backOff()
}

// backOff plans a wait that doubles each time, and reports whether a retry is left.
func (p *pacer) backOff() bool {
	ceiling := min(firstBackoff<<p.retries, longestBackoff)
	p.next, p.reason = ceiling/2+rand.N(ceiling/2), "the account is not answering as it should; trying again"
	p.retries++
	return p.retries <= maxRetries
}

// throttle plans the wait that the service asked for, and reports whether it fits the budget.
func (p *pacer) throttle(retryAfter time.Duration) bool {
	p.next, p.reason = cmp.Or(max(retryAfter, 0), 100*time.Millisecond), "throttled by the account's throughput limit; waiting"
	return p.waited+p.next <= throttleBudget
}

func (p *pacer) wait(ctx context.Context) error {
	if p.waited < noticeThreshold && p.waited+p.next >= noticeThreshold && ctx.Err() == nil {
		account.OriginOf(ctx).Notify(p.reason)
	}
	p.waited += p.next
	select {
	case <-time.After(p.next):
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
