package gateway

import (
	"net/http"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/charge"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/index"
	"github.com/cosmosshell/cosmosshell/internal/local/items"
	"github.com/cosmosshell/cosmosshell/internal/local/query"
	"github.com/cosmosshell/cosmosshell/internal/local/script"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// parent returns the resource that holds the feed at the end of the path.
func (x *exchange) parent(tx *store.Tx) (catalog.Resource, error) {
	x.charge = charge.Flat
	var parent catalog.Resource
	for i := 0; i+2 < len(x.path); i += 2 {
		var err error
		if parent, err = kinds[x.path[i]].Find(tx, parent, x.path[i+1]); err != nil {
			return parent, fault.From(err).With(wire.SubstatusParentMissing)
		}
	}
	return parent, nil
}

// resource returns the resource that the path names, if it meets the request's If-Match.
func (x *exchange) resource(tx *store.Tx, kind *catalog.Kind) (catalog.Resource, error) {
	parent, err := x.parent(tx)
	if err != nil {
		return parent, err
	}
	r, err := kind.Find(tx, parent, x.path[len(x.path)-1])
	if err != nil || !tx.Writable() {
		return r, err
	}
	return r, fault.CheckETag(x.get("If-Match"), r.ETag)
}

func (x *exchange) replyResource(status int, r catalog.Resource) {
	x.status, x.reply = status, r.Body
	x.set("Etag", r.ETag)
}

func (x *exchange) listResources(kind *catalog.Kind, filtered bool) error {
	body := []byte(query.Everything)
	if filtered {
		body = x.body
	}
	q, err := query.Compile(body, nil, nil)
	if err != nil {
		return err
	}
	return x.view(func(tx *store.Tx) error {
		parent, err := x.parent(tx)
		if err != nil {
			return err
		}
		rows, err := x.startFeed(parent.RID, kind.Feed)
		if err != nil {
			return err
		}
		continuation, err := q.PageOf(tx, kind.List(tx, parent), x.get(wire.HeaderContinuation), &rows)
		x.replyFeed(rows, continuation)
		return err
	})
}

func (x *exchange) readResource(kind *catalog.Kind) error {
	usage := kind == catalog.Containers && (x.asks(wire.HeaderWantQuota) || x.asks(headerWantStatistics))
	if usage && x.expires() {
		_ = x.sweep(false) // Without it, the counts include items that have expired.
	}
	return x.view(func(tx *store.Tx) error {
		r, err := x.resource(tx, kind)
		if err != nil {
			return err
		}
		switch x.replyResource(http.StatusOK, r); {
		case x.get("If-None-Match") == r.ETag:
			x.status, x.reply = http.StatusNotModified, nil
		case kind == catalog.Offers:
			x.describeOffer(r)
		case usage:
			return x.describeUsage(tx)
		}
		return nil
	})
}

func (x *exchange) createResource(kind *catalog.Kind) error {
	definition, err := x.definition(kind)
	if err != nil {
		return err
	}
	throughput, err := x.throughput()
	if err != nil {
		return err
	}
	return x.update(func(tx *store.Tx) error {
		parent, err := x.parent(tx)
		if err != nil {
			return err
		}
		var r catalog.Resource
		status := http.StatusCreated
		switch kind {
		case catalog.Databases:
			r, err = catalog.CreateDatabase(tx, definition, throughput)
		case catalog.Containers:
			r, err = catalog.CreateContainer(tx, parent, definition, throughput, x.settings.Partitions)
		default:
			if r, err = kind.Find(tx, parent, rawjson.Text(definition.Get("id"))); err == nil && x.asks(wire.HeaderUpsert) {
				status = http.StatusOK
				r, err = kind.Replace(tx, r, definition)
			} else {
				r, err = kind.Create(tx, parent, definition)
			}
		}
		x.replyResource(status, r)
		return err
	})
}

func (x *exchange) replaceResource(kind *catalog.Kind) error {
	definition, err := x.definition(kind)
	if err != nil {
		return err
	}
	if kind == catalog.Containers && x.expires() {
		_ = x.sweep(false) // It leaves little for the transaction to sweep.
	}
	return x.update(func(tx *store.Tx) error {
		r, err := x.resource(tx, kind)
		switch {
		case err != nil:
		case kind == catalog.Containers:
			r, err = x.replaceContainer(tx, definition)
		default:
			r, err = kind.Replace(tx, r, definition)
		}
		x.replyResource(http.StatusOK, r)
		return err
	})
}

func (x *exchange) replaceContainer(tx *store.Tx, definition rawjson.Object) (catalog.Resource, error) {
	c, err := x.container(tx)
	if err != nil {
		return catalog.Resource{}, err
	}
	// A longer time to live must not bring back what has expired.
	for more := true; more; {
		if more, err = (&items.Session{Tx: tx, Container: c}).Sweep(); err != nil {
			return catalog.Resource{}, err
		}
	}
	index.DropAll(tx, c)
	return c.Replace(tx, definition)
}

func (x *exchange) deleteResource(kind *catalog.Kind) error {
	return x.update(func(tx *store.Tx) error {
		r, err := x.resource(tx, kind)
		if err == nil {
			tx.DeleteResource(r.ID)
			x.status = http.StatusNoContent
		}
		return err
	})
}

func (x *exchange) definition(kind *catalog.Kind) (rawjson.Object, error) {
	definition, err := catalog.ParseDefinition(x.body)
	if err == nil && kind != catalog.Databases && kind != catalog.Containers {
		err = script.Check(x.request.Context(), kind, definition)
	}
	return definition, err
}
