package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareCp) }

func declareCp(*Services) shell.Command {
	return shell.Command{
		Name:    "cp",
		Group:   shell.Transfer,
		Summary: "Copy a container or a database, with its settings.",
		Help: "A path may name a connection, as prod:/shop/orders and local:/shop/orders do. What is missing at the destination is created " +
			"with the source's policies, throughput and scripts; a container that exists keeps its own. " +
			"A destination above the source's level takes the source's names.",
		Examples: []shell.Example{
			{Line: "cp /demo/orders /demo/orders-by-status --partition-key /status"},
			{Line: `cp . ../large --query "SELECT * FROM c WHERE c.total > 500"`},
			{Line: "cp /demo /demo-copy"},
			{Line: "cp prod:/shop/orders local:/shop/orders", Note: "Clone production for offline work.", Requires: "a connection named prod"},
		},
		Args: []shell.Param{
			{Name: "source", Required: true, Help: "Path, such as /db/container.", Complete: shell.Location},
			{Name: "destination", Required: true, Help: "Path, which may start with connection:.", Complete: shell.Location},
		},
		Options: append([]shell.Param{
			sourceQueryOption,
			parametersOption,
			{Name: "partition-key", Aliases: []string{"pk"}, Help: "Key path for the new container."},
			writeModeOption,
		}, writerOptions...),
		Target: shell.AccountLevel,
		Effect: shell.Writes,
		Needs:  shell.GrantSQL | shell.GrantManagement,
		Assess: assessCp,
		Run:    runCp,
	}
}

// copyPlan is what a call of cp means: from one container or database to another of the same level.
type copyPlan struct {
	from, to   shell.Target
	query      account.Query
	containers []account.Container // the source's
}

func planCopy(ctx context.Context, c *shell.Call) (p copyPlan, err error) {
	if p.query, err = sourceQuery(c); err != nil {
		return p, err
	}
	if p.from, err = copyEnd(ctx, c, "source"); err != nil {
		return p, err
	}
	if p.to, err = copyEnd(ctx, c, "destination"); err != nil {
		return p, err
	}
	from, to := p.from.Path, &p.to.Path
	to.Database, to.Container = cmp.Or(to.Database, from.Database), cmp.Or(to.Container, from.Container)
	switch {
	case from.Database == "":
		return p, shell.Usagef("cp copies a container or a database, not a whole account; name one, as in /shop/orders")
	case from.Container == "" && to.Container != "":
		return p, shell.Usagef("%s is a database and %s a container; name a container to copy, or a database to copy to", from, to)
	case from == *to && p.from.Connection().Endpoint == p.to.Connection().Endpoint:
		return p, shell.Usagef("the source and the destination are both %s; name another destination", from)
	}
	if err := c.Permit(p.to); err != nil {
		return p, err
	}
	if err := mustExist(ctx, p.from); err != nil {
		return p, err
	}
	if from.Container != "" {
		definition, err := p.from.Container(ctx, from)
		p.containers = []account.Container{definition}
		return p, err
	}
	if err := takesNo(c, sourceQueryOption.Name, "partition-key"); err != nil {
		return p, err
	}
	p.containers, err = p.from.Containers(ctx, from.Database)
	slices.SortFunc(p.containers, func(a, b account.Container) int { return strings.Compare(a.Name(), b.Name()) })
	return p, err
}

func copyEnd(ctx context.Context, c *shell.Call, param string) (shell.Target, error) {
	path := c.Text(param)
	if path == "" {
		return shell.Target{}, shell.Usagef("the %s is empty; give a path such as /shop/orders", param)
	}
	if strings.HasSuffix(path, ":") && !strings.Contains(path, "/") {
		path += "/"
	}
	return c.Resolve(ctx, path)
}

// ends returns where one of the source's containers is, and where it goes.
func (p copyPlan) ends(definition account.Container) (from, to shell.Target) {
	from, to = p.from, p.to
	from.Path.Container, to.Path.Container = definition.Name(), cmp.Or(to.Path.Container, definition.Name())
	return from, to
}

func assessCp(ctx context.Context, c *shell.Call) (string, error) {
	stake, err := assessOverwrite(c, rejectsOption.Name)
	if err != nil {
		return "", err
	}
	plan, err := planCopy(ctx, c)
	if err != nil {
		return "", err
	}
	var existing []string
	for _, definition := range plan.containers {
		_, to := plan.ends(definition)
		if _, err := to.Container(ctx, to.Path); err == nil && len(existing) < mostContainersCounted {
			existing = append(existing, describeLoss(ctx, to))
		} else if err != nil && !account.IsNotFound(err) {
			return "", err
		}
	}
	if len(existing) == 0 && c.Effect() == shell.Destroys {
		return stake + fmt.Sprintf("On %s, it copies into %s.", plan.to.Connection().Endpoint, plan.to.Path), nil
	} else if len(existing) == 0 {
		return strings.TrimSpace(stake), nil
	}
	effect := "adds items to"
	if writeVerb(c) == account.Upsert {
		effect = "adds and replaces items in"
	}
	return stake + fmt.Sprintf("On %s, it %s %s.", plan.to.Connection().Endpoint, effect, strings.Join(existing, "; ")), nil
}

type cpReport struct {
	Type          string   `json:"type"`
	Source        string   `json:"source"`
	Destination   string   `json:"destination"`
	Created       []string `json:"created"`
	Copied        int64    `json:"copied"`
	Failed        int64    `json:"failed"`
	RequestCharge float64  `json:"requestCharge"`
	leftovers
}

func runCp(ctx context.Context, c *shell.Call) (_ result.Result, err error) {
	m, ctx, err := startMove(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	defer m.end(&err)
	plan, err := planCopy(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	if err := m.openRejects(); err != nil {
		return result.Result{}, err
	}
	err = m.openJournal(plan.to, "", 0, plan.from.Connection().Endpoint, plan.from.Path.String(),
		plan.query.Text, string(rawjson.From(plan.query.Parameters)), c.Text("partition-key"), string(writeVerb(c)))
	if err != nil {
		return result.Result{}, err
	}
	cloner := &cloner{call: c, journal: m.Journal, created: []string{}}
	if err := cloner.check(ctx, plan); err != nil {
		return result.Result{}, err
	}
	if err := cloner.database(ctx, plan.from, plan.to); err != nil {
		return result.Result{}, err
	}
	if err := m.rejects.begin(); err != nil {
		return result.Result{}, err
	}

	var total transfer.Summary
	for i, definition := range plan.containers {
		from, to := plan.ends(definition)
		summary := transfer.Summary{Unread: true}
		if definition, err = cloner.container(ctx, from, to, definition); err == nil {
			summary, err = m.copyItems(ctx, from, to, plan.query, definition)
		}
		total = total.Plus(summary)
		if _, onlyProblems := errors.AsType[*transfer.ProblemsError](err); onlyProblems && m.KeepGoing {
			err = nil
		} else if err != nil {
			err = fmt.Errorf("stopped in %s: %w", from.Path, err)
			total.Unread = total.Unread || i < len(plan.containers)-1
			break
		}
	}
	report := cpReport{"cp", plan.from.Path.String(), plan.to.Path.String(), cloner.created, total.Succeeded, total.Failed, c.Charge(), leftoversOf(total)}
	headline := fmt.Sprintf("Copied %s to %s", render.Count(total.Succeeded, "item"), plan.to.Path)
	if len(cloner.created) > 0 {
		headline += ", and created " + strings.Join(cloner.created, ", ")
	}
	return result.Result{JSON: rawjson.From(report), View: m.view(total, "%s.", headline)}, m.advise(total, cmp.Or(err, total.Err()))
}

func (m *move) copyItems(ctx context.Context, from, to shell.Target, query account.Query, destination account.Container) (transfer.Summary, error) {
	defer m.pause()
	items, expected := transfer.Items{Verb: writeVerb(m.call), KeyPaths: destination.KeyPaths()}, expectedRows(ctx, from, query)
	var census transfer.Census
	options := m.Options
	options.Progress = func(s transfer.Summary) { m.progress("copied", s.Finished()-s.Resumed, expected-s.Resumed) }
	summary, err := transfer.Copy{
		From: from, Source: from.Path, Query: query, To: to, Target: to.Path, Instance: instanceOf(destination),
		Plan: census.Of(items.Task),
	}.Run(ctx, options)
	warnOfCensus(m.call, &census, items.KeyPaths)
	warnPartialView(m.call, from)
	return summary, err
}
