package cosmos

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// change sends a write of a database, container, script or offer, and settles an unknown outcome
// by reading the resource back.
func (c *Client) change(ctx context.Context, request *request) error {
	// A repeated delete must not hit a successor that someone has created meanwhile.
	var doomed json.RawMessage
	if request.method == http.MethodDelete {
		definition, err := c.read(ctx, request.address)
		if err != nil {
			return err
		}
		doomed = rawjson.Get(definition, "_rid")
	}
	watch := startWatch()
	_, doubt := c.send(ctx, request)
	if !isUncertain(doubt) {
		return doubt
	}
	for pace := (pacer{}); pace.backOff() && pace.wait(ctx) == nil; {
		stored, err := c.read(watch.observe(ctx), request.target())
		if err != nil && !account.IsNotFound(err) {
			break
		}
		created := request.method == http.MethodPost && stored != nil && !watch.predates(stored)
		switch {
		case created && !elaborates(value.Parse(stored), value.Parse(request.body)):
			return doubt // Another client has taken the name, or the service has respelled our settings.
		case created,
			request.method == http.MethodDelete && !bytes.Equal(rawjson.Get(stored, "_rid"), doomed),
			request.method == http.MethodPut && stored != nil && includes(stored, request.body):
			return nil
		}
		_, err = c.send(ctx, request)
		if status := account.StatusOf(err); status == http.StatusPreconditionFailed {
			break // It has changed, perhaps by our hand.
		} else if !isUncertain(err) {
			return err
		}
	}
	return doubt
}

// elaborates reports whether a stored definition is the one that was sent, with the service's defaults added.
func elaborates(stored, sent value.Value) bool {
	switch sent.Kind() {
	case value.KindObject:
		for name, member := range sent.Members() {
			if !wire.IsSystemProperty(name) && !elaborates(stored.Get(name), member) {
				return false
			}
		}
		return true
	case value.KindArray:
		for i, element := range slices.Collect(sent.Elements()) {
			if !elaborates(stored.At(i), element) {
				return false
			}
		}
		return true
	}
	return value.Equal(stored, sent)
}
