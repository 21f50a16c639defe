package commands

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
)

func init() { register(declareTTL) }

// neverExpires is the time to live that turns expiry on without a default.
const neverExpires = -1

func declareTTL(*Services) shell.Command {
	return shell.Command{
		Name:    "ttl",
		Group:   shell.Resources,
		Summary: "Show or change a container's time to live.",
		Help: "Seconds count from each item's last write, so a new default also expires the items that are already older. " +
			"An item's own ttl property overrides the default, and is ignored while time to live is off. " +
			"At a terminal it asks before a change that deletes items within the hour, or from the analytical store.",
		Examples: []shell.Example{
			{Line: "ttl show"},
			{Line: "mkcon sessions /id; ttl set 86400 --container sessions", Note: "Expire items a day after their last write."},
			{Line: "ttl on", Note: "Expire only the items that have a ttl property."},
		},
		Args: []shell.Param{
			{Name: "subcommand", Required: true, Choices: []shell.Choice{
				{Name: "show"},
				{Name: "set", Help: "Expire items after this many seconds.", Effect: shell.Destroys},
				{Name: "on", Help: "Expire only items that set ttl.", Effect: shell.Destroys},
				{Name: "off", Help: "Expire nothing.", Effect: shell.Writes},
			}},
			{Name: "seconds", Kind: shell.Int, Help: "For set."},
		},
		Options: []shell.Param{{Name: "analytical", Aliases: []string{"a"}, Kind: shell.Bool, Help: "The analytical store's time to live."}, skipQuestionOption},
		Target:  shell.ContainerLevel,
		Needs:   shell.GrantManagement,
		Assess:  assessTTL,
		Run:     runTTL,
	}
}

// wantedTTL returns the seconds that the call asks for, which are 0 for off and for show.
func wantedTTL(c *shell.Call) (int, error) {
	switch seconds := c.Int("seconds"); c.Text("subcommand") {
	case "set":
		if seconds != neverExpires && (seconds < 1 || seconds > math.MaxInt32) {
			return 0, shell.Usagef("ttl set needs a number of seconds from 1 to %d; to stop expiry, use 'ttl off'", math.MaxInt32)
		}
		return seconds, nil
	case "on":
		return neverExpires, takesNo(c, "seconds")
	}
	return 0, takesNo(c, "seconds")
}

func assessTTL(ctx context.Context, c *shell.Call) (string, error) {
	seconds, err := wantedTTL(c)
	analytical := c.Bool("analytical")
	if err != nil || c.Text("subcommand") == "show" || seconds == 0 && !analytical {
		return "", err
	}
	target, err := c.Container(ctx)
	switch {
	case analytical && seconds == 0:
		return fmt.Sprintf("It turns off the analytical store of %s, which deletes what the store holds.", target.Path), err
	case analytical:
		return fmt.Sprintf("It changes how long the analytical store of %s keeps items.", target.Path), err
	case seconds == neverExpires:
		return fmt.Sprintf("Items in %s that have a ttl property will be deleted when it runs out, some perhaps at once.", target.Path), err
	}
	return fmt.Sprintf("Items in %s will be deleted %s after their last write. Those already older go at once.", target.Path, render.Count(seconds, "second")), err
}

func runTTL(ctx context.Context, c *shell.Call) (result.Result, error) {
	seconds, err := wantedTTL(c)
	if err != nil {
		return result.Result{}, err
	}
	member, describe := "defaultTtl", describeTTL
	if c.Bool("analytical") {
		member, describe = "analyticalStorageTtl", describeAnalyticalTTL
	}
	var edit containerEdit
	if c.Text("subcommand") != "show" {
		edit = func(definition *rawjson.Object) error {
			switch {
			case seconds != 0:
				definition.Set(member, seconds)
			case c.Bool("analytical") && definition.Get(member) != nil:
				definition.Set(member, 0) // The service takes 0, not absence, as the order to turn the store off.
			default:
				definition.Delete(member)
			}
			return nil
		}
	}
	container, err := editContainer(ctx, c, edit)
	if err != nil {
		return result.Result{}, err
	}
	return describe(container, ttlIn(rawjson.Get(container, member))), nil
}

// ttlIn returns nil where time to live is off.
func ttlIn(value json.RawMessage) *int {
	if seconds, _ := strconv.Atoi(string(value)); seconds != 0 {
		return &seconds
	}
	return nil
}

func ttlMeaning(seconds *int) string {
	switch {
	case seconds == nil:
		return "nothing expires"
	case *seconds == neverExpires:
		return "items expire only if they have a ttl property"
	}
	return "items expire " + render.Count(*seconds, "second") + " after their last write"
}

func describeTTL(container account.Container, seconds *int) result.Result {
	status := "enabled"
	switch {
	case seconds == nil:
		status = "disabled"
	case *seconds == neverExpires:
		status = "no-default"
	}
	return result.Of(struct {
		Container string `json:"container"`
		Status    string `json:"status"`
		Seconds   *int   `json:"defaultTimeToLiveSeconds"`
	}{container.Name(), status, seconds}).Saying("In %s, %s.", container.Name(), ttlMeaning(seconds))
}

func describeAnalyticalTTL(container account.Container, seconds *int) result.Result {
	status, meaning := "enabled", "keeps items for ever"
	switch {
	case seconds == nil:
		status, meaning = "disabled", "is off"
	case *seconds != neverExpires:
		meaning = "keeps items for " + render.Count(*seconds, "second")
	}
	return result.Of(struct {
		Container string `json:"container"`
		Scope     string `json:"scope"`
		Status    string `json:"status"`
		Seconds   *int   `json:"analyticalTimeToLiveSeconds"`
	}{container.Name(), "analytical", status, seconds}).Saying("The analytical store of %s %s.", container.Name(), meaning)
}
