package commands

import (
	"context"
	"fmt"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareThroughput) }

var skipQuestionOption = shell.Param{Name: "yes", Aliases: []string{"y", "force"}, Kind: shell.Bool, Help: "Skip the shell's question."}

func declareThroughput(*Services) shell.Command {
	return shell.Command{
		Name:    "throughput",
		Group:   shell.Resources,
		Summary: "Show or change the RU/s of a container or a database.",
		Help: "Choosing the other mode migrates between manual and autoscale. A change affects the bill, so at a terminal it asks first. " +
			"Serverless accounts, and containers that share their database's throughput, have nothing of their own to change.",
		Examples: []shell.Example{
			{Line: "throughput show"},
			{Line: "mkcon events /id --scale manual --ru 400; throughput set 1000 --container events --yes"},
			{Line: "mkcon events /id --scale manual --ru 400; throughput autoscale 4000 --container events --dry-run"},
		},
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Choices: []shell.Choice{
				{Name: "show"},
				{Name: "set", Aliases: []string{"manual"}, Help: "Fixed RU/s: 400 or more, in steps of 100.", Effect: shell.Destroys},
				{Name: "autoscale", Help: "Maximum RU/s: 1000 or more, in steps of 1000.", Effect: shell.Destroys},
			}},
			{Name: "ru", Kind: shell.Int, Help: "RU/s; for autoscale, the maximum."},
		},
		Options: []shell.Param{skipQuestionOption, dryRunOption},
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantManagement,
		Assess:  assessThroughput,
		Run:     runThroughput,
	}
}

// provisioned is a throughput as results spell it.
type provisioned struct {
	Mode      account.Mode `json:"mode"`
	Manual    *int         `json:"throughput"`
	Autoscale *int         `json:"autoscaleMaxThroughput"`
}

func provisionedAs(t account.Throughput) provisioned {
	switch t.Mode {
	case account.Manual:
		return provisioned{Mode: t.Mode, Manual: &t.RU}
	case account.Autoscale:
		return provisioned{Mode: t.Mode, Autoscale: &t.RU}
	case account.Serverless:
		return provisioned{Mode: t.Mode}
	}
	return provisioned{Mode: "none"}
}

// throughputOwner names the database or container in results.
type throughputOwner struct {
	Scope    string `json:"scope"`
	Resource string `json:"resource"`
}

func ownerAt(path account.Path) throughputOwner {
	if path.Container == "" {
		return throughputOwner{"database", path.Database}
	}
	return throughputOwner{"container", path.Container}
}

// describeThroughput is for a resource that has throughput of its own.
func describeThroughput(t account.Throughput) string {
	if t.Mode == account.Autoscale {
		return fmt.Sprintf("autoscale, %d to %d RU/s", t.RU/10, t.RU)
	}
	return fmt.Sprintf("manual, %d RU/s", t.RU)
}

// whyNoThroughput explains a resource that has no throughput of its own, and returns "" for one that has.
func whyNoThroughput(path account.Path, t account.Throughput) string {
	switch {
	case t.Mode == account.Serverless:
		return "the account is serverless, so it pays for each request and has no throughput to set"
	case t.Mode != "":
		return ""
	case path.Container != "":
		return fmt.Sprintf("the container shares the throughput of its database; see 'throughput show --database %s'", path.Database)
	}
	return "the database has no shared throughput; each of its containers has its own"
}

// throughputChange is what a call to throughput has found and what it wants.
type throughputChange struct {
	shell.Target
	current, want account.Throughput
}

func planThroughput(ctx context.Context, c *shell.Call) (plan throughputChange, err error) {
	switch ru := c.Int("ru"); c.Text("subcommand") {
	case "show":
		err = takesNo(c, "ru")
	case "set":
		if plan.want = (account.Throughput{Mode: account.Manual, RU: ru}); ru < 400 || ru%100 != 0 {
			err = shell.Usagef("manual throughput is 400 RU/s or more, in steps of 100; for example, 'throughput set 1000'")
		}
	case "autoscale":
		if plan.want = (account.Throughput{Mode: account.Autoscale, RU: ru}); ru < 1000 || ru%1000 != 0 {
			err = shell.Usagef("an autoscale maximum is 1000 RU/s or more, in steps of 1000; for example, 'throughput autoscale 4000'")
		}
	}
	if err != nil {
		return plan, err
	}
	if plan.Target, err = c.Database(ctx); err != nil {
		return plan, err
	}
	if plan.current, err = plan.Throughput(ctx, plan.Path); err != nil {
		return plan, err
	}
	if reason := whyNoThroughput(plan.Path, plan.current); reason != "" && plan.want.Mode != "" {
		return plan, fmt.Errorf("nothing was changed: %s", reason)
	}
	return plan, nil
}

func (p throughputChange) String() string {
	return fmt.Sprintf("change %s from %s, to %s", p.Path, describeThroughput(p.current), describeThroughput(p.want))
}

func assessThroughput(ctx context.Context, c *shell.Call) (string, error) {
	if c.Effect() != shell.Destroys {
		return "", nil
	}
	plan, err := planThroughput(ctx, c)
	if c.Bool(dryRunOption.Name) {
		return "It is a dry run, which changes nothing.", err
	}
	return fmt.Sprintf("It will %s, which changes the bill.", plan), err
}

func runThroughput(ctx context.Context, c *shell.Call) (result.Result, error) {
	plan, err := planThroughput(ctx, c)
	switch {
	case err != nil:
		return result.Result{}, err
	case plan.want.Mode == "":
		return showThroughput(plan.Path, plan.current), nil
	case c.Bool(dryRunOption.Name):
		return result.Of(struct {
			throughputOwner
			DryRun  bool        `json:"dryRun"`
			Current provisioned `json:"current"`
			Planned provisioned `json:"planned"`
		}{ownerAt(plan.Path), true, provisionedAs(plan.current), provisionedAs(plan.want)}).Saying("This would %s.", plan), nil
	}
	return onceAgreed(ctx, c, plan.Target, plan.String(), func() (result.Result, error) {
		changed, err := plan.SetThroughput(ctx, plan.Path, plan.want)
		if err != nil {
			return result.Result{}, err
		}
		return showThroughput(plan.Path, changed), nil
	})
}

// onceAgreed asks a person at a terminal before a change of throughput. A script's line is its own consent.
func onceAgreed(ctx context.Context, c *shell.Call, target shell.Target, action string, change func() (result.Result, error)) (result.Result, error) {
	if c.Interactive() && !c.Bool(skipQuestionOption.Name) {
		yes, err := confirmOn(ctx, c, target, action, "--yes")
		if err != nil {
			return result.Result{}, err
		}
		if !yes {
			return result.Of(map[string]bool{"cancelled": true}).Saying("Nothing was changed."), nil
		}
	}
	return change()
}

func showThroughput(path account.Path, t account.Throughput) result.Result {
	report := struct {
		throughputOwner
		provisioned
		Minimum *int   `json:"minThroughput"`
		Note    string `json:"note,omitempty"`
	}{throughputOwner: ownerAt(path), provisioned: provisionedAs(t), Note: whyNoThroughput(path, t)}
	if report.Note != "" {
		return result.Of(report).Saying("%s: %s.", path, report.Note)
	}
	summary := describeThroughput(t)
	if t.Minimum > 0 {
		report.Minimum = &t.Minimum
		summary += fmt.Sprintf(" (the lowest setting allowed is %d)", t.Minimum)
	}
	if t.Pending {
		report.Note = "a change is still being applied, which can take hours when partitions must split"
		summary += "; " + report.Note
	}
	return result.Of(report).Saying("%s: %s.", path, summary)
}
