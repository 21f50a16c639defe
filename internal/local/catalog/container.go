package catalog

import (
	"encoding/binary"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// defaultRetention is how long the feed of all versions keeps a change, unless the container says otherwise.
const defaultRetention = 24 * time.Hour

// Container is a container as requests need it. It is shared, and never changes.
type Container struct {
	Resource
	Settings
	Database string
	KeyPaths [][]string
	// Language is the container as queries see it.
	Language *nosql.Container
	// Ranges are the physical partitions, in the order of their keys.
	Ranges []Partition
	// Offer is the throughput that the container draws on: its own or its database's.
	Offer Offer

	rid []byte
	// history holds every partition that there has been, oldest first.
	history []Partition
}

// FindContainer returns a container by the names or _rids of it and its database.
func FindContainer(tx *store.Tx, database, name string) (*Container, error) {
	return store.Cached(tx, store.CacheKey{Kind: Containers.Path, Parent: database, Name: name}, func() (*Container, error) {
		parent, err := Databases.Find(tx, Resource{}, database)
		if err != nil {
			return nil, fault.From(err).With(wire.SubstatusParentMissing)
		}
		r, err := Containers.Find(tx, parent, name)
		if err != nil {
			return nil, err
		}
		return loadContainer(tx, parent.Name, r)
	})
}

func loadContainer(tx *store.Tx, database string, r Resource) (*Container, error) {
	c := &Container{Resource: r, Database: database, Language: nosql.ParseContainer(r.Body), rid: decodeRID(r.RID)}
	if err := json.Unmarshal(r.Body, &c.Settings); err != nil {
		return nil, err
	}
	for _, path := range c.Key.Paths {
		c.KeyPaths = append(c.KeyPaths, rawjson.SplitPath(path))
	}
	var own bool
	if c.Offer, own = offerOf(tx, r.ID); !own {
		c.Offer, _ = offerOf(tx, r.Parent)
	}
	return c, c.loadPartitions(tx)
}

// CreateDatabase adds a database, with throughput for its containers to share if any is asked for.
func CreateDatabase(tx *store.Tx, definition rawjson.Object, throughput Throughput) (Resource, error) {
	database, err := Databases.Create(tx, Resource{}, rawjson.Object{{Name: "id", Value: definition.Get("id")}})
	if err != nil || throughput == (Throughput{}) {
		return database, err
	}
	return database, createOffer(tx, database, throughput)
}

// CreateContainer adds a container with at least the given number of physical partitions.
func CreateContainer(tx *store.Tx, database Resource, definition rawjson.Object, throughput Throughput, partitions int) (Resource, error) {
	settings, err := complete(&definition)
	if err != nil {
		return Resource{}, err
	}
	container, err := Containers.Create(tx, database, definition)
	if err != nil {
		return container, err
	}
	if _, shared := offerOf(tx, database.ID); !shared && throughput == (Throughput{}) {
		throughput.Limit = minManual
	}
	if throughput != (Throughput{}) {
		if err := createOffer(tx, container, throughput); err != nil {
			return container, err
		}
	}
	createPartitions(tx, container, settings.Key, max(partitions, (throughput.Limit-1)/partitionThroughput+1))
	return container, nil
}

// Replace gives the container a new definition.
func (c *Container) Replace(tx *store.Tx, definition rawjson.Object) (Resource, error) {
	settings, err := complete(&definition)
	if err != nil {
		return c.Resource, err
	}
	if err := c.checkChange(settings); err != nil {
		return c.Resource, err
	}
	return Containers.Replace(tx, c.Resource, definition)
}

// Retention returns how long the feed of all versions keeps a change.
func (c *Container) Retention() time.Duration {
	if minutes := c.ChangeFeed.RetentionMinutes; minutes > 0 {
		return time.Duration(minutes) * time.Minute
	}
	return defaultRetention
}

// Expiry returns the Unix second from which an item is gone, or 0 if it stays.
func (c *Container) Expiry(item store.Item) int64 {
	if c.DefaultTTL == nil {
		return 0
	}
	ttl := int64(item.TTL)
	if ttl == 0 {
		ttl = *c.DefaultTTL
	}
	if ttl < 0 {
		return 0
	}
	return item.Time + ttl
}

// Expired reports whether an item's time to live has passed.
func (c *Container) Expired(item store.Item, now time.Time) bool {
	expiry := c.Expiry(item)
	return expiry != 0 && expiry <= now.Unix()
}

// AppendItemRID appends the _rid of an item.
func (c *Container) AppendItemRID(dst []byte, ref int64) []byte {
	var rid [16]byte
	copy(rid[:], c.rid)
	binary.LittleEndian.PutUint64(rid[8:], uint64(ref))
	return ridEncoding.AppendEncode(dst, rid[:])
}

// ItemRef is the inverse of [Container.AppendItemRID].
func (c *Container) ItemRef(rid string) (int64, bool) {
	data := decodeRID(rid)
	if len(data) != 16 || string(data[:8]) != string(c.rid) {
		return 0, false
	}
	return int64(binary.LittleEndian.Uint64(data[8:])), true
}
