package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql/syntax"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareQuery) }

var parametersOption = shell.Param{Name: "param", ToolName: "parameters", Kind: shell.Pairs, Many: true, Help: "Query parameters, by name."}

func declareQuery(*Services) shell.Command {
	return shell.Command{
		Name:    "query",
		Group:   shell.Items,
		Summary: "Run a Cosmos DB SQL query across partitions.",
		Help: "Rows stream as they arrive, and --max stops the spending. Give --param once for each parameter, " +
			"as name=value; the value is JSON if it parses as JSON, and otherwise a string, as is zip=\"90210\".",
		ToolHint: "Returns one page, 100 rows by default. Go on while continuationToken is not null. " +
			"resultIncomplete means cut at max and not resumable: raise max or narrow the query.",
		Examples: []shell.Example{
			{Line: `query "SELECT c.id, c.total FROM c ORDER BY c.total DESC" --max 3`},
			{Line: `query "SELECT VALUE COUNT(1) FROM c WHERE c.status = @status" --param status=shipped`},
			{Line: `query "SELECT * FROM c WHERE c.total > 900" --explain`, Note: "Partitions, indexes and paging."},
		},
		Args: []shell.Param{{Name: "query", Required: true, Help: "Such as SELECT * FROM c WHERE c.total > @min.", Complete: shell.QueryText}},
		Options: []shell.Param{
			{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Help: "Most rows to return."},
			parametersOption,
			partitionKeyOption,
			{Name: "metrics", Aliases: []string{"mx"}, Bare: "Display", Help: "Report query and index metrics.", Choices: []shell.Choice{
				{Name: "Display", Help: "Print them after the rows."},
				{Name: "File", Help: "Add them to the result."},
			}},
			{Name: "explain", Kind: shell.Bool, Help: "Show the plan and index use, not rows."},
			{Name: "bucket", Kind: shell.Int, Help: "Throughput bucket, 1-5."},
			fieldsOption,
			continuationOption,
		},
		Formats: true,
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantSQL,
		Run:     runQuery,
	}
}

func runQuery(ctx context.Context, c *shell.Call) (result.Result, error) {
	key, err := c.Key(partitionKeyOption.Name)
	if err != nil {
		return result.Result{}, err
	}
	if c.Has("bucket") {
		origin := account.OriginOf(ctx)
		if origin.Bucket = c.Int("bucket"); origin.Bucket < 0 || origin.Bucket > lastBucket {
			return result.Result{}, shell.Usagef("--bucket must be from 1 to %d, or 0 for none", lastBucket)
		}
		ctx = account.WithOrigin(ctx, origin)
	}
	target, err := c.Container(ctx)
	if err != nil {
		return result.Result{}, err
	}
	query := account.Query{Text: c.Text("query"), Parameters: queryParameters(c), Key: key, Metrics: c.Has("metrics")}
	for _, name := range unsetParameters(query) {
		c.Warnf("the parameter %s was given no value, so it is undefined; check its name and letter case", name)
	}
	explainAlias(c, query, target.Path)
	if c.Bool("explain") {
		return explainQuery(ctx, c, target, query)
	}

	list := &listing{target: target, query: query}
	rows := list.rows(ctx, c)
	inResult := c.Text("metrics") == "File" || c.Has("metrics") && c.Caller().Tool
	if inResult {
		rows.Trailer = func() rawjson.Object { return metricsMembers(list.metrics, c.Charge()) }
	}
	list.ended = func() {
		if list.more && !c.Caller().Tool {
			c.Noticef("Stopped at --max %d; the query may have more rows.", c.Int("max"))
		}
		if list.foundNothing() {
			warnOfStringKey(ctx, c, key)
		}
		if list.count > 0 && list.empty == list.count {
			c.Noticef("Every row is empty, as what is undefined is left out: a name in another letter case, or a SUM or AVG over more than numbers; schema lists names and types.")
		}
		if c.Has("metrics") && !inResult {
			noticeMetrics(c, list.metrics)
		}
	}
	return result.Result{Rows: rows}, nil
}

// queryParameters reads the call's name=value pairs.
func queryParameters(c *shell.Call) []account.Parameter {
	var parameters []account.Parameter
	for _, pair := range c.Texts(parametersOption.Name) {
		name, text, _ := strings.Cut(pair, "=")
		parameters = append(parameters, account.Parameter{Name: "@" + strings.TrimPrefix(name, "@"), Value: jsonOrString(text)})
	}
	return parameters
}

// unsetParameters returns those that have no value. Such a parameter is undefined, and so quietly matches nothing.
func unsetParameters(query account.Query) (names []string) {
	known := map[string]bool{}
	for _, parameter := range query.Parameters {
		known[parameter.Name] = true
	}
	for token := range syntax.Tokens(query.Text) {
		if token.Kind == syntax.TokenParameter && !known[token.Text] {
			known[token.Text] = true
			names = append(names, token.Text)
		}
	}
	return names
}

// explainAlias speaks up where FROM seems to name another container, as it would in other SQL. Scripts are spared it.
func explainAlias(c *shell.Call, query account.Query, path account.Path) {
	if !c.Interactive() && !c.Caller().Tool {
		return
	}
	tokens := slices.Collect(syntax.Tokens(query.Text))
	for i := 1; i < len(tokens); i++ {
		name := tokens[i].Text
		isSource := tokens[i].Kind == syntax.TokenIdent && strings.EqualFold(tokens[i-1].Text, "FROM") &&
			(i+1 == len(tokens) || !strings.EqualFold(tokens[i+1].Text, "IN") && tokens[i+1].Text != ".")
		if isSource && len(name) > len("root") && !strings.Contains(strings.ToLower(path.Container), strings.ToLower(name)) {
			c.Noticef("This reads %s, as FROM %s only gives its items a name; for another container, give --container.", path, name)
			return
		}
	}
}

// jsonOrString returns text as JSON if it parses, and otherwise as a string.
func jsonOrString(text string) []byte {
	if value, err := rawjson.Compact([]byte(text)); err == nil {
		return value
	}
	return rawjson.Quote(text)
}
