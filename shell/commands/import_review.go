package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
	"github.com/cosmosshell/cosmosshell/shell"
)

// explainMissingID names the likeliest next step. For a record that wraps the items, --id auto would store them all as one.
func (im *importer) explainMissingID(record json.RawMessage) error {
	members := rawjson.ParseObject(record)
	for _, member := range members {
		if member.Name != "id" && strings.EqualFold(strings.TrimPrefix(member.Name, "_"), "id") {
			return fmt.Errorf("the record has no id; if %q holds it, add --id %s", member.Name, member.Name)
		}
	}
	for _, member := range members {
		if list := member.Value; rawjson.KindOf(list) == rawjson.Array && rawjson.KindOf(list[1:]) == rawjson.Obj {
			return fmt.Errorf("the record has no id; if the items are those in its %q, use 'cat FILE | jq .%s | import -', and otherwise --id COLUMN or --id auto",
				member.Name, member.Name)
		}
	}
	return errors.New("the record has no id; give it one, or use --id COLUMN or --id auto")
}

// review acts on what the first reading showed.
func (im *importer) review(ctx context.Context, count int64) error {
	c, shape := im.call, im.input.Shape
	if count == 0 && !c.Bool(dryRunOption.Name) {
		c.Warnf("%s holds no records", c.Text("file"))
	}
	if shape.TitleLines > 0 {
		c.Noticef("Took line %d for the header, and left out the text above it.", shape.TitleLines+1)
	}
	if shape.Columns == nil {
		return nil
	}
	if err := im.checkUpsertKeys(shape); err != nil {
		return err
	}
	return im.chooseTypes(ctx, shape.Columns)
}

// checkUpsertKeys refuses a CSV file whose keys may not be those of the stored items, as an upsert would then add them a second time.
func (im *importer) checkUpsertKeys(shape records.Shape) error {
	if im.items.Verb != account.Upsert {
		return nil
	}
	const refusal = "nothing was written, as items could be doubled: "
	for _, path := range im.items.KeyPaths {
		names := rawjson.SplitPath(path)
		if _, found := shape.Find(names[len(names)-1]); path == "/id" || found && slices.Contains(im.items.Nest, path) {
			continue
		}
		switch column, found := shape.Find(names[0]); {
		case !found:
			return shell.Usagef(refusal+"no column holds the partition key %s; add it or, for a nested key, name it with --partition-key", path)
		case len(names) > 1 && column.Type != records.JSON && (column.Guessed != records.JSON || im.input.Types.Rest != records.Auto):
			return shell.Usagef(refusal+"the partition key %s is inside the column %q; add %[2]s:json to --types", path, column.Name)
		}
	}
	for _, column := range shape.Columns {
		key, other := column.Unsure, records.Number
		switch {
		case key.Line == 0:
			continue
		case key.Cell == "":
			return shell.Usagef(refusal+`line %d: the partition key %q is blank, which could be "", null or missing; use JSON for such items, or add %[2]s:string to --types for ""`,
				key.Line, column.Name)
		case strings.ContainsAny(key.Cell[:1], "tfTF"):
			other = records.Boolean
		}
		return shell.Usagef(refusal+"line %d: the partition key %.40s could be a string or a %s; add %s:string or %[4]s:%[3]s to --types",
			key.Line, key.Cell, other, column.Name)
	}
	return nil
}
