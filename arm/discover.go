package arm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/cosmos/armcosmos"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armsubscriptions"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
)

// searchWidth is how many subscriptions are searched at once.
const searchWidth = 8

// find returns the resource id of the account that serves the endpoint.
func (m *Manager) find(ctx context.Context) (string, error) {
	if m.options.Subscription == "" {
		return m.search(ctx)
	}
	name, _, _ := strings.Cut(hostOf(m.options.Endpoint), ".")
	found, err := m.readAccount(ctx, m.options.Subscription, m.options.ResourceGroup, name)
	if cut := strings.LastIndexByte(name, '-'); account.IsNotFound(err) && cut > 0 {
		// A region's endpoint is ACCOUNT-REGION.
		if whole, wholeErr := m.readAccount(ctx, m.options.Subscription, m.options.ResourceGroup, name[:cut]); wholeErr == nil && m.serves(whole) {
			return *whole.ID, nil
		}
	}
	if err != nil {
		return "", err
	}
	if !m.serves(found) {
		return "", fmt.Errorf("the account %s in resource group %s does not serve %s; connect to the account's own endpoint, or check --subscription and --resource-group",
			name, m.options.ResourceGroup, m.options.Endpoint)
	}
	return *found.ID, nil
}

func (m *Manager) readAccount(ctx context.Context, subscription, group, name string) (*armcosmos.DatabaseAccountGetResults, error) {
	accounts, err := armcosmos.NewDatabaseAccountsClient(subscription, m.options.Credential, m.client)
	if err != nil {
		return nil, err
	}
	var response *http.Response
	reply, err := accounts.Get(policy.WithCaptureResponse(ctx, &response), group, name, nil)
	if err = translate(ctx, err); err != nil {
		if failure, ok := errors.AsType[*account.Error](err); ok && failure.Status == http.StatusNotFound {
			failure.Advice = "check --subscription and --resource-group"
		}
		return nil, err
	}
	account.RecordDate(ctx, response.Header.Get("Date"))
	return &reply.DatabaseAccountGetResults, nil
}

// search looks through every subscription that the user can see, and stops at the first match.
func (m *Manager) search(ctx context.Context) (string, error) {
	account.OriginOf(ctx).Notify("Looking for the account in your subscriptions. --subscription and --resource-group skip this.")
	subscriptions, err := armsubscriptions.NewClient(m.options.Credential, m.client)
	if err != nil {
		return "", err
	}
	searching, stop := context.WithCancel(ctx)
	defer stop()

	var (
		workers  panics.Group
		first    sync.Once
		id       string
		searched int
		listErr  error
	)
	workers.SetLimit(searchWidth)
	for pages := subscriptions.NewListPager(nil); pages.More() && listErr == nil; {
		var page armsubscriptions.ClientListResponse
		page, listErr = pages.NextPage(searching)
		for _, subscription := range page.Value {
			searched++
			workers.Go(func() error {
				match, err := m.searchSubscription(searching, *cmp.Or(subscription.SubscriptionID, new("")))
				if match != "" {
					first.Do(func() { id = match; stop() })
				}
				return err
			})
		}
	}
	searchErr := workers.Wait()
	if id != "" {
		return id, nil
	}
	if err := cmp.Or(translate(ctx, listErr), searchErr); err != nil {
		return "", err
	}
	return "", &account.Error{
		Status:  http.StatusNotFound,
		Message: fmt.Sprintf("Azure Resource Manager shows no such account in the subscriptions that you can see (%d searched)", searched),
		Advice:  roleAdvice + ", or check --tenant",
	}
}

// searchSubscription returns the account's id if it is there. A subscription that refuses
// the question, because it is disabled or closed to the user, counts as not having it.
func (m *Manager) searchSubscription(ctx context.Context, subscription string) (string, error) {
	accounts, err := armcosmos.NewDatabaseAccountsClient(subscription, m.options.Credential, m.client)
	if err != nil {
		return "", err
	}
	for pages := accounts.NewListPager(nil); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			err = translate(ctx, err)
			if failure, ok := errors.AsType[*account.Error](err); ok && !transient(failure.Status) {
				return "", nil
			}
			return "", err
		}
		for _, candidate := range page.Value {
			if m.serves(candidate) {
				return *candidate.ID, nil
			}
		}
	}
	return "", nil
}

// serves reports whether the endpoint is the account's own or that of one of its regions, or the dedicated gateway of either.
func (m *Manager) serves(candidate *armcosmos.DatabaseAccountGetResults) bool {
	if candidate.ID == nil || candidate.Properties == nil {
		return false
	}
	endpoints := []*string{candidate.Properties.DocumentEndpoint}
	for _, region := range candidate.Properties.ReadLocations {
		endpoints = append(endpoints, region.DocumentEndpoint)
	}
	host := strings.Replace(hostOf(m.options.Endpoint), ".sqlx.cosmos.", ".documents.", 1)
	return slices.ContainsFunc(endpoints, func(endpoint *string) bool { return endpoint != nil && hostOf(*endpoint) == host })
}

func hostOf(endpoint string) string {
	address, err := url.Parse(endpoint)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
}
