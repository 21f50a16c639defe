package commands

import (
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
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
