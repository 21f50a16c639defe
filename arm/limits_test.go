package arm_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/cosmosshell/cosmosshell/arm"
	"github.com/cosmosshell/cosmosshell/internal/azuretest"
	"github.com/cosmosshell/cosmosshell/internal/credential"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) Do(request *http.Request) (*http.Response, error) { return f(request) }

func TestSubscriptionsAreSearchedAFewAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subscriptions, width = 24, 8
		slowly := transportFunc(func(request *http.Request) (*http.Response, error) {
			body := `{"value":[]}`
			if request.URL.Path == "/subscriptions" {
				body = `{"value":[` + strings.Repeat(`{"subscriptionId":"s"},`, subscriptions-1) + `{"subscriptionId":"s"}]}`
			} else {
				time.Sleep(time.Second)
			}
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: request}, nil
		})
		manager := must(arm.New(arm.Options{
			Endpoint:   azuretest.Endpoint,
			Credential: must(credential.Construct(credential.Static, credential.Options{Token: "token"}))(t),
			Client:     azcore.ClientOptions{Cloud: cloud.AzurePublic, Transport: slowly},
		}))(t)
		began := time.Now()
		fails(t, manager.Probe(t.Context()), http.StatusNotFound, "24 searched")
		equal(t, time.Since(began), subscriptions/width*time.Second)
	})
}
