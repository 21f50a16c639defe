// Package account defines the one door to a Cosmos DB account: the interface
// that commands use and the guard decorates, with its types and errors.
package account

import (
	"context"
	"encoding/json"
	"strings"
)

// Account is everything that can be done to a Cosmos DB account.
// Its methods are safe for concurrent use.
type Account interface {
	Resources
	Data
}

// Resources manages databases, containers, throughput and server-side scripts.
// The data plane and Azure Resource Manager each implement it.
//
// A missing resource is an [Error] with status 404, and creating one that exists is 409.
type Resources interface {
	Databases(ctx context.Context) ([]string, error)
	// Database returns the database's definition.
	Database(ctx context.Context, name string) (json.RawMessage, error)
	CreateDatabase(ctx context.Context, name string, shared Throughput) error
	DeleteDatabase(ctx context.Context, name string) error

	Containers(ctx context.Context, database string) ([]Container, error)
	Container(ctx context.Context, path Path) (Container, error)
	CreateContainer(ctx context.Context, database string, definition Container, dedicated Throughput) error
	// ReplaceContainer is conditional on the definition's _etag, where it has one.
	ReplaceContainer(ctx context.Context, path Path, definition Container) error
	DeleteContainer(ctx context.Context, path Path) error

	// Throughput reads what is provisioned on a container or a database itself.
	Throughput(ctx context.Context, path Path) (Throughput, error)
	// SetThroughput migrates between manual and autoscale where the mode differs.
	SetThroughput(ctx context.Context, path Path, want Throughput) (Throughput, error)

	Scripts(ctx context.Context, path Path, kind ScriptKind) ([]Script, error)
	CreateScript(ctx context.Context, path Path, script Script) error
	ReplaceScript(ctx context.Context, path Path, script Script) error
	DeleteScript(ctx context.Context, path Path, kind ScriptKind, id string) error
}

// Data reads and writes items. It always uses the data plane.
type Data interface {
	// Describe reads the account's own properties.
	Describe(ctx context.Context) (Description, error)
	Usage(ctx context.Context, path Path) (Usage, error)
	// Layout tells how a container is partitioned. It is cached, so it is cheap to ask again.
	Layout(ctx context.Context, path Path) (Layout, error)

	// Do runs one operation. A status of 400 or above is returned as an [Error].
	Do(ctx context.Context, path Path, op Operation) (Outcome, error)
	// Batch runs up to wire.MaxBatch operations on one partition key, all or none.
	// When it rolls back, the error is nil and the outcomes say why.
	Batch(ctx context.Context, path Path, key Key, ops []Operation) ([]Outcome, error)
	// Bulk runs up to wire.MaxBatch independent operations, with one request for each physical
	// partition, and returns an outcome for each. It follows splits, but leaves
	// throttled operations to the caller, who paces the work.
	Bulk(ctx context.Context, path Path, ops []Operation) ([]Outcome, error)

	Query(ctx context.Context, path Path, query Query) (Cursor, error)
	// Explain plans a query and reads one row of it.
	Explain(ctx context.Context, path Path, query Query) (Explanation, error)
	Changes(ctx context.Context, path Path, from ChangeStart) (ChangeFeed, error)

	// Execute runs a stored procedure with a JSON array of arguments.
	Execute(ctx context.Context, path Path, procedure string, key Key, arguments json.RawMessage) (Execution, error)
}

// Path names the account itself, a database or a container.
type Path struct {
	Database  string
	Container string
}

// String returns "/", "/database" or "/database/container".
func (p Path) String() string {
	return "/" + strings.TrimSuffix(p.Database+"/"+p.Container, "/")
}

// Description holds an account's own properties.
type Description struct {
	ID           string
	ReadRegions  []string
	WriteRegions []string
	// Endpoints holds the URL of each region, by the region's name.
	Endpoints   map[string]string
	Consistency string
}

// Usage is how much a container holds, as the service last counted it.
type Usage struct {
	Documents int64
	DataKB    int64
	TotalKB   int64 // data and index
	// SizesWithheld is set where sizes would tell a caller of what it may not see.
	SizesWithheld bool
}

// Layout is how a container spreads its items over physical partitions.
type Layout struct {
	KeyPaths   []string
	Partitions []Partition
	// Locate returns the index in Partitions of the one that holds key.
	Locate func(key Key) int
}

// Partition is a physical partition.
type Partition struct {
	ID string
}
