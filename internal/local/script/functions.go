package script

import (
	"context"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/query"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
)

// Functions returns a container's user-defined functions for one query, which calls release when it is done.
// They have no access to the account.
func Functions(tx *store.Tx, c *catalog.Container, timeLimit time.Duration) (_ query.Functions, release func()) {
	engine := &engine{timeLimit: timeLimit}
	return func(name string) (nosql.UDF, bool) {
		r, err := catalog.Functions.Find(tx, c.Resource, name)
		f := &function{engine: engine, name: name, unsent: property(r, "body")}
		return f.call, err == nil
	}, engine.close
}

type function struct {
	engine *engine
	name   string
	unsent string // the source, which only the first call carries
}

func (f *function) call(ctx context.Context, args []value.Value) (value.Value, error) {
	texts := []string{f.unsent}
	for _, arg := range args {
		if !arg.Defined() { // Azure skips the call too.
			return value.Undefined, nil
		}
		texts = append(texts, string(arg.JSON()))
	}
	f.unsent = ""
	result, err := f.engine.ask(ctx, catalog.Functions, f.name, nil, callFunction, texts...)
	return value.Parse(result), err
}
