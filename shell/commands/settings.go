package commands

import (
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/suggest"
	"github.com/cosmosshell/cosmosshell/shell"
)

// settingsKind is a kind of JSON object that configures a container. The service may know more names than these.
type settingsKind struct {
	noun  string
	names []string
}

var (
	definitionSettings = settingsKind{"a container's definition", []string{
		"id", "partitionKey", "indexingPolicy", "uniqueKeyPolicy", "conflictResolutionPolicy", "defaultTtl", "analyticalStorageTtl",
		"geospatialConfig", "computedProperties", "vectorEmbeddingPolicy", "fullTextPolicy", "changeFeedPolicy", "clientEncryptionPolicy",
	}}
	indexSettings = settingsKind{"an indexing policy", indexSettingNames()}
)

func indexSettingNames() []string {
	names := []string{"indexingMode", "automatic"}
	for _, list := range indexLists {
		names = append(names, list.member)
	}
	return names
}

// check refuses a name that nearly spells a setting or belongs to the other kind, and an object without any setting.
// The service ignores what it does not know, so the settings that were meant would silently go back to their defaults.
func (k settingsKind) check(object []byte) error {
	members, recognised := settingsIn(object), false
	for _, member := range members {
		switch name, near := member.Name, suggest.Nearest(member.Name, k.names); {
		case near == name:
			recognised = true
		case near != "":
			return shell.Usagef("%q is not a setting, and would be ignored; did you mean %q?", name, near)
		case slices.Contains(definitionSettings.names, name):
			return shell.Usagef("%q belongs in a container's definition, not in an indexing policy; use 'definition set', or give only its indexingPolicy", name)
		case slices.Contains(indexSettings.names, name):
			return shell.Usagef("%q belongs in an indexing policy, not in a container's definition; use 'index set', or put it in indexingPolicy", name)
		}
	}
	if len(members) > 0 && !recognised {
		return shell.Usagef("%q is no setting of %s, and would be ignored; give some of %s", members[0].Name, k.noun, suggest.List(k.names))
	}
	if policy := members.Get("indexingPolicy"); policy != nil {
		return indexSettings.check(policy)
	}
	return nil
}
