package mcpserver

import (
	"context"
	_ "embed" // for the app's page
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
)

// Connections is the named connections, as the connection manager app works on them.
// Its errors are shown to the user, and must not hold a key.
type Connections interface {
	// List returns the connections that the app made, and those of the others that MCP callers can use.
	List(ctx context.Context) ([]SavedConnection, error)
	// Save adds a connection that MCP callers can use at once or, if the draft says so, replaces one that the app made.
	Save(ctx context.Context, draft ConnectionDraft) error
	// Remove deletes a connection that the app made, and its key.
	Remove(ctx context.Context, name string) error
	// Test connects as Save would have it, saves nothing, and returns how many databases there are.
	Test(ctx context.Context, draft ConnectionDraft) (databases int, err error)
}

// ConnectionSettings is what the app shows of a connection.
type ConnectionSettings struct {
	Name string `json:"name"`
	// Endpoint is a URL, or "local" for the built-in account.
	Endpoint string `json:"endpoint"`
	// SignIn is "key", or the Entra credential: "azure-cli" or "default". For "local" it is empty.
	SignIn   string `json:"signIn"`
	Tenant   string `json:"tenant"`
	ReadOnly bool   `json:"readOnly"`
}

// SavedConnection is one row of the app's list.
type SavedConnection struct {
	ConnectionSettings
	// Editable is set for the connections that the app made.
	Editable bool `json:"editable"`
}

// ConnectionDraft is the app's form as the user filled it in. Placeholders in it must never be expanded.
type ConnectionDraft struct {
	ConnectionSettings
	// Key, when empty, is the saved one, but only if Existing is set and the endpoint has not changed.
	Key string `json:"key"`
	// Existing is set when the form edits the connection of this name. Otherwise the name must be free.
	Existing bool `json:"existing"`
}

const (
	appExtension = "io.modelcontextprotocol/ui"
	appType      = "text/html;profile=mcp-app"
	appURI       = "ui://cosmosshell/connections"
)

var (
	//go:embed app/page.html
	appHTML string
	//go:embed app/style.css
	appStyle string
	//go:embed app/script.js
	appScript string
)

// offersApp reports whether the app exists for a client. Only the host keeps app-only tools
// from its model, so it must be one that knows of apps, and one that the user started.
func (s *Server) offersApp(ctx context.Context, client *mcp.ClientCapabilities) bool {
	if s.options.Connections == nil || !peerOf(ctx).overStdio() || client == nil {
		return false
	}
	settings, _ := client.Extensions[appExtension].(map[string]any)
	types, _ := settings["mimeTypes"].([]any)
	return slices.Contains(types, any(appType))
}

// appPage returns the app as one file, since a view has no network.
func appPage() *mcp.ReadResourceResult {
	page := strings.NewReplacer(
		`<link rel="stylesheet" href="style.css">`, "<style>\n"+appStyle+"</style>",
		`<script type="module" src="script.js"></script>`, "<script type=\"module\">\n"+appScript+"</script>",
	).Replace(appHTML)
	return &mcp.ReadResourceResult{
		Cacheable: mcp.Cacheable{CacheScope: "private"},
		Contents:  []*mcp.ResourceContents{{URI: appURI, MIMEType: appType, Text: page, Meta: mcp.Meta{"ui": map[string]any{"prefersBorder": true}}}},
	}
}

func (s *Server) listResources(ctx context.Context, request *mcp.ListResourcesRequest, next mcp.MethodHandler) (mcp.Result, error) {
	answer, err := next(ctx, "resources/list", request)
	if err == nil && s.offersApp(ctx, request.ClientCapabilities()) {
		list := answer.(*mcp.ListResourcesResult)
		list.Resources = append(list.Resources, &mcp.Resource{URI: appURI, Name: "connections", MIMEType: appType, Description: "The form that manage_connections opens."})
	}
	return answer, err
}

// appTool is a tool of the connection manager. These are not commands, so that no key reaches the echo or the history.
type appTool struct {
	description string
	params      []shell.Param
	forModel    bool
	writes      bool
	run         func(context.Context, Connections, ConnectionDraft) (any, error)
}

var draftParams = []shell.Param{
	{Name: "name", Required: true}, {Name: "endpoint", Required: true}, {Name: "signIn"}, {Name: "key"}, {Name: "tenant"},
	{Name: "readOnly", Kind: shell.Bool}, {Name: "existing", Kind: shell.Bool},
}

var appTools = map[string]appTool{
	"manage_connections": {
		description: "Open a form in which the user adds, tests, edits and removes connections. Use it instead of asking for a key.",
		forModel:    true,
		run: func(context.Context, Connections, ConnectionDraft) (any, error) {
			return "The form is open. When the user has saved a connection, call catalog to see it.", nil
		},
	},
	"connections_ui_list": {
		description: "List the connections, for the form.",
		run: func(ctx context.Context, all Connections, _ ConnectionDraft) (any, error) {
			saved, err := all.List(ctx)
			return append([]SavedConnection{}, saved...), err
		},
	},
	"connections_ui_test": {
		description: "Try the form's connection without saving it.",
		params:      draftParams,
		run: func(ctx context.Context, all Connections, draft ConnectionDraft) (any, error) {
			databases, err := all.Test(ctx, draft)
			return map[string]int{"databases": databases}, err
		},
	},
	"connections_ui_save": {
		description: "Save the form's connection.",
		params:      draftParams,
		writes:      true,
		run: func(ctx context.Context, all Connections, draft ConnectionDraft) (any, error) {
			return map[string]string{"saved": draft.Name}, all.Save(ctx, draft)
		},
	},
	"connections_ui_remove": {
		description: "Remove a connection that the form made.",
		params:      draftParams[:1],
		writes:      true,
		run: func(ctx context.Context, all Connections, draft ConnectionDraft) (any, error) {
			return map[string]string{"removed": draft.Name}, all.Remove(ctx, draft.Name)
		},
	},
}

func describeAppTools() (tools []*mcp.Tool) {
	for _, name := range slices.Sorted(maps.Keys(appTools)) {
		tool := appTools[name]
		ui := map[string]any{"visibility": []string{"app"}}
		if tool.forModel {
			ui = map[string]any{"resourceUri": appURI}
		}
		tools = append(tools, &mcp.Tool{
			Name:        name,
			Description: tool.description,
			InputSchema: inputSchema(tool.params),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !tool.writes, IdempotentHint: !tool.writes},
			Meta:        mcp.Meta{"ui": ui},
		})
	}
	return tools
}

func (c *toolCall) runAppTool(ctx context.Context, tool appTool) error {
	draft := ConnectionDraft{ConnectionSettings: ConnectionSettings{ReadOnly: true}}
	if arguments := c.request.Params.Arguments; len(arguments) > 0 && json.Unmarshal(arguments, &draft) != nil {
		return shell.Usagef("the arguments do not match the schema of %s", c.request.Params.Name)
	}
	value, err := tool.run(ctx, c.server.options.Connections, draft)
	if err == nil {
		c.envelope.result = rawjson.From(value)
	}
	return err
}
