package cosmos

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"unicode"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// Explain implements [account.Data].
func (c *Client) Explain(ctx context.Context, path account.Path, query account.Query) (account.Explanation, error) {
	query.Want, query.Metrics, query.Continuation = 1, true, ""
	return within(ctx, c, path, func(k *container) (account.Explanation, error) {
		cursor, job, err := k.open(ctx, query, k.askPlan)
		if err != nil {
			return account.Explanation{}, err
		}
		defer cursor.Close()
		explanation := account.Explanation{
			Stages:            job.Plan.Stages(),
			PartitionsVisited: len(job.Parts(k.Ranges())),
			Partitions:        len(k.Ranges()),
			Resumable:         cursor.Resumable(),
		}
		switch err := cursor.Sample(); {
		case needsCompositeIndex(err):
			if explanation.CompositeIndex = compositeIndex(&job.Plan.QueryInfo); explanation.CompositeIndex == nil {
				return account.Explanation{}, err
			}
		case err != nil:
			return account.Explanation{}, err
		}
		explanation.Metrics = cursor.Metrics()
		return explanation, nil
	})
}

func needsCompositeIndex(err error) bool {
	return account.StatusOf(err) == http.StatusBadRequest && strings.Contains(strings.ToLower(err.Error()), "composite index")
}

// compositeIndex returns the entry of an indexing policy that serves a plan's ORDER BY,
// or nil if it sorts by something other than paths.
func compositeIndex(info *nosql.QueryInfo) json.RawMessage {
	if len(info.OrderBy) == 0 || len(info.OrderByExpressions) != len(info.OrderBy) {
		return nil
	}
	var columns []json.RawMessage
	for i, expression := range info.OrderByExpressions {
		path := indexPath(expression)
		if path == "" {
			return nil
		}
		var column rawjson.Object
		column.Set("path", path)
		column.Set("order", strings.ToLower(info.OrderBy[i]))
		columns = append(columns, column.Bytes())
	}
	return rawjson.Join(columns)
}

// indexPath spells c.a["b c"] as /a/"b c".
func indexPath(expression string) string {
	parsed, err := syntax.ParseExpr(expression)
	if err != nil {
		return ""
	}
	start, names := syntax.Path(parsed)
	if _, ok := start.(*syntax.Ident); !ok {
		return ""
	}
	var path strings.Builder
	for _, name := range names {
		if strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			name = string(rawjson.Quote(name))
		}
		path.WriteString("/" + name)
	}
	return path.String()
}
