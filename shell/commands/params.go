package commands

import (
	"github.com/cosmosshell/cosmosshell/shell"
)

// Parameters that several commands share.
var (
	partitionKeyOption = shell.Param{Name: "partition-key", Aliases: []string{"pk"}, Kind: shell.Key, NotNull: true, MeansString: isStringKey, Help: "Partition key value."}
	etagOption         = shell.Param{Name: "etag", NotNull: true, Help: "Only if the item still has this _etag."}
	dryRunOption       = shell.Param{Name: "dry-run", Kind: shell.Bool, Previews: true, Help: "Change nothing; report what would happen."}
	continuationOption = shell.Param{Name: "continuation", ToolOnly: true, NotNull: true, Help: "The last continuationToken, with the other arguments unchanged."}
	fieldsOption       = shell.Param{Name: "fields", ToolOnly: true, Many: true, Help: "Return only these properties, such as id or address.city."}
	preTriggerOption   = shell.Param{Name: "pre-trigger", Many: true, TerminalOnly: true, Help: "Trigger to run before the write."}
	postTriggerOption  = shell.Param{Name: "post-trigger", Many: true, TerminalOnly: true, Help: "Trigger to run after the write."}
)

// takesNo refuses parameters that the chosen subcommand would ignore.
func takesNo(c *shell.Call, names ...string) error {
	for _, name := range names {
		if c.Has(name) {
			param, _ := c.Command.Param(name)
			return shell.Usagef("this form of %s takes no %s; see 'help %[1]s'", c.Command.Name, param.Label())
		}
	}
	return nil
}
