package commands

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/cosmosshell/cosmosshell/doctor"
	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareDoctor) }

const longestDoctorSeconds = 120

func declareDoctor(services *Services) shell.Command {
	return shell.Command{
		Name:    "doctor",
		Group:   shell.Utilities,
		Summary: "Check this machine and the connection, and say what to fix.",
		Help: "It changes nothing and never starts a sign-in. The report holds no names, secrets or documents, so it is safe to share. " +
			"Any FAIL makes the command fail, with the report still printed. Unless told not to, it asks GitHub for the latest release.",
		Examples: []shell.Example{
			{Line: "doctor --no-update-check"},
			{Line: "doctor who --query --no-update-check --format json"},
			{Line: "doctor --arm", Requires: "an Azure account and Entra ID"},
		},
		Args: []shell.Param{{Name: "subcommand", Choices: shell.Choices("who")}},
		Options: []shell.Param{
			{Name: "who", Kind: shell.Bool, Help: "Add credential type and scope."},
			{Name: "query", Kind: shell.Bool, Help: "Try a query; costs RUs."},
			{Name: "arm", Kind: shell.Bool, Help: "Require Azure Resource Manager access."},
			{Name: "no-update-check", Kind: shell.Bool, Help: "Skip the GitHub release lookup."},
			{Name: "timeout", Kind: shell.Int, Default: "20", Help: "Seconds, 1 to 120."},
		},
		Target:  shell.ContainerLevel,
		Formats: true,
		Run: func(ctx context.Context, c *shell.Call) (result.Result, error) {
			return runDoctor(ctx, c, doctor.Doctor{Version: services.Version, Getenv: os.Getenv, Resolver: net.DefaultResolver, Releases: http.DefaultTransport})
		},
	}
}

func runDoctor(ctx context.Context, c *shell.Call, examiner doctor.Doctor) (result.Result, error) {
	request, err := doctorRequest(ctx, c)
	if err != nil {
		return result.Result{}, err
	}
	report := examiner.Examine(ctx, request)
	if ctx.Err() != nil {
		return result.Result{}, context.Cause(ctx)
	}
	output := result.Of(report)
	output.ViewIsTable = true
	output.View = func(canvas result.Canvas) { drawDoctor(canvas, report, request.Who) }
	if report.Status == doctor.Fail {
		err = &shell.Failure{Code: shell.ExitFailure, Reported: true, Err: fmt.Errorf("%s failed; the report says what to do", render.Count(report.Summary.Fail, "check"))}
	}
	return output, err
}

func doctorRequest(ctx context.Context, c *shell.Call) (doctor.Request, error) {
	seconds := c.Int("timeout")
	request := doctor.Request{
		Path:          account.Path{Database: c.Text("database"), Container: c.Text("container")},
		Targeted:      c.Has("database") || c.Has("container"),
		Who:           c.Bool("who") || c.Has("subcommand"),
		Query:         c.Bool("query"),
		ARM:           c.Bool("arm"),
		NoUpdateCheck: c.Bool("no-update-check"),
		Timeout:       time.Duration(seconds) * time.Second,
	}
	if seconds < 1 || seconds > longestDoctorSeconds {
		return request, shell.Usagef("--timeout is a number of seconds from 1 to %d", longestDoctorSeconds)
	}

	// This may open a named connection, and must not start a sign-in any more than the probes do.
	opening, cancel := context.WithTimeout(account.WithOrigin(ctx, account.Origin{}), request.Timeout)
	defer cancel()
	switch target, err := c.Target(opening); {
	case err == nil:
		request.Connection, request.Path = new(target.Connection()), target.Path
	case shell.ExitCode(err) == shell.ExitDenied, shell.ExitCode(err) == shell.ExitNetwork:
		request.ConnectErr = err
	case !errors.Is(err, shell.ErrDisconnected):
		return request, err
	}
	switch {
	case request.Path.Container != "" && request.Path.Database == "":
		return request, shell.Usagef("a container needs its database; give --database, or cd into one")
	case request.Query && request.Path.Container == "":
		return request, shell.Usagef("--query needs a container; give --database and --container, or cd into one")
	}
	return request, nil
}

func drawDoctor(canvas result.Canvas, report doctor.Report, who bool) {
	styles := map[doctor.Status]result.Style{doctor.Pass: result.Good, doctor.Warn: result.Warning, doctor.Fail: result.Bad, doctor.Skip: result.Muted}
	if who {
		canvas.Line(result.Heading.Span("Doctor Who?"))
	}
	// Lines rather than a table, which would cut the advice to fit the terminal.
	for _, check := range report.Checks {
		canvas.Line(styles[check.Status].Span(string(check.Status)), result.Plain.Span(fmt.Sprintf("  %-14s  %s", check.ID, check.Message)))
	}
	s := report.Summary
	totals := fmt.Sprintf("%d passed, %s, %d failed, %d skipped, in %d ms", s.Pass, render.Count(s.Warn, "warning"), s.Fail, s.Skip, s.DurationMS)
	if s.RequestCharge != nil {
		totals += fmt.Sprintf(" and %g RU", *s.RequestCharge)
	}
	canvas.Line()
	canvas.Line(styles[report.Status].Span(string(report.Status)), result.Muted.Span("  "+totals))
}
