//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
)

const communityServer = "mcpcosmosdb"

// community returns a copy of mcpcosmosdb, because it logs every call to a file beside its own folder.
func (b *bench) community(ctx context.Context, g gateway) (func() *exec.Cmd, error) {
	folder := b.path(communityServer)
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	return func() *exec.Cmd {
		cmd := b.command(ctx, "node", folder+"/dist/server.js")
		cmd.Env = append(cmd.Env, "COSMOS_CONNECTION_STRING="+g.connectionString(), "COSMOS_DATABASE_ID="+database)
		return cmd
	}, os.CopyFS(folder, os.DirFS(b.module(communityServer)))
}

// azureMCP returns the native program that @azure/mcp's launcher would start.
// With only the documented switch, its exporter still calls the cloud's metadata address and Azure Monitor.
func (b *bench) azureMCP(ctx context.Context) *exec.Cmd {
	program := b.module("@azure/mcp-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1) + "/dist/azmcp")
	cmd := b.command(ctx, program, "server", "start", "--namespace", "cosmos")
	cmd.Env = append(cmd.Env, "AZURE_MCP_COLLECT_TELEMETRY=false", "AZURE_MCP_COLLECT_TELEMETRY_MICROSOFT=false",
		"APPLICATIONINSIGHTS_STATSBEAT_DISABLED=true", "OTEL_SDK_DISABLED=true", "DOTNET_EnableDiagnostics=0")
	offline(cmd)
	return cmd
}

// startUp races the MCP servers from exec to the answer to initialize.
func (b *bench) startUp(ctx context.Context) error {
	g, err := b.serveOurs(ctx, "memory")
	if err != nil {
		return err
	}
	defer g.process.stop()
	starter := func(name string, command func() *exec.Cmd) contender {
		return contender{name, func() (sample, error) {
			cmd, began := command(), time.Now()
			c, err := startMCP(cmd)
			if err != nil {
				return sample{}, err
			}
			defer c.stop()
			return sample{count: 1, wall: time.Since(began), cpu: c.cpu(), peak: c.peak()}, nil
		}}
	}
	ours := func(name string, args ...string) contender {
		return starter(name, func() *exec.Cmd { return b.command(ctx, b.binary, append(args, "--mcp-stdio")...) })
	}
	contenders := []contender{ours(ourName, "--connect", g.connectionString())}
	if b.npm {
		community, err := b.community(ctx, g)
		if err != nil {
			return err
		}
		contenders = append(contenders, starter(communityServer, community), starter("@azure/mcp", func() *exec.Cmd { return b.azureMCP(ctx) }))
	}
	samples, err := race(5*b.rounds, append(contenders, ours(ourName, "--connect", "local")))
	if err != nil {
		return err
	}
	want, last := target{speed: 4, memory: 2}, len(contenders)
	b.heading("Start to initialize answered")
	b.report("Connected to a gateway", want, samples[:last])
	b.reportOne("With the local account", samples[last], want.judge(samples[last], samples[1:last]))
	return nil
}

// toolbox is how to ask one MCP server for the same things.
type toolbox struct {
	name    string
	command *exec.Cmd
	read    func(c *mcpClient, i int) (document []byte, err error)
	query   func(c *mcpClient, text string) (rows []byte, err error)
	// plainOnly marks a server that has no query pipeline.
	plainOnly bool
}

func ourToolbox(command *exec.Cmd) toolbox {
	return toolbox{
		name: ourName, command: command,
		read: func(c *mcpClient, i int) ([]byte, error) {
			text, err := c.call("print", fmt.Sprintf(`{"id":%q,"key":%q}`, id(i), customer(i)))
			return rawjson.Get(text, "result"), err
		},
		query: func(c *mcpClient, query string) ([]byte, error) {
			text, err := c.call("query", fmt.Sprintf(`{"query":%q}`, query))
			return rawjson.Get(text, "result", "values"), err
		},
	}
}

func communityToolbox(command *exec.Cmd) toolbox {
	call := func(c *mcpClient, tool, members string) ([]byte, error) {
		text, err := c.call(tool, fmt.Sprintf(`{"container_id":%q,%s}`, orders.name, members))
		_, result, _ := bytes.Cut(text, []byte("Result: "))
		return result, err
	}
	return toolbox{
		name: communityServer, command: command,
		read: func(c *mcpClient, i int) ([]byte, error) {
			return call(c, "mcp_get_document_by_id", fmt.Sprintf(`"document_id":%q,"partition_key":%q`, id(i), customer(i)))
		},
		query: func(c *mcpClient, query string) ([]byte, error) {
			result, err := call(c, "mcp_cosmos_query", fmt.Sprintf(`"query":%q`, query))
			return rawjson.Get(result, "documents"), err
		},
	}
}

var toolJobs = []struct {
	name  string
	plain bool
	run   func(t toolbox, c *mcpClient, i int) error
}{
	{"Point read", true, func(t toolbox, c *mcpClient, i int) error {
		document, err := t.read(c, i)
		if err != nil {
			return err
		}
		return checkDocument(document, i)
	}},
	{"100-row query, with TOP", false, func(t toolbox, c *mcpClient, i int) error {
		rows, err := t.query(c, fmt.Sprintf("SELECT TOP 100 * FROM c WHERE c.total >= %d", i))
		if err != nil {
			return err
		}
		got := numbersIn(slices.Collect(rawjson.Elements(rows)))
		slices.Sort(got)
		if got = slices.Compact(got); len(got) != 100 || slices.ContainsFunc(got, func(n int) bool { return total(n) < i }) {
			return fmt.Errorf("wrong answer: got %v, want 100 totals of at least %d", got, i)
		}
		return nil
	}},
	{"100-row query, from every partition", true, func(t toolbox, c *mcpClient, i int) error {
		want := numbers(i-i%100, 100)
		var referrers []string
		for run := range slices.Chunk(want, perReferrer) {
			referrers = append(referrers, referrer(run[0]))
		}
		rows, err := t.query(c, "SELECT * FROM c WHERE c.referrer IN ('"+strings.Join(referrers, "', '")+"')")
		if err != nil {
			return err
		}
		return checkSet(numbersIn(slices.Collect(rawjson.Elements(rows))), want)
	}},
}

// toolCalls races the MCP servers over stdio, one call at a time, on one gateway.
func (b *bench) toolCalls(ctx context.Context) error {
	count := b.scaled(20_000) / 100 * 100
	g, err := b.serveOurs(ctx, "memory")
	if err != nil {
		return err
	}
	defer g.process.stop()
	if _, err := g.fill(ctx, orders.name, count); err != nil {
		return err
	}
	boxes := []toolbox{ourToolbox(b.shell(ctx, g.connectionString(), orders.name, "--mcp-stdio"))}
	if b.npm {
		community, err := b.community(ctx, g)
		if err != nil {
			return err
		}
		floor, err := b.floorToolbox(ctx, g)
		if err != nil {
			return err
		}
		boxes = append(boxes, communityToolbox(community()), floor)
	}
	clients := make([]*mcpClient, len(boxes))
	for i, box := range boxes {
		if clients[i], err = startMCP(box.command); err != nil {
			return fmt.Errorf("%s: %w", box.name, err)
		}
		defer clients[i].stop()
	}

	b.heading("MCP calls")
	for _, job := range toolJobs {
		var callers []contender
		for i, box := range boxes {
			if box.plainOnly && !job.plain {
				continue
			}
			callers = append(callers, contender{box.name, func() (sample, error) {
				before := g.process.cpu()
				used, err := clients[i].measure(func() (n int, err error) {
					for more := b.forSpell(); err == nil && more(n); n++ {
						err = job.run(box, clients[i], total(n)%count)
					}
					return n, err
				})
				used.gatewayCPU = g.process.cpu() - before
				return used, err
			}})
		}
		// More rounds than elsewhere, so that the median comes after Node's compiler has warmed up.
		samples, err := race(2*b.rounds-1, callers)
		if err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		peers := min(len(samples), 2) // The floor is no peer.
		b.report(job.name, target{speed: 2}, samples[:peers])
		for _, floor := range samples[peers:] {
			b.reportOne("", floor, target{speed: 2}.judge(floor, samples[1:peers]))
		}
	}
	return nil
}
