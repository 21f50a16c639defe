package commands

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

// orNull returns nil for "", which results spell as null.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// verdict returns {"type":kind,"id":id,verb:done}.
func verdict(kind, id, verb string, done bool) result.Result {
	var report rawjson.Object
	report.Set("type", kind)
	report.Set("id", id)
	report.Set(verb, done)
	return result.Result{JSON: report.Bytes()}
}

// drawnList returns a list that a person sees as draw has it, and not as a table.
func drawnList[T any](rowType string, values []T, draw func(result.Canvas, []T)) (result.Result, error) {
	output, err := result.OfList(rowType, values).Collect()
	output.View = func(canvas result.Canvas) { draw(canvas, values) }
	return output, err
}

// isWithheld reports whether the guard or a missing role is what keeps something back.
func isWithheld(err error) bool {
	return errors.Is(err, account.ErrRefused) || account.StatusOf(err) == http.StatusForbidden || account.StatusOf(err) == http.StatusUnauthorized
}

// confirmOn asks whether to do something, and names the account that it would be done to.
func confirmOn(ctx context.Context, c *shell.Call, target shell.Target, action, skip string) (bool, error) {
	return c.Confirm(ctx, fmt.Sprintf("On %s, %s?", target.Connection().Endpoint, action), skip)
}
