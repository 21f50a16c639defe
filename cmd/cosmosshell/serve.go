package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/loopback"
	"github.com/cosmosshell/cosmosshell/shell"
)

// serveAccount starts the gateway of --serve.
func (p *program) serveAccount() error {
	if !p.flags.has("--serve") {
		return nil
	}
	options := local.ServeOptions{
		Host: p.flags["--serve-host"], Port: int(p.flags.number("--serve")), Key: os.Getenv(serveKeyVariable),
		Throttle: p.flags.has("--serve-throttle"),
	}
	if p.flags.has("--serve-tls") {
		options.CertificateDir = filepath.Join(p.configDir, "tls")
	}
	server, err := p.app.Serve(options)
	if err != nil {
		return err
	}
	p.closers = append(p.closers, server.Close)
	key := "the well-known emulator key"
	if options.Key != "" {
		key = "the key in " + serveKeyVariable
	}
	p.console.Notice(fmt.Sprintf("The account is on %s with %s.", server.URL, key))
	for line := range strings.Lines(server.Trust) {
		p.console.Notice(strings.TrimSuffix(line, "\n"))
	}
	return nil
}

// serveMCP starts the HTTP server of --mcp.
func (p *program) serveMCP() error {
	if p.mcpPort == nil {
		return nil
	}
	token := cmp.Or(p.flags["--mcp-token"], os.Getenv(tokenVariable))
	if p.flags.has("--mcp-token") && token == "" {
		return shell.Usagef("--mcp-token needs a token, after it or in %s", tokenVariable)
	}
	authenticate, err := p.app.Authenticator(token)
	if err != nil {
		return shell.Usage(err)
	}
	tools, err := p.app.NewMCPServer(authenticate)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: loopback.Only(tools.Handler()), ReadHeaderTimeout: 30 * time.Second}
	go func() { _ = server.Serve(p.mcpPort) }() // It returns only when it is closed.
	p.closers = append(p.closers, server.Close, tools.Close)
	p.console.Notice(fmt.Sprintf("MCP is on http://%s/", p.mcpPort.Addr()))
	p.noticeSharing()
	return nil
}

func (p *program) serveStdio(ctx context.Context) error {
	tools, err := p.app.NewMCPServer(nil)
	if err != nil {
		return err
	}
	defer tools.Close()
	p.noticeSharing()
	return tools.ServeStdio(ctx, os.Stdin, os.Stdout)
}

// noticeSharing says so when MCP callers will not be on the connection that the flags chose.
func (p *program) noticeSharing() {
	tool := shell.Caller{Tool: true}
	if own := p.app.Shell.State(shell.Caller{}); own.Connected && p.app.Shell.State(tool).Endpoint != own.Endpoint {
		p.console.Notice(fmt.Sprintf(`MCP callers cannot see this connection; they get only those marked "mcp" in the config file: %v`, p.app.Shell.Connections(tool)))
	}
}

// announce shows an MCP call to whoever is watching, and records it as a line that replays.
func (p *program) announce(call *shell.Call) {
	if p.prompt != nil {
		p.prompt.Announce(call.Echo())
	} else {
		p.console.Notice("mcp> " + call.Echo())
	}
	if p.flags.has("--mcp-stdio") {
		return
	}
	if err := p.app.History.Add(call.Line()); err != nil {
		p.warnOnce.Do(func() { p.console.Warn("MCP calls are not being saved in the history: " + err.Error()) })
	}
}
