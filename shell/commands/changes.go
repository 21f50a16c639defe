package commands

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/changelog"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareChanges) }

// mostResourcesChecked bounds the reads with which changes looks for what was changed elsewhere.
const mostResourcesChecked = 50

func declareChanges(services *Services) shell.Command {
	return shell.Command{
		Name:    "changes",
		Group:   shell.Resources,
		Summary: "List the changes to definitions, throughput and scripts at and below a location.",
		Help: "Changes made through cosmosshell on this machine name who made them. A change made elsewhere is noticed, and dated, " +
			"when cosmosshell next reads a resource that it has read before, which this command does.",
		Examples: []shell.Example{{Line: "ttl set 86400; changes"}},
		Options:  []shell.Param{{Name: "max", Aliases: []string{"m"}, Kind: shell.Int, Default: "50", Help: "Most changes, newest first."}},
		Target:   shell.ContainerLevel,
		Needs:    shell.GrantManagement,
		Run: func(ctx context.Context, c *shell.Call) (result.Result, error) {
			return runChanges(ctx, c, services.Changes)
		},
	}
}

func runChanges(ctx context.Context, c *shell.Call, log *changelog.Log) (result.Result, error) {
	target, err := c.Target(ctx)
	if err != nil {
		return result.Result{}, err
	}
	endpoint := target.Connection().Endpoint
	paths, err := log.Tracked(endpoint, target.Path)
	if err != nil {
		return result.Result{}, err
	}
	if target.Path.Database != "" && !slices.Contains(paths, target.Path) {
		paths = append(paths, target.Path)
	}
	if len(paths) > mostResourcesChecked {
		c.Warnf("only %d resources were checked for changes made elsewhere; give --database or --container", mostResourcesChecked)
		paths = paths[:mostResourcesChecked]
	}
	for _, path := range paths {
		if err := reread(ctx, target, path); err != nil && !account.IsNotFound(err) {
			return result.Result{}, err
		}
	}

	changes, err := log.Under(endpoint, target.Path)
	if err != nil {
		return result.Result{}, err
	}
	if len(changes) == 0 && target.Path.Database != "" {
		if err := mustExist(ctx, target); err != nil { // A mistyped name must not read as "nobody changed anything".
			return result.Result{}, err
		}
	}
	if most := c.Int("max"); most > 0 {
		changes = changes[:min(len(changes), most)]
	}
	return drawnList("change", changes, drawChanges)
}

// reread reads each part of a resource, which is how the log notices a change.
func reread(ctx context.Context, from account.Resources, path account.Path) (err error) {
	if path.Container == "" {
		_, err = from.Database(ctx, path.Database)
	} else {
		_, err = from.Container(ctx, path)
	}
	if err != nil {
		return err
	}
	// A role that can read a definition may not reach these.
	_, _ = from.Throughput(ctx, path)
	if path.Container != "" {
		for _, kind := range scriptKinds {
			_, _ = from.Scripts(ctx, path, kind)
		}
	}
	return ctx.Err()
}

func drawChanges(canvas result.Canvas, changes []changelog.Change) {
	if len(changes) == 0 {
		canvas.Line(result.Muted.Span("No changes are known here."))
	}
	for _, change := range changes {
		canvas.Line(result.Muted.Span(change.Time.Local().Format(time.DateTime)+"  "), result.Container.Span(change.Resource),
			result.Plain.Span(fmt.Sprintf(" %s %s", change.Part, change.Action)), result.Muted.Span(" ("+change.By+")"))
		for _, difference := range change.Diff {
			if difference.Before != nil {
				canvas.Line(result.Bad.Span(fmt.Sprintf("  - %s: %s", difference.Path, difference.Before)))
			}
			if difference.After != nil {
				canvas.Line(result.Good.Span(fmt.Sprintf("  + %s: %s", difference.Path, difference.After)))
			}
		}
	}
}
