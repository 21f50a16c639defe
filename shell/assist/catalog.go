package assist

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/shape"
	"github.com/cosmosshell/cosmosshell/shell"
)

const (
	// One small query costs less than a sample that is spread over the partitions.
	sampleQuery = "SELECT TOP 20 * FROM c"
	sampleSize  = 20

	// How long what was loaded is trusted. It is loaded again only when some text needs it.
	namesLife  = 30 * time.Second
	sampleLife = 10 * time.Minute
	emptyLife  = 10 * time.Second

	loadPatience = 20 * time.Second
	maxLoads     = 4 // at one time, as each letter of a name that is being typed is another place
	maxListings  = 256
)

// catalog remembers what is in each place.
type catalog struct {
	ctx    context.Context
	shell  *shell.Shell
	loaded func()

	mu       sync.Mutex
	listings map[listingKey]*listing
	loads    int
}

type listingKey struct {
	endpoint string // of the current connection
	place
}

// listing is the names in an account or a database, or the shape of a container's items.
type listing struct {
	names   []string
	shape   *shape.Shape
	expires time.Time // zero until it has been loaded
	loading bool
}

func newCatalog(ctx context.Context, sh *shell.Shell, loaded func()) *catalog {
	return &catalog{ctx: ctx, shell: sh, loaded: loaded, listings: map[listingKey]*listing{}}
}

// lookUp returns what is known of a place now, and starts to load it if that is nothing or old.
func (c *catalog) lookUp(where place) listing {
	state := c.shell.State(shell.Caller{})
	if state.Local && where.connection == state.Endpoint {
		where.connection = "" // The prompt shows this place as local:/ or memory:/.
	}
	if where.connection == "" && !state.Connected ||
		where.connection != "" && !slices.Contains(c.shell.Connections(shell.Caller{}), where.connection) {
		return listing{}
	}
	key := listingKey{state.Endpoint, where}
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.listings[key]
	if known == nil {
		if len(c.listings) >= maxListings {
			clear(c.listings)
		}
		known = &listing{}
		c.listings[key] = known
	}
	if !known.loading && time.Now().After(known.expires) && c.loads < maxLoads {
		known.loading = true
		c.loads++
		go c.load(where, known)
	}
	return listing{names: known.names, shape: known.shape, loading: known.expires.IsZero()}
}

// forget drops the names, and the samples too if asked.
func (c *catalog) forget(samples bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.listings, func(key listingKey, _ *listing) bool { return samples || key.Container == "" })
}

func (c *catalog) load(where place, into *listing) {
	fresh, life := c.read(where), emptyLife
	switch {
	case len(fresh.names) > 0:
		life = namesLife
	case fresh.shape != nil && fresh.shape.Items > 0:
		life = sampleLife
	}
	fresh.expires = time.Now().Add(life)
	c.mu.Lock()
	*into = fresh
	c.loads--
	c.mu.Unlock()
	c.loaded()
}

// read takes a failure or a panic for fewer completions. Running a command there reports it.
func (c *catalog) read(where place) (fresh listing) {
	defer func() { _ = recover() }()
	ctx, cancel := context.WithTimeout(c.ctx, loadPatience)
	defer cancel()
	_ = c.shell.Browse(ctx, shell.Caller{}, where.connection, func(ctx context.Context, target shell.Target) (err error) {
		if target.Path = where.Path; where.Container == "" {
			fresh.names, err = target.Children(ctx)
			slices.Sort(fresh.names)
		} else {
			fresh.shape, err = sample(ctx, target)
		}
		return err
	})
	return fresh
}

func sample(ctx context.Context, target shell.Target) (*shape.Shape, error) {
	items := &shape.Shape{}
	for item, err := range account.Rows(ctx, target, target.Path, account.Query{Text: sampleQuery, Want: sampleSize}) {
		if err != nil {
			return items, err
		}
		items.Add(item)
	}
	return items, nil
}
