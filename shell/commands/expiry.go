package commands

import (
	"context"
	"fmt"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// agreesToExpiry asks a person at a terminal before a new definition lets items that are there expire within the hour,
// as when days are taken for seconds, or shortens the life of the analytical store. A script's line is its own consent.
func agreesToExpiry(ctx context.Context, c *shell.Call, target shell.Target, before, after []byte) (bool, error) {
	old, next := ttlIn(rawjson.Get(before, "defaultTtl")), ttlIn(rawjson.Get(after, "defaultTtl"))
	if !c.Interactive() || c.Bool(skipQuestionOption.Name) {
		return true, nil
	}
	kept, keeps := ttlIn(rawjson.Get(before, "analyticalStorageTtl")), ttlIn(rawjson.Get(after, "analyticalStorageTtl"))
	if kept != nil && (keeps == nil || expiresSooner(kept, keeps)) {
		if yes, err := confirmOn(ctx, c, target, fmt.Sprintf("delete from the analytical store of %s what it would no longer keep", target.Path), "--yes"); !yes {
			return false, err
		}
	}
	if !expiresSooner(old, next) {
		return true, nil
	}
	soon := time.Now().Add(time.Hour).Unix()
	doomed := fmt.Sprintf("IS_NUMBER(c.ttl) AND c.ttl > 0 AND c._ts + c.ttl <= %d", soon)
	if *next != neverExpires {
		doomed = fmt.Sprintf("(%s) OR (NOT IS_NUMBER(c.ttl) AND c._ts <= %d)", doomed, soon-int64(*next))
	}
	count, err := countSelected(ctx, target, transfer.Selection{Filter: transfer.Filter{Predicate: doomed, Structured: true}})
	if err != nil {
		count = "any older items" // A role that manages containers need not be able to read them.
	} else if count == render.Count(0, "item") {
		return true, nil
	}
	return confirmOn(ctx, c, target, fmt.Sprintf("change %s so that %s, and delete %s now or within the hour", target.Path, ttlMeaning(next), count), "--yes")
}

func expiresSooner(old, next *int) bool {
	return next != nil && (old == nil || *next != neverExpires && (*old == neverExpires || *next < *old))
}
