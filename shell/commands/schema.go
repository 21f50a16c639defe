package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/insight"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/shape"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareSchema) }

const largestSample = 100

func declareSchema(services *Services) shell.Command {
	return shell.Command{
		Name:     "schema",
		Group:    shell.Items,
		Summary:  "Describe a container's items from a sample across its partitions.",
		Help:     "It lists each path, nested ones and array elements too, with its types and the share of items that have it, and attaches the container's note.",
		Examples: []shell.Example{{Line: "schema"}, {Line: "schema --json-schema --container products"}},
		Options: []shell.Param{
			{Name: "sample", Aliases: []string{"s"}, Kind: shell.Int, Default: "20", Help: "Items to read, 1-100."},
			{Name: "fields-only", Aliases: []string{"short"}, Kind: shell.Bool, Help: "Leave out settings and the note."},
			{Name: "json-schema", Kind: shell.Bool, Help: "Return a JSON Schema instead."},
		},
		Target: shell.ContainerLevel,
		Run: func(ctx context.Context, c *shell.Call) (result.Result, error) {
			return runSchema(ctx, c, services.Notes)
		},
	}
}

func runSchema(ctx context.Context, c *shell.Call, notes *insight.Notes) (result.Result, error) {
	target, err := c.Container(ctx)
	if err != nil {
		return result.Result{}, err
	}
	sample := min(max(c.Int("sample"), 1), largestSample)
	found, err := takeSurvey(ctx, target, notes, sample)
	if err != nil {
		return result.Result{}, err
	}
	if found.shape.Truncated {
		c.Warnf("the items have more than %d properties, and only the first are described", shape.MaxFields)
	}
	if c.Bool("json-schema") {
		return result.Result{JSON: found.shape.JSONSchema(target.Path.String())}, nil
	}

	var report rawjson.Object
	if !c.Bool("fields-only") {
		count, err := documentCount(ctx, target)
		if err != nil {
			return result.Result{}, err
		}
		report.Set("database", target.Path.Database)
		report.Set("container", target.Path.Container)
		report.Set("partitionKeyPaths", found.definition.KeyPaths())
		report.Set("documentCountEstimate", count)
		report.Set("sampleSize", sample)
		report.Set("indexingPolicy", rawjson.Get(found.definition, "indexingPolicy"))
		report.Set("insight", found.insight())
	}
	report.Set("sampledDocuments", found.shape.Items)
	report.Set("fields", found.fields)
	return result.Result{JSON: report.Bytes(), View: found.draw}, nil
}

func (s survey) draw(canvas result.Canvas) {
	canvas.Line(result.Container.Span(s.subject.Path.String()),
		result.Muted.Span(fmt.Sprintf(", partitioned by %s, from %s", strings.Join(s.definition.KeyPaths(), ", "), render.Count(s.shape.Items, "item"))))
	rows := make([][]result.Span, len(s.fields))
	for i, field := range s.fields {
		types := slices.Clone(field.Types)
		for j, kind := range types {
			if share, mixed := field.Shares[kind]; mixed {
				types[j] = fmt.Sprintf("%s %.0f%%", kind, 100*share)
			}
		}
		rows[i] = []result.Span{
			result.Property.Span(field.Path), result.Plain.Span(strings.Join(types, ", ")),
			result.Number.Span(fmt.Sprintf("%.0f%%", 100*field.Presence)), result.Muted.Span(strings.Join(field.Values, ", ")),
		}
	}
	canvas.Table([]string{"path", "types", "present", "values seen"}, rows)
	if report := s.insight(); report.Note != "" {
		canvas.Line(result.Heading.Span("Note: "), result.Plain.Span(report.Note))
	} else if report.Freshness == insight.Stale {
		canvas.Line(result.Warning.Span("The container has changed since its note was written; see 'insight history'."))
	}
}
