package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// methodQuery stands for a POST that holds a query.
const methodQuery = "QUERY"

var kinds = map[string]*catalog.Kind{
	"dbs": catalog.Databases, "colls": catalog.Containers, "offers": catalog.Offers,
	"sprocs": catalog.Procedures, "triggers": catalog.Triggers, "udfs": catalog.Functions,
}

func (x *exchange) route() error {
	method := x.request.Method
	if method == http.MethodPost && (strings.HasPrefix(x.get("Content-Type"), wire.ContentTypeQuery) || x.asks(wire.HeaderIsQuery) || x.asks(wire.HeaderPlanRequest)) {
		method = methodQuery
	}
	feed, named := x.path[(len(x.path)-1)&^1], len(x.path)%2 == 0
	depth := (len(x.path) - 1) / 2
	inContainer := depth == 2 && x.path[0] == "dbs" && x.path[2] == "colls"

	switch {
	case depth == 0 && feed == "" && (method == http.MethodGet || method == http.MethodHead):
		return x.readAccount()
	case inContainer && feed == "docs" && named:
		return x.routeItem(method)
	case inContainer && feed == "docs":
		return x.routeItems(method)
	case inContainer && feed == "sprocs" && named && method == http.MethodPost:
		return x.runProcedure()
	case inContainer && feed == "pkranges" && !named && (method == http.MethodGet || method == methodQuery):
		return x.listRanges()
	case inContainer && feed == "conflicts" && !named && (method == http.MethodGet || method == methodQuery):
		return x.listConflicts()
	case inContainer && feed == "operations" && named && x.path[5] == "partitionkeydelete" && method == http.MethodPost:
		return x.deleteKey()
	case depth == 0 && (feed == "dbs" || feed == "offers"),
		depth == 1 && x.path[0] == "dbs" && feed == "colls",
		inContainer && (feed == "sprocs" || feed == "triggers" || feed == "udfs"):
		return x.routeResource(method, kinds[feed], named)
	default:
		return fault.BadRequest("the local account does not serve %s %s", x.request.Method, x.request.URL.Path)
	}
}

func (x *exchange) routeItem(method string) error {
	switch method {
	case http.MethodGet:
		return x.operate(wire.Read)
	case http.MethodPut:
		return x.operate(wire.Replace)
	case http.MethodPatch:
		return x.operate(wire.Patch)
	case http.MethodDelete:
		return x.operate(wire.Delete)
	default:
		return x.wrongMethod()
	}
}

func (x *exchange) routeItems(method string) error {
	switch {
	case method == methodQuery:
		return x.queryItems()
	case method == http.MethodGet && x.get(wire.HeaderFeedMode) != "":
		return x.readChanges()
	case method == http.MethodGet:
		return x.readItems()
	case method != http.MethodPost:
		return x.wrongMethod()
	case x.asks(wire.HeaderBatch):
		return x.runBatch()
	case x.asks(wire.HeaderUpsert):
		return x.operate(wire.Upsert)
	default:
		return x.operate(wire.Create)
	}
}

func (x *exchange) routeResource(method string, kind *catalog.Kind, named bool) error {
	switch {
	case !named && (method == http.MethodGet || method == methodQuery):
		return x.listResources(kind, method == methodQuery)
	case named && method == http.MethodGet:
		return x.readResource(kind)
	case named && method == http.MethodPut && kind == catalog.Offers:
		return x.replaceOffer()
	case kind == catalog.Offers:
		return x.wrongMethod()
	case !named && method == http.MethodPost:
		return x.createResource(kind)
	case named && method == http.MethodPut && kind != catalog.Databases:
		return x.replaceResource(kind)
	case named && method == http.MethodDelete:
		return x.deleteResource(kind)
	default:
		return x.wrongMethod()
	}
}

func (x *exchange) wrongMethod() error {
	return fault.New(http.StatusMethodNotAllowed, "%s is not allowed on %s", x.request.Method, x.request.URL.Path)
}

// queryLimits is what SDKs with a planner of their own configure it with.
const queryLimits = `{"maxSqlQueryInputLength":524288,"maxJoinsPerSqlQuery":10,"maxLogicalAndPerSqlQuery":2000,"maxLogicalOrPerSqlQuery":2000,` +
	`"maxUdfRefPerSqlQuery":10,"maxInExpressionItemsCount":16000,"queryMaxInMemorySortDocumentCount":500,"maxQueryRequestTimeoutFraction":0.9,` +
	`"sqlAllowNonFiniteNumbers":false,"sqlAllowAggregateFunctions":true,"sqlAllowSubQuery":true,"sqlAllowScalarSubQuery":true,` +
	`"allowNewKeywords":true,"sqlAllowLike":true,"sqlAllowGroupByClause":true,"sqlAllowTop":true,"maxSpatialQueryCells":12,` +
	`"spatialMaxGeometryPointCount":256,"sqlDisableOptimizationFlags":0,"enableSpatialIndexing":true}`

// readAccount advertises the address that the client used, which is where SDKs send everything else.
func (x *exchange) readAccount() error {
	r := x.request
	scheme := cmp.Or(r.URL.Scheme, "http")
	if r.TLS != nil {
		scheme = "https"
	}
	locations := rawjson.From([]map[string]string{{"name": "Local", "databaseAccountEndpoint": scheme + "://" + cmp.Or(r.Host, r.URL.Host) + "/"}})
	x.reply = fmt.Appendf(nil, `{"_self":"","id":"local","_rid":"local","media":"//media/","addresses":"//addresses/","_dbs":"//dbs/",`+
		`"writableLocations":%s,"readableLocations":%[1]s,"enableMultipleWriteLocations":false,`+
		`"userReplicationPolicy":{"asyncReplication":false,"minReplicaSetSize":1,"maxReplicasetSize":4},`+
		`"userConsistencyPolicy":{"defaultConsistencyLevel":"Session"},`+
		`"systemReplicationPolicy":{"minReplicaSetSize":1,"maxReplicasetSize":4},`+
		`"readPolicy":{"primaryReadCoefficient":1,"secondaryReadCoefficient":1},"queryEngineConfiguration":%s}`,
		locations, rawjson.Quote(queryLimits))
	return nil
}
