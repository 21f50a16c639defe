//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/Azure/azure-sdk-for-go/sdk/data/azcosmos"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

// floorVariable holds a connection string, and makes this program serve as the floor.
const floorVariable = "COSMOSSHELL_BENCH_FLOOR"

// floorToolbox is the least that a server on go-sdk and azcosmos can do: no shell, no guard,
// no meter, and one copy of the result. It shows how much of a call is the libraries'.
func (b *bench) floorToolbox(ctx context.Context, g gateway) (toolbox, error) {
	self, err := os.Executable()
	box := ourToolbox(b.command(ctx, self))
	box.name, box.plainOnly = "go-sdk and azcosmos alone", true
	box.command.Env = append(box.command.Env, floorVariable+"="+g.connectionString())
	return box, err
}

func serveFloor(connectionString string) error {
	debug.SetGCPercent(400) // The collector is not what is being measured.
	client, err := azcosmos.NewClientFromConnectionString(connectionString, nil)
	if err != nil {
		return err
	}
	container, err := client.NewContainer(database, orders.name)
	if err != nil {
		return err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "floor"}, nil)
	addTool(server, "print", func(ctx context.Context, argument func(string) string) ([]byte, error) {
		item, err := container.ReadItem(ctx, azcosmos.NewPartitionKeyString(argument("key")), argument("id"), nil)
		return item.Value, err
	})
	// This leaves the query to the gateway, in one request, as the JavaScript SDK does.
	addTool(server, "query", func(ctx context.Context, argument func(string) string) ([]byte, error) {
		page, err := container.NewQueryItemsPager(argument("query"), azcosmos.NewPartitionKey(), nil).NextPage(ctx)
		return fmt.Appendf(nil, `{"values":[%s]}`, bytes.Join(page.Items, []byte(","))), err
	})
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

func addTool(server *mcp.Server, name string, run func(ctx context.Context, argument func(string) string) ([]byte, error)) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result, err := run(ctx, func(name string) string { return rawjson.Text(rawjson.Get(request.Params.Arguments, name)) })
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: `{"result":` + string(result) + `}`}}}, err
		})
}
