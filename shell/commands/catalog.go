package commands

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/insight"
	"github.com/cosmosshell/cosmosshell/internal/panics"
	"github.com/cosmosshell/cosmosshell/internal/shape"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareCatalog) }

// The bounds that keep a catalog cheap and short on a large account.
const (
	mostContainersSurveyed = 25
	longestOutline         = 1500
)

func declareCatalog(services *Services) shell.Command {
	return shell.Command{
		Name:     "catalog",
		Group:    shell.Navigation,
		Summary:  "Survey the account: each container's key, size, fields and note, and what you may do there.",
		Help:     "The first 25 containers are sampled; give --database to sample others.",
		ToolHint: "Call this first.",
		Examples: []shell.Example{{Line: "catalog"}},
		Options: []shell.Param{
			{Name: "database", Aliases: []string{"db"}, Help: "Only this database.", Complete: shell.DatabaseName},
		},
		Formats: true,
		Target:  shell.AccountLevel,
		Run: func(ctx context.Context, c *shell.Call) (result.Result, error) {
			return runCatalog(ctx, c, services.Notes)
		},
	}
}

type catalogEntry struct {
	Connection   string   `json:"connection,omitempty"`
	Database     string   `json:"database,omitempty"`
	Container    string   `json:"container,omitempty"`
	PartitionKey []string `json:"partitionKey,omitempty"`
	Count        *int64   `json:"documentCount,omitempty"`
	Description  string   `json:"description,omitempty"`
	Can          []string `json:"can,omitempty"`
	// Scoped says that some items are out of sight, and never which.
	Scoped  bool           `json:"scoped,omitempty"`
	Fields  string         `json:"fields,omitempty"`
	Insight *insightReport `json:"insight,omitempty"`
	Error   string         `json:"error,omitempty"`

	target shell.Target
}

func runCatalog(ctx context.Context, c *shell.Call, notes *insight.Notes) (result.Result, error) {
	entries, err := catalogEntries(ctx, c, "/")
	// An MCP caller who has several connections to choose from is shown them all.
	if names := c.Shell().Connections(c.Caller()); c.Caller().Tool && !c.Has("connection") && len(names) > 1 && shell.ExitCode(err) == shell.ExitUsage {
		for _, name := range names {
			more, err := catalogEntries(ctx, c, rootOf(name))
			if entries = append(entries, more...); err != nil && !account.IsNotFound(err) {
				entries = append(entries, &catalogEntry{Connection: name, Error: err.Error()})
			}
		}
	} else if err != nil {
		return result.Result{}, err
	}

	readable := slices.DeleteFunc(slices.Clone(entries), func(entry *catalogEntry) bool { return !slices.Contains(entry.Can, "read") })
	if len(readable) > mostContainersSurveyed {
		c.Warnf("only the first %d containers were sampled; use schema on the others", mostContainersSurveyed)
		readable = readable[:mostContainersSurveyed]
	}
	fillIn(readable, func(entry *catalogEntry) error { return entry.survey(ctx, notes) })
	// Counts come last, because under a scope they are queries, which could spend the whole budget.
	fillIn(readable, func(entry *catalogEntry) (err error) {
		entry.Count, err = documentCount(ctx, entry.target)
		return err
	})
	if err := ctx.Err(); err != nil {
		return result.Result{}, err
	}
	return drawnList("container", entries, drawCatalog)
}

// fillIn runs a step on the entries, a few at a time. A failure stays with its entry.
func fillIn(entries []*catalogEntry, step func(*catalogEntry) error) {
	var group panics.Group
	group.SetLimit(4)
	for _, entry := range entries {
		group.Go(func() error {
			if err := panics.Catch(func() error { return step(entry) }); err != nil && entry.Error == "" {
				entry.Error = err.Error()
			}
			return nil
		})
	}
	_ = group.Wait() // No step returns an error to it.
}

func drawCatalog(canvas result.Canvas, entries []*catalogEntry) {
	if len(entries) == 0 {
		canvas.Line(result.Muted.Span("There are no containers."))
	}
	for _, entry := range entries {
		summary := "  partitioned by " + strings.Join(entry.PartitionKey, ", ")
		if entry.Count != nil {
			summary += ", " + render.Count(*entry.Count, "item")
		}
		canvas.Line(result.Container.Span(entry.target.Path.String()), result.Muted.Span(summary))
		details := []result.Span{result.Plain.Span(entry.Fields), result.Bad.Span(entry.Error)}
		if entry.Insight != nil {
			details = append(details, result.Comment.Span(entry.Insight.Note))
		}
		for _, detail := range details {
			if detail.Text != "" {
				canvas.Table(nil, [][]result.Span{{{}, detail}}) // A table wraps its last column.
			}
		}
	}
}

func catalogEntries(ctx context.Context, c *shell.Call, root string) (entries []*catalogEntry, err error) {
	target, err := c.Resolve(ctx, root)
	if err != nil {
		return nil, err
	}
	databases := c.Texts("database")
	if len(databases) == 0 {
		if databases, err = target.Databases(ctx); err != nil {
			return nil, err
		}
	}
	for _, database := range slices.Sorted(slices.Values(databases)) {
		containers, err := target.Containers(ctx, database)
		if err != nil {
			return entries, err
		}
		slices.SortFunc(containers, func(a, b account.Container) int { return cmp.Compare(a.Name(), b.Name()) })
		for _, container := range containers {
			target.Path = account.Path{Database: database, Container: container.Name()}
			rights := target.Rights(target.Path)
			entries = append(entries, &catalogEntry{
				Connection: target.Connection().Name, Database: database, Container: container.Name(), PartitionKey: container.KeyPaths(),
				Description: rights.Description, Can: abilities(rights), Scoped: rights.Scoped, target: target,
			})
		}
	}
	return entries, nil
}

func abilities(rights account.Rights) (names []string) {
	for i, has := range []bool{rights.Read, rights.Create, rights.Update, rights.Delete, rights.Manage} {
		if has {
			names = append(names, []string{"read", "create", "update", "delete", "manage"}[i])
		}
	}
	return names
}

func (e *catalogEntry) survey(ctx context.Context, notes *insight.Notes) error {
	found, err := takeSurvey(ctx, e.target, notes, insight.SampleSize)
	if err != nil {
		return err
	}
	e.Fields, e.Insight = shape.Outline(found.fields), new(found.insight())
	if len(e.Fields) > longestOutline {
		e.Fields = strings.ToValidUTF8(e.Fields[:longestOutline], "") + "… (schema lists them all)"
	}
	return nil
}
