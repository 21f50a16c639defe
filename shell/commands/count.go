package commands

import (
	"context"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareCount) }

func declareCount(*Services) shell.Command {
	return shell.Command{
		Name:     "count",
		Group:    shell.Items,
		Summary:  "Count the items that match a structured filter.",
		Examples: []shell.Example{{Line: `count --filter {"field": "status", "op": "in", "value": ["pending", "shipped"]}`}},
		Options:  []shell.Param{filterOption},
		Target:   shell.ContainerLevel,
		Needs:    shell.GrantFilters,
		Run:      runCount,
	}
}

func runCount(ctx context.Context, c *shell.Call) (result.Result, error) {
	f, err := newFiltered(ctx, c, "VALUE COUNT(1)", "")
	if err != nil {
		return result.Result{}, err
	}
	count, err := countIn(account.Rows(ctx, f.target, f.target.Path, f.query))
	if err != nil {
		return result.Result{}, err
	}
	f.warnOfMissingFields(ctx, c, count > 0)
	return result.Of(map[string]int64{"count": count}).Saying("%d", count), nil
}

// countIn returns the answer to a query for VALUE COUNT(1).
func countIn(rows rowStream) (int64, error) {
	var count float64
	for row, err := range rows {
		if err == nil {
			count, err = strconv.ParseFloat(string(row), 64)
		}
		if err != nil {
			return 0, err
		}
	}
	return int64(count), nil
}
