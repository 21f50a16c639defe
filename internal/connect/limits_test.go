package connect

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/cosmosshell/cosmosshell/internal/account"
)

func TestAnAttemptAtEntraOrResourceManagerEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opener := Opener{Getenv: variables{}.get, Transport: make(hang)}
		options, err := opener.clientOptions(account.Settings{}, "x.test")
		if err != nil {
			t.Fatal(err)
		}
		options.Retry.MaxRetries = -1
		request, _ := runtime.NewRequest(t.Context(), http.MethodGet, "https://x.test/")
		began := time.Now()
		response, err := runtime.NewPipeline("test", "v1.0.0", runtime.PipelineOptions{}, &options).Do(request)
		if err == nil {
			response.Body.Close()
		}
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Minute {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
