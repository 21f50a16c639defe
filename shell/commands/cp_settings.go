package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer/journal"
	"github.com/cosmosshell/cosmosshell/shell"
)

// cloner creates what is missing at a copy's destination.
type cloner struct {
	call    *shell.Call
	journal *journal.Journal
	key     rawjson.Object // --partition-key
	created []string
}

// check finds the mistakes that should not leave an empty container behind.
func (k *cloner) check(ctx context.Context, plan copyPlan) (err error) {
	if k.call.Has("partition-key") {
		if k.key, err = keyDefinition(k.call.Text("partition-key")); err != nil {
			return err
		}
	}
	if plan.query.Text == everyItem {
		return nil
	}
	plan.query.Want = 1
	cursor, err := plan.from.Query(ctx, plan.from.Path, plan.query)
	if err != nil {
		return err
	}
	defer cursor.Close()
	row, err := cursor.Next()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := account.ItemID(row); err != nil && !k.call.Has(rejectsOption.Name) && !k.call.Bool(keepGoingOption.Name) {
		return shell.Usagef("the rows of --query must be items: %w", err)
	}
	return nil
}

func (k *cloner) database(ctx context.Context, source, to shell.Target) error {
	from := source
	from.Path.Container, to.Path.Container = "", ""
	if _, err := to.Database(ctx, to.Path.Database); !account.IsNotFound(err) {
		return err
	}
	var shared account.Throughput
	// One container with throughput of its own has no use for its database's, which would only add to the bill.
	if own, err := source.Throughput(ctx, source.Path); source.Path.Container == "" || err != nil || own.Mode == "" {
		if shared, err = k.throughput(ctx, from); err != nil {
			return err
		}
	}
	return k.create(to, shared, func(shared account.Throughput) error { return to.CreateDatabase(ctx, to.Path.Database, shared) })
}

// container returns the definition of the destination, which it makes like the source if it is missing.
func (k *cloner) container(ctx context.Context, from, to shell.Target, source account.Container) (account.Container, error) {
	definition := settingsIn(source)
	definition.Set("id", to.Path.Container)
	if k.key != nil {
		definition.Set("partitionKey", k.key)
	}
	wanted := account.Container(definition.Bytes())

	mark, begun := k.journal.Mark(to.Path.Container)
	switch existing, err := to.Container(ctx, to.Path); {
	case account.IsNotFound(err):
	case err != nil:
		return nil, err
	case k.call.Caller().Tool && !k.call.Approved():
		return nil, fmt.Errorf("%s has just been created by someone else; call again, so that the user can approve copying into it", to.Path)
	case k.key != nil && !slices.Equal(existing.KeyPaths(), wanted.KeyPaths()):
		return nil, shell.Usagef("%s exists with the partition key %s, which cannot change; name a new container", to.Path, strings.Join(existing.KeyPaths(), ","))
	case mark.Creating:
		return existing, k.scripts(ctx, from, to)
	default:
		if !begun {
			k.call.Noticef("%s exists, so it keeps its own settings and scripts.", to.Path)
		}
		return existing, nil
	}
	dedicated, err := k.throughput(ctx, from)
	if err != nil {
		return nil, err
	}
	if err := k.journal.Record(journal.Entry{Marks: map[string]journal.Mark{to.Path.Container: {Creating: true}}}); err != nil {
		return nil, err
	}
	err = k.create(to, dedicated, func(dedicated account.Throughput) error {
		return to.CreateContainer(ctx, to.Path.Database, wanted, dedicated)
	})
	if err != nil {
		return nil, err
	}
	if err := k.scripts(ctx, from, to); err != nil {
		return nil, err
	}
	return to.Container(ctx, to.Path)
}

// throughput returns what to provision on a copy of a resource.
func (k *cloner) throughput(ctx context.Context, from shell.Target) (account.Throughput, error) {
	source, err := from.Throughput(ctx, from.Path)
	if isWithheld(err) {
		k.call.Warnf("the throughput of %s cannot be read, so its copy gets the default; set it with throughput", from.Path)
		return account.Throughput{}, nil
	}
	if source.Mode != account.Manual && source.Mode != account.Autoscale {
		return account.Throughput{}, err
	}
	return account.Throughput{Mode: source.Mode, RU: source.RU}, err
}

// create makes a resource with the wanted throughput, unless the destination is serverless.
func (k *cloner) create(to shell.Target, wanted account.Throughput, create func(account.Throughput) error) error {
	err := create(wanted)
	if isServerlessRefusal(err) && wanted.Mode != "" {
		wanted = account.Throughput{}
		err = create(wanted)
	}
	if err != nil {
		return err
	}
	if k.created = append(k.created, to.Path.String()); wanted.Mode != "" && !to.Connection().Local {
		k.call.Noticef("%s has %d RU/s (%s), as its source has.", to.Path, wanted.RU, wanted.Mode)
	}
	return nil
}

func (k *cloner) scripts(ctx context.Context, from, to shell.Target) error {
	for _, kind := range scriptKinds {
		scripts, err := from.Scripts(ctx, from.Path, kind)
		for _, script := range scripts {
			if script.ETag = ""; err == nil {
				err = to.CreateScript(ctx, to.Path, script)
			}
			if account.IsConflict(err) {
				err = nil // An earlier run got this far.
			}
		}
		switch {
		case isWithheld(err):
			k.call.Warnf("the server-side scripts of %s were not copied: %v", from.Path, err)
			return nil
		case err != nil && k.journal != nil:
			return fmt.Errorf("cannot copy the server-side scripts: %w", err)
		case err != nil:
			return fmt.Errorf("cannot copy the server-side scripts: %w; delete %s, and copy again", err, to.Path)
		}
	}
	return nil
}
