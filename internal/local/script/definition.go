package script

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

const compileTime = 5 * time.Second

// Check refuses the definition of a stored procedure, trigger or function that could never run.
func Check(ctx context.Context, kind *catalog.Kind, definition rawjson.Object) error {
	name, source := rawjson.Text(definition.Get("id")), definition.Get("body")
	if rawjson.KindOf(source) != rawjson.String || strings.TrimSpace(rawjson.Text(source)) == "" {
		return fault.BadRequest(`%s %q has no code; give it a JavaScript function as its "body"`, kind.Noun, name)
	}
	engine := engine{timeLimit: compileTime}
	defer engine.close()
	if _, err := engine.ask(ctx, kind, name, nil, compileScript, rawjson.Text(source)); err != nil {
		return err
	}
	if kind != catalog.Triggers {
		return nil
	}
	is := func(property string, choices ...string) bool {
		return slices.Contains(choices, strings.ToLower(rawjson.Text(definition.Get(property))))
	}
	switch {
	case !is("triggerType", "pre", "post"):
		return fault.BadRequest("the triggerType of %q is not valid; use Pre or Post", name)
	case !is("triggerOperation", "all", "create", "replace", "update", "upsert", "delete"):
		return fault.BadRequest("the triggerOperation of %q is not valid; use All, Create, Replace or Delete", name)
	}
	return nil
}

func property(r catalog.Resource, name string) string { return rawjson.Text(rawjson.Get(r.Body, name)) }
