package commands

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareBucket) }

const lastBucket = 5

func declareBucket(*Services) shell.Command {
	actions := []shell.Choice{
		{Name: "show", Help: "List the container's buckets."},
		{Name: "set", Help: "Cap a bucket at a percentage of the throughput.", Effect: shell.Destroys},
		{Name: "clear", Help: "Remove a bucket's cap.", Effect: shell.Destroys},
	}
	for id := range lastBucket + 1 {
		actions = append(actions, shell.Choice{Name: strconv.Itoa(id), Effect: shell.Local})
	}
	return shell.Command{
		Name:    "bucket",
		Group:   shell.Resources,
		Summary: "Choose the throughput bucket for this session's requests, or manage a container's buckets.",
		Help: "A bucket caps the share of a container's throughput that its requests can use, so that work in the shell cannot starve an application. " +
			"A number from 1 to 5 chooses one, and 0 none. show, set and clear need an Entra ID connection, and an account with buckets turned on.",
		Examples: []shell.Example{
			{Line: "bucket 2; bucket"},
			{Line: "bucket set 2 20", Note: "Let bucket 2 use a fifth of the throughput.", Requires: "an Azure account and Entra ID"},
		},
		Args: []shell.Param{
			{Name: "action", Choices: actions},
			{Name: "id", Kind: shell.Int, Help: "Bucket, 1 to 5."},
			{Name: "percent", Kind: shell.Int, Help: "1 to 100."},
		},
		Options: []shell.Param{skipQuestionOption},
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantManagement,
		Assess: func(ctx context.Context, c *shell.Call) (string, error) {
			if c.Effect() != shell.Destroys {
				return "", nil
			}
			plan, err := planBuckets(ctx, c)
			return "It will " + plan.action + ".", err
		},
		Run: runBucket,
	}
}

func runBucket(ctx context.Context, c *shell.Call) (result.Result, error) {
	if id, err := strconv.Atoi(c.Text("action")); err == nil || !c.Has("action") {
		return chooseBucket(c, id)
	}
	plan, err := planBuckets(ctx, c)
	switch {
	case err != nil:
		return result.Result{}, err
	case plan.action == "":
		return showBuckets(c, plan), nil
	}
	return onceAgreed(ctx, c, plan.Target, plan.action, func() (result.Result, error) {
		// Read again, so that a change of RU/s made while the question was open is not undone.
		if plan, err = planBuckets(ctx, c); err != nil {
			return result.Result{}, err
		}
		if plan.throughput, err = plan.SetThroughput(ctx, plan.Path, plan.throughput); err != nil {
			return result.Result{}, err
		}
		return showBuckets(c, plan), nil
	})
}

func chooseBucket(c *shell.Call, id int) (result.Result, error) {
	if err := takesNo(c, "id", "percent"); err != nil {
		return result.Result{}, err
	}
	if c.Has("action") {
		c.SetBucket(id)
	}
	return result.Of(map[string]*int{"clientBucket": clientBucket(c)}).Saying("%s", describeClientBucket(c.Bucket())), nil
}

func clientBucket(c *shell.Call) *int {
	if id := c.Bucket(); id != 0 {
		return &id
	}
	return nil
}

func describeClientBucket(id int) string {
	if id == 0 {
		return "This session's requests use no throughput bucket."
	}
	return fmt.Sprintf("This session's requests use throughput bucket %d.", id)
}

// bucketPlan is a container's throughput with the buckets that the call wants.
type bucketPlan struct {
	shell.Target
	throughput account.Throughput
	action     string // empty for show
	obstacle   string // why there can be no buckets
}

func planBuckets(ctx context.Context, c *shell.Call) (plan bucketPlan, err error) {
	if err := checkBucketArguments(c); err != nil {
		return plan, err
	}
	if plan.Target, err = c.Container(ctx); err != nil {
		return plan, err
	}
	if plan.throughput, err = plan.Throughput(ctx, plan.Path); err != nil {
		return plan, err
	}
	if plan.obstacle = whyNoThroughput(plan.Path, plan.throughput); plan.obstacle == "" && plan.Connection().Management == nil {
		plan.obstacle = "buckets are managed through Azure Resource Manager; connect to an Azure account with Entra ID, for example with --azure-cli"
	}
	switch {
	case c.Text("action") == "show":
		return plan, nil
	case plan.obstacle != "":
		return plan, fmt.Errorf("nothing was changed: %s", plan.obstacle)
	}

	id := c.Int("id")
	buckets := slices.DeleteFunc(append([]account.Bucket{}, plan.throughput.Buckets...), func(b account.Bucket) bool { return b.ID == id })
	plan.action = fmt.Sprintf("remove the cap on bucket %d of %s", id, plan.Path)
	if c.Text("action") == "set" {
		buckets = append(buckets, account.Bucket{ID: id, Percent: c.Int("percent")})
		plan.action = fmt.Sprintf("cap bucket %d of %s at %d%% of its throughput", id, plan.Path, c.Int("percent"))
	}
	slices.SortFunc(buckets, func(a, b account.Bucket) int { return a.ID - b.ID })
	plan.throughput.Buckets = buckets
	return plan, nil
}

func checkBucketArguments(c *shell.Call) error {
	switch action, id, percent := c.Text("action"), c.Int("id"), c.Int("percent"); {
	case action == "show":
		return takesNo(c, "id", "percent")
	case id < 1 || id > lastBucket:
		return shell.Usagef("bucket %s needs a bucket from 1 to %d", action, lastBucket)
	case action == "clear":
		return takesNo(c, "percent")
	case percent < 1 || percent > 100:
		return shell.Usagef("bucket set needs a percentage from 1 to 100 after the bucket")
	}
	return nil
}

func showBuckets(c *shell.Call, plan bucketPlan) result.Result {
	output := result.Of(struct {
		Resource string `json:"resource"`
		provisioned
		ClientBucket *int             `json:"clientBucket"`
		Buckets      []account.Bucket `json:"buckets"`
		Note         string           `json:"note,omitempty"`
	}{plan.Path.Container, provisionedAs(plan.throughput), clientBucket(c), append([]account.Bucket{}, plan.throughput.Buckets...), plan.obstacle})
	if plan.obstacle != "" {
		return output.Saying("%s: %s.", plan.Path, plan.obstacle)
	}
	session := describeClientBucket(c.Bucket())
	output.View = func(canvas result.Canvas) {
		canvas.Line(result.Plain.Span(fmt.Sprintf("%s: %s, with %s.", plan.Path, describeThroughput(plan.throughput), render.Count(len(plan.throughput.Buckets), "bucket"))))
		var sheet factSheet
		for _, bucket := range plan.throughput.Buckets {
			sheet.add(fmt.Sprint("Bucket ", bucket.ID), "%d%%, up to %d RU/s", bucket.Percent, plan.throughput.RU*bucket.Percent/100)
		}
		sheet.draw(canvas)
		canvas.Line(result.Muted.Span(session))
	}
	return output
}
