package panics_test

import (
	"context"
	"errors"
	"regexp"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/panics"
)

func last(of []error) error { return of[len(of)-1] }

func TestAPanicFailsItsGroupAndSaysWhereItWas(t *testing.T) {
	group, ctx := panics.WithContext(t.Context())
	group.Go(func() error { return last(nil) })
	group.Go(func() error {
		<-ctx.Done()
		return context.Cause(ctx)
	})
	err := group.Wait()
	if !errors.Is(err, panics.ErrInternal) || !regexp.MustCompile(`out of range.*, in panics_test\.last:\d+`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
