package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareImport) }

func declareImport(*Services) shell.Command {
	return shell.Command{
		Name:    "import",
		Group:   shell.Transfer,
		Summary: "Load items from a JSON or CSV file.",
		Help: "It reads JSON Lines, arrays, any sequence of objects, CSV, and gzip of each; - is standard input or a pipe. " +
			"A file is checked whole before anything is written. CSV cells are strings unless --types says otherwise, " +
			"and a CSV upsert needs --types. --dry-run checks the file without an account.",
		Examples: []shell.Example{
			{Line: "export saved.jsonl; mkcon restored /customerId; import saved.jsonl --container restored"},
			{Line: "export products.csv --container products; import products.csv --container products --mode upsert --types auto"},
			{Line: "export big.jsonl.gz; import big.jsonl.gz --mode upsert --journal big.journal --rejects bad.jsonl", Note: "The same import resumes after any stop."},
		},
		Args: []shell.Param{{Name: "file", Required: true, Help: "File to read.", Complete: shell.FileName}},
		Options: append([]shell.Param{
			writeModeOption,
			{Name: "format", Aliases: []string{"f"}, Default: "auto", Help: "File format.", Choices: append(shell.Choices("auto"), fileFormats...)},
			{Name: "types", Help: "CSV types: auto, string, or price:number,ok:boolean,tags:json."},
			{Name: "id", Help: "Column that holds the id, or auto to make ids."},
			{Name: "partition-key", Aliases: []string{"pk"}, Help: "Nest the column city as /address/city."},
			dryRunOption,
		}, writerOptions...),
		Target: shell.ContainerLevel,
		Effect: shell.Writes,
		Needs:  shell.GrantFiles,
		Assess: assessImport,
		Run:    runImport,
	}
}

func assessImport(ctx context.Context, c *shell.Call) (string, error) {
	stake, err := assessOverwrite(c, rejectsOption.Name)
	if err != nil || writeVerb(c) != account.Upsert || c.Bool(dryRunOption.Name) {
		return strings.TrimSpace(stake), err
	}
	target, err := c.Container(ctx)
	if err != nil {
		return "", err
	}
	if err := c.Permit(target, account.Upsert); err != nil {
		return "", err
	}
	if _, err := c.Files().Stat(c.Text("file")); err != nil {
		return "", err
	}
	return stake + fmt.Sprintf("Each record of %s replaces any item with its id and key in %s.", c.Text("file"), describeLoss(ctx, target)), nil
}

// importer is one import at work.
type importer struct {
	*move
	target shell.Target
	input  *transfer.Input
	items  transfer.Items
}

func runImport(ctx context.Context, c *shell.Call) (_ result.Result, err error) {
	m, ctx, err := startMove(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	defer m.end(&err)
	im := &importer{move: m}
	if err := im.prepare(ctx); err != nil {
		return result.Result{}, err
	}
	dryRun := c.Bool(dryRunOption.Name)
	var checked transfer.Summary
	if dryRun || im.input.Repeatable() {
		if checked, err = m.check(ctx, im.input, im.plan); err == nil {
			err = im.review(ctx, checked.Records)
		}
		if dryRun || err != nil {
			return im.report(checked, err), err
		}
	}
	err = m.journalInput(ctx, im.target, im.input, checked.Records,
		string(im.items.Verb), c.Text("format"), c.Text("types"), c.Text("id"), c.Text("partition-key"))
	if err != nil {
		return result.Result{}, err
	}
	if m.Journal != nil && im.items.IDSeed != "" {
		im.items.IDSeed = m.Journal.Seed
	}
	var census transfer.Census
	summary, err := m.write(ctx, im.target, im.input, census.Of(im.plan), "imported", checked.Records)
	warnOfCensus(c, &census, im.items.KeyPaths)
	if err == nil && !im.input.Repeatable() {
		err = im.review(ctx, summary.Records)
	}
	return im.report(summary, err), err
}

// prepare reads the options, and opens the target and the files.
func (im *importer) prepare(ctx context.Context) (err error) {
	c := im.call
	var types records.Types
	if c.Has("types") {
		if types, err = records.ParseTypes(c.Text("types")); err != nil {
			return shell.Usagef("--types: %w", err)
		}
	}
	if c.Has("partition-key") {
		if im.items.Nest, err = splitPaths(c.Text("partition-key")); err != nil {
			return err
		}
	}
	if im.items.Verb, im.items.IDFrom = writeVerb(c), c.Text("id"); im.items.IDFrom == "auto" {
		im.items.IDFrom, im.items.IDSeed = "", rand.Text()
	}
	if !c.Bool(dryRunOption.Name) {
		if im.target, err = c.Container(ctx); err != nil {
			return err
		}
		layout, err := im.target.Layout(ctx, im.target.Path)
		if err != nil {
			return err
		}
		im.items.KeyPaths = layout.KeyPaths
	}

	if im.input, err = im.open(ctx, c.Text("file")); err != nil {
		return err
	}
	im.input.Types, im.input.Accept, im.input.ID = types, im.accept, cmp.Or(im.items.IDFrom, "id")
	if format := c.Text("format"); format != "auto" {
		im.input.Format = records.Format(format)
	}
	for _, path := range slices.Concat(im.items.Nest, im.items.KeyPaths) {
		if names := rawjson.SplitPath(path); len(names) == 1 || slices.Contains(im.items.Nest, path) {
			im.input.Keys = append(im.input.Keys, names[len(names)-1])
		}
	}
	needsWhole := c.Has(journalOption.Name) || types.Rest == records.Auto || c.Has("types") && im.items.Verb == account.Upsert
	if needsWhole && !c.Bool(dryRunOption.Name) {
		if err := im.input.Hold(); err != nil {
			return err
		}
	}
	return im.openRejects()
}

func (im *importer) accept(reader *records.Reader) error {
	switch typed := im.call.Has("types"); {
	case reader.IsCSV() && !typed && im.items.Verb == account.Upsert:
		return shell.Usagef("an upsert from CSV would turn stored numbers into strings; add --types auto, --types COLUMN:number,… or --types string")
	case !reader.IsCSV() && typed:
		return shell.Usagef("--types is for CSV, and %s is JSON, whose values keep their types; leave it out", im.call.Text("file"))
	}
	return nil
}

func (im *importer) plan(number int64, record json.RawMessage) transfer.Task {
	task := im.items.Task(number, record)
	if task.Err != nil && !im.call.Has("id") && rawjson.KindOf(record) == rawjson.Obj {
		switch id := rawjson.Get(record, "id"); {
		case id == nil || string(id) == `""`:
			task.Err = im.explainMissingID(record)
		case rawjson.KindOf(id) == rawjson.Number:
			task.Err = errors.New("the id is a number; make it a string, as --id id does")
		}
	}
	return task
}

type importReport struct {
	Type          string  `json:"type"`
	File          string  `json:"file"`
	Imported      int64   `json:"imported"`
	Failed        int64   `json:"failed"`
	RequestCharge float64 `json:"requestCharge"`
	DryRun        bool    `json:"dryRun"`
	*validation
	leftovers
	Error    string `json:"error,omitempty"`
	ExitCode int    `json:"exitCode,omitempty"`
}

// validation is what a dry run found. Nothing was tried, so nothing failed.
type validation struct {
	Validated int64  `json:"validated"`
	Scope     string `json:"validationScope"`
	Target    bool   `json:"targetValidated"`
	Invalid   int64  `json:"invalid,omitempty"`
}

func (im *importer) report(s transfer.Summary, err error) result.Result {
	c := im.call
	report := importReport{Type: "import", File: c.Text("file"), RequestCharge: c.Charge(), DryRun: c.Bool(dryRunOption.Name), ExitCode: shell.ExitCode(err)}
	if err != nil {
		report.Error = err.Error()
	}
	view := im.view(s, "Imported %s into %s.", render.Count(s.Succeeded, "item"), im.target.Path)
	if report.DryRun {
		report.validation, report.Errors = &validation{Validated: s.Records - s.Failed, Scope: "offline", Invalid: s.Failed}, s.Problems
		view = func(canvas result.Canvas) {
			canvas.Line(result.Plain.Span(fmt.Sprintf("Checked %s of %s, and found %s valid. Nothing was written, and no container was checked.",
				render.Count(s.Records, "record"), report.File, render.Count(report.Validated, ""))))
			im.drawProblems(canvas, s)
		}
	} else {
		report.Imported, report.Failed, report.leftovers = s.Succeeded, s.Failed, leftoversOf(s)
	}
	return result.Result{JSON: rawjson.From(report), View: view}
}
