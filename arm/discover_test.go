package arm_test

import (
	"fmt"
	"net/http"
	"path"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/cosmosshell/cosmosshell/arm"
	"github.com/cosmosshell/cosmosshell/internal/azuretest"
	"github.com/cosmosshell/cosmosshell/internal/credential"
)

func TestAnAccountIsFoundByEachOfItsEndpoints(t *testing.T) {
	azure := azuretest.Start(t)
	azure.Set(azuretest.Conditions{Intercept: func(w http.ResponseWriter, r *http.Request) bool {
		if path.Base(r.URL.Path) != "shop" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"id":%q,"properties":{"documentEndpoint":%q,"readLocations":[{"documentEndpoint":"https://shop-westus.documents.azure.com:443/"}]}}`,
			azuretest.ResourceID, azuretest.Endpoint)
		return true
	}})
	for host, want := range map[string]string{
		"shop.documents.azure.com.":       azuretest.ResourceID,
		"shop-westus.documents.azure.com": azuretest.ResourceID,
		"shop.sqlx.cosmos.azure.com":      azuretest.ResourceID,
		"shop-test.documents.azure.com":   "",
		"shop.sqlx.cosmos.example":        "",
	} {
		manager := must(arm.New(arm.Options{
			Endpoint: "https://" + host + "/", Subscription: azuretest.Subscription, ResourceGroup: azuretest.ResourceGroup,
			Credential: must(credential.Construct(credential.Static, credential.Options{Token: "token"}))(t),
			Client:     azcore.ClientOptions{Cloud: cloud.AzurePublic, Transport: &http.Client{Transport: azure.Transport()}},
		}))(t)
		if err := manager.Probe(t.Context()); manager.ResourceID() != want {
			t.Errorf("%s leads to %q, %v", host, manager.ResourceID(), err)
		}
	}
}
