package credential

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
)

// renewBefore is how long before its expiry a token is renewed. It matches azcore's policies.
const renewBefore = 5 * time.Minute

// Chain tries kinds of credential in order and then keeps to the first that gave a token,
// so that a connection never changes identity by falling through. It caches tokens by
// scope, because the Azure CLI takes a second or more for each.
type Chain struct {
	mu      sync.Mutex
	sources []source
	tokens  map[string]azcore.AccessToken
	// signingIn admits one interactive sign-in at a time.
	signingIn chan struct{}
}

type source struct {
	azcore.TokenCredential
	kind Kind
}

type authenticator interface {
	Authenticate(context.Context, *policy.TokenRequestOptions) (azidentity.AuthenticationRecord, error)
}

// NewChain makes a chain of at least one kind. It sends no request.
func NewChain(construct Constructor, options Options, kinds ...Kind) (*Chain, error) {
	chain := &Chain{tokens: map[string]azcore.AccessToken{}, signingIn: make(chan struct{}, 1)}
	for _, kind := range kinds {
		made, err := construct(kind, options)
		if err != nil {
			return nil, newFailure(kind, err)
		}
		chain.sources = append(chain.sources, source{made, kind})
	}
	return chain, nil
}

// Describe says which kind is in use, and identifies the bearer of its token for scope.
func (c *Chain) Describe(scope string) account.Credential {
	kind := c.candidates()[0].kind
	return account.Credential{
		Type:        string(kind),
		Interactive: kind.interactive(),
		Identify: func(ctx context.Context) (account.Identity, error) {
			token, err := c.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
			if err != nil {
				return account.Identity{}, err
			}
			return identityOf(token.Token)
		},
	}
}

// GetToken implements [azcore.TokenCredential]. It fails with the error of ctx, or else
// with an [account.ErrCredential].
func (c *Chain) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	// azidentity keeps a separate cache for continuous access evaluation, which only the
	// Resource Manager pipeline asks for. Using it would make people sign in twice.
	request.EnableCAE = false
	scope := strings.Join(request.Scopes, " ")

	c.mu.Lock()
	cached := c.tokens[scope]
	c.mu.Unlock()
	if request.Claims == "" && time.Until(cached.ExpiresOn) > renewBefore {
		return cached, nil
	}

	token, from, err := c.acquire(ctx, request)
	if ctx.Err() != nil {
		return azcore.AccessToken{}, ctx.Err()
	}
	if err != nil {
		return azcore.AccessToken{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens[scope], c.sources = token, []source{from}
	return token, nil
}

func (c *Chain) candidates() []source {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.sources)
}

func (c *Chain) acquire(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, source, error) {
	origin := account.OriginOf(ctx)
	var failed error
	for _, from := range c.candidates() {
		token, err := from.silent(ctx, request)
		if needsPerson(err) {
			if origin.Attend == nil {
				return token, from, unattended(failed, err)
			}
			err = origin.Attend(func() (err error) {
				token, err = c.signIn(ctx, from, request)
				return err
			})
		}
		if err == nil || ctx.Err() != nil {
			return token, from, err
		}
		failed = newFailure(from.kind, err)
		// A wrong client secret is to be fixed, not papered over by signing in as someone else.
		if refused(err) && !from.kind.interactive() {
			break
		}
	}
	return azcore.AccessToken{}, source{}, failed
}

// unattended explains why nobody was asked to sign in, unless an earlier kind has a better story.
func unattended(earlier, cause error) error {
	if earlier != nil {
		return earlier
	}
	return failure{
		summary: "this needs an interactive sign-in, which only a command typed at a terminal can start",
		advice:  "run connect at the prompt, or use --azure-cli or --managed-identity",
		cause:   cause,
	}
}

func (c *Chain) signIn(ctx context.Context, from source, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	select {
	case c.signingIn <- struct{}{}:
		defer func() { <-c.signingIn }()
	case <-ctx.Done():
		return azcore.AccessToken{}, ctx.Err()
	}
	token, err := from.silent(ctx, request)
	if !needsPerson(err) {
		return token, err // Another request signed in meanwhile.
	}
	interactive, ok := from.TokenCredential.(authenticator)
	if !ok {
		return token, fmt.Errorf("%s cannot ask for a sign-in", from.kind)
	}
	if from.kind == Browser {
		account.OriginOf(ctx).Prompt("Opening a browser to sign in. Ctrl+C cancels.")
	}
	if _, err := abandonable(ctx, func() (azidentity.AuthenticationRecord, error) { return interactive.Authenticate(ctx, &request) }); err != nil {
		return token, err
	}
	return from.silent(ctx, request)
}

func (s source) silent(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return abandonable(ctx, func() (azcore.AccessToken, error) { return s.GetToken(ctx, request) })
}

// abandonable returns as soon as ctx ends. azidentity's locks, and the program that opens
// a browser, do not watch it.
func abandonable[T any](ctx context.Context, step func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	go func() {
		done <- panics.Catch(func() (err error) {
			value, err = step()
			return err
		})
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
