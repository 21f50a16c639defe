package mcpserver

import (
	"context"
	"errors"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
)

// stats describes the server as one caller may know it.
func (s *Server) stats(ctx context.Context) (string, error) {
	caller := peerOf(ctx).caller
	var stats rawjson.Object
	stats.Set("version", s.options.Version)
	stats.Set("allows", allowances(s.shell.Grants()))

	total := s.journal.totalsOf(caller)
	stats.Set("calls", struct {
		Count         int     `json:"count"`
		Failed        int     `json:"failed"`
		RequestCharge float64 `json:"requestCharge"`
	}{total.calls, total.failures, total.spent.ru()})
	stats.Set("session", s.shell.State(caller).Totals)

	catalog, err := s.read(ctx, "catalog", nil)
	if err != nil && !errors.Is(err, shell.ErrDisconnected) {
		stats.Set("error", err.Error()) // The totals matter most when the budget is spent.
	}
	counts := []rawjson.Object{}
	for entry := range rawjson.Elements(rawjson.Get(catalog, "values")) {
		counts = append(counts, slices.DeleteFunc(rawjson.ParseObject(entry), func(member rawjson.Member) bool {
			return !slices.Contains([]string{"connection", "database", "container", "documentCount", "error"}, member.Name)
		}))
	}
	stats.Set("containers", counts)
	return string(stats.Bytes()), nil
}

func allowances(grants shell.Grant) map[string]bool {
	return map[string]bool{
		"writes":           grants&shell.GrantWrites != 0,
		"management":       grants&shell.GrantWrites != 0 && grants&shell.GrantManagement != 0,
		"rawSql":           grants&shell.GrantSQL != 0,
		"files":            grants&shell.GrantFiles != 0,
		"adHocConnections": grants&shell.GrantConnect != 0,
	}
}
