package items

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	maxNesting = 128
	// stampBytes is room for the system properties.
	stampBytes = 256
)

// Document is the body of a write, checked against everything but the container.
type Document struct {
	ID         string
	body       json.RawMessage // compact, and without system properties
	ttl        json.RawMessage
	properties int
}

// ParseDocument checks JSON from a client.
func ParseDocument(text []byte) (*Document, error) {
	compact, err := rawjson.Compact(text)
	if err != nil {
		return nil, fault.BadRequest("the item is not valid JSON: %s", err)
	}
	return NewDocument(compact)
}

// NewDocument checks JSON that is known to be valid and compact.
func NewDocument(body []byte) (*Document, error) {
	d := &Document{body: body}
	var id json.RawMessage
	stamped := false
	for name, value := range rawjson.Members(body) {
		switch {
		case name == "id":
			id = value
		case name == "ttl":
			d.ttl = value
		case wire.IsSystemProperty(name):
			stamped = true
			continue
		}
		d.properties++
	}
	if stamped {
		d.body = rawjson.Without(body, wire.IsSystemProperty)
	}
	switch d.ID = rawjson.Text(id); {
	case rawjson.KindOf(body) != rawjson.Obj:
		return nil, fault.BadRequest("an item is a JSON object, not %s", rawjson.KindOf(body))
	case len(d.body) > wire.MaxItemBytes:
		return nil, fault.New(http.StatusRequestEntityTooLarge, "the item is larger than 2 MB; split it into several")
	case rawjson.KindOf(id) != rawjson.String || d.ID == "":
		return nil, fault.BadRequest(`the item has no id; give it a string "id"`)
	case len(d.ID) > wire.MaxIDBytes:
		return nil, fault.BadRequest("the id is longer than %d bytes; shorten it", wire.MaxIDBytes)
	case strings.ContainsAny(d.ID, `/\`):
		return nil, fault.BadRequest(`the id %q holds / or \; choose another`, d.ID)
	}
	return d, checkValues(d.body)
}

// checkValues refuses what the service cannot hold: deep nesting, and numbers beyond binary64.
func checkValues(body []byte) error {
	depth := -1 // The item itself is no level of nesting.
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			for i++; body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
		case c == '{' || c == '[':
			if depth++; depth > maxNesting {
				return fault.BadRequest("the item is nested more than %d levels deep; flatten it", maxNesting)
			}
		case c == '}' || c == ']':
			depth--
		case '0' <= c && c <= '9':
			start, exponent := i, false
			for ; body[i+1] != ',' && body[i+1] != '}' && body[i+1] != ']'; i++ {
				exponent = exponent || body[i] > '9'
			}
			if number := body[start : i+1]; exponent || len(number) > 300 {
				if _, err := strconv.ParseFloat(string(number), 64); err != nil {
					return fault.BadRequest("the number %.40s is too large; store it as a string", number)
				}
			}
		}
	}
	return nil
}

// Body returns the document's JSON.
func (d *Document) Body() json.RawMessage { return d.body }

// timeToLive returns the item's own, or 0. A container without a default ignores a bad one.
func (d *Document) timeToLive(c *catalog.Container) (int32, error) {
	if d.ttl == nil {
		return 0, nil
	}
	ttl, err := strconv.ParseFloat(string(d.ttl), 64)
	switch {
	case err == nil && ttl == math.Trunc(ttl) && catalog.ValidTTL(int64(ttl)):
		return int32(ttl), nil
	case c.DefaultTTL == nil:
		return 0, nil
	default:
		return 0, fault.BadRequest("the ttl of an item cannot be %.40s; use -1, or 1 to %d seconds", d.ttl, math.MaxInt32)
	}
}

// stamp returns the document with the system properties of an item.
func (d *Document) stamp(c *catalog.Container, item store.Item) []byte {
	body := append(make([]byte, 0, len(d.body)+stampBytes), d.body[:len(d.body)-1]...)
	body = c.AppendItemRID(append(body, `,"_rid":"`...), item.Ref)
	body = append(append(body, `","_self":"`...), c.Self...)
	body = c.AppendItemRID(append(body, "docs/"...), item.Ref)
	body = appendTag(append(body, `/","_etag":"\"`...), c, item)
	body = append(body, `\"","_attachments":"attachments/","_ts":`...)
	return append(strconv.AppendInt(body, item.Time, 10), '}')
}

// unstamped returns the size of an item without its system properties.
func unstamped(item store.Item) int { return bytes.LastIndex(item.Body, []byte(`,"_rid":"`)) + 1 }

// etag is in quotes, as HTTP has it.
func etag(c *catalog.Container, item store.Item) string {
	return string(append(appendTag(append(make([]byte, 0, 38), '"'), c, item), '"'))
}

// appendTag names one version of an item, in the shape of a UUID.
func appendTag(dst []byte, c *catalog.Container, item store.Item) []byte {
	var id [16]byte
	binary.BigEndian.PutUint32(id[0:], uint32(item.LSN))
	binary.BigEndian.PutUint32(id[4:], uint32(item.LSN>>32))
	binary.BigEndian.PutUint32(id[8:], uint32(c.ID))
	binary.BigEndian.PutUint32(id[12:], uint32(item.Time))
	return catalog.AppendUUID(dst, id)
}
