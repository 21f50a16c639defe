package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/cosmosshell/cosmosshell/internal/local/fault"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const (
	maxKeyLevels      = 3
	maxUniqueKeys     = 10
	maxUniqueKeyPaths = 16
	maxDimensions     = 4096
)

// Settings are the parts of a container's definition that the account acts on.
// They are not read with encoding/json, which would act on a "defaultTTL" that no client sees or removes.
type Settings struct {
	Key        wire.KeyDefinition `json:"partitionKey"`
	DefaultTTL *int64             `json:"defaultTtl"`
	Indexing   IndexingPolicy     `json:"indexingPolicy"`
	Unique     struct {
		Keys []UniqueKey `json:"uniqueKeys"`
	} `json:"uniqueKeyPolicy"`
	Vectors struct {
		Embeddings []embedding `json:"vectorEmbeddings"`
	} `json:"vectorEmbeddingPolicy"`
	ChangeFeed struct {
		RetentionMinutes int32 `json:"retentionDuration"`
	} `json:"changeFeedPolicy"`
	Conflicts struct {
		Mode string `json:"mode"`
	} `json:"conflictResolutionPolicy"`
}

// UniqueKey is a set of paths whose values no two items of a logical partition share.
type UniqueKey struct {
	Paths []string `json:"paths"`
}

type embedding struct {
	Path       string `json:"path"`
	DataType   string `json:"dataType"`
	Distance   string `json:"distanceFunction"`
	Dimensions int    `json:"dimensions"`
}

// complete checks a container's definition and adds the service's defaults to it.
func complete(definition *rawjson.Object) (Settings, error) {
	var s Settings
	*definition = withoutNulls(*definition)
	if err := jsonv2.Unmarshal(definition.Bytes(), &s); err != nil {
		if mismatch, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
			return s, fault.BadRequest("%s of the container cannot be a JSON %s; correct the definition",
				mismatch.JSONPointer[1:], rawjson.KindOf([]byte{byte(mismatch.JSONKind)}))
		}
		return s, err
	}
	s.Key.Kind = cmp.Or(s.Key.Kind, wire.KindHash)
	if s.Key.Kind == wire.KindMultiHash {
		s.Key.Version = cmp.Or(s.Key.Version, 2)
	}
	if err := cmp.Or(s.checkKey(), s.checkTTL(), s.checkUniqueKeys(), s.checkVectors(), s.checkConflicts(), s.Indexing.check()); err != nil {
		return s, err
	}
	if err := nosql.ParseContainer(definition.Bytes()).Check(); err != nil {
		return s, fault.BadRequest("%v", err)
	}
	definition.Set("partitionKey", s.Key)
	definition.Set("indexingPolicy", s.Indexing.withDefaults(definition.Get("indexingPolicy")))
	setDefault(definition, "conflictResolutionPolicy", `{"mode":"LastWriterWins","conflictResolutionPath":"/_ts","conflictResolutionProcedure":""}`)
	setDefault(definition, "geospatialConfig", `{"type":"Geography"}`)
	return s, nil
}

func withoutNulls(object rawjson.Object) rawjson.Object {
	return slices.DeleteFunc(object, func(m rawjson.Member) bool { return rawjson.KindOf(m.Value) == rawjson.Null })
}

func setDefault(object *rawjson.Object, name, value string) {
	if object.Get(name) == nil {
		object.Set(name, json.RawMessage(value))
	}
}

// checkPath accepts a path to one property.
func checkPath(role, path string) error {
	names := rawjson.SplitPath(path)
	wild := func(name string) bool { return name == "" || name == "*" || name == "?" }
	if !strings.HasPrefix(path, "/") || strings.HasSuffix(path, "/") || slices.ContainsFunc(names, wild) {
		return fault.BadRequest("the %s path %q is not valid; write it like /address/city", role, path)
	}
	return nil
}

func (s Settings) checkKey() error {
	switch key := s.Key; {
	case len(key.Paths) == 0:
		return fault.BadRequest("the container has no partition key; give it partitionKey.paths")
	case key.Kind != wire.KindHash && key.Kind != wire.KindMultiHash:
		return fault.BadRequest("the partition key kind %q is not valid; use Hash or MultiHash", key.Kind)
	case key.Kind == wire.KindHash && len(key.Paths) > 1:
		return fault.BadRequest("a Hash partition key has one path; use the kind MultiHash for several")
	case len(key.Paths) > maxKeyLevels:
		return fault.BadRequest("a partition key has at most %d paths", maxKeyLevels)
	case key.Version < 0 || key.Version > 2 || key.Kind == wire.KindMultiHash && key.Version != 2:
		return fault.BadRequest("the partition key version %d is not valid for the kind %s; use 2", key.Version, key.Kind)
	}
	for _, path := range s.Key.Paths {
		if err := checkPath("partition key", path); err != nil {
			return err
		}
		if wire.IsSystemProperty(path[1:]) {
			return fault.BadRequest("the system property %s cannot be a partition key; choose one of your own", path)
		}
	}
	return nil
}

// ValidTTL reports whether a time to live is -1, for never, or a number of seconds that the service takes.
func ValidTTL(ttl int64) bool { return ttl == -1 || 0 < ttl && ttl <= math.MaxInt32 }

func (s Settings) checkTTL() error {
	switch {
	case s.DefaultTTL == nil:
		return nil
	case !ValidTTL(*s.DefaultTTL):
		return fault.BadRequest("defaultTtl cannot be %d; use -1, or 1 to %d seconds", *s.DefaultTTL, math.MaxInt32)
	case s.Indexing.Off():
		return fault.BadRequest("a time to live needs indexing; remove defaultTtl, or use the indexing mode consistent")
	}
	return nil
}

func (s Settings) checkUniqueKeys() error {
	if len(s.Unique.Keys) > maxUniqueKeys {
		return fault.BadRequest("a container has at most %d unique keys", maxUniqueKeys)
	}
	for _, key := range s.Unique.Keys {
		if len(key.Paths) == 0 || len(key.Paths) > maxUniqueKeyPaths {
			return fault.BadRequest("a unique key has 1 to %d paths", maxUniqueKeyPaths)
		}
		for _, path := range key.Paths {
			if err := checkPath("unique key", path); err != nil {
				return err
			}
			if slices.Contains(rawjson.SplitPath(path), "[]") {
				return fault.BadRequest("the local account cannot keep the elements of an array unique; remove the unique key %s", path)
			}
		}
	}
	return nil
}

func (s Settings) checkVectors() error {
	for _, e := range s.Vectors.Embeddings {
		switch err := checkPath("vector", e.Path); {
		case err != nil:
			return err
		case !oneOf(e.DataType, "", "float32", "float16", "int8", "uint8"):
			return fault.BadRequest("the vector data type %q is not valid; use float32, float16, int8 or uint8", e.DataType)
		case !oneOf(e.Distance, "", "cosine", "dotproduct", "euclidean"):
			return fault.BadRequest("the distance function %q is not valid; use cosine, dotproduct or euclidean", e.Distance)
		case e.Dimensions < 0 || e.Dimensions > maxDimensions:
			return fault.BadRequest("a vector has 1 to %d dimensions", maxDimensions)
		}
	}
	for _, index := range s.Indexing.Vectors {
		if !slices.ContainsFunc(s.Vectors.Embeddings, func(e embedding) bool { return e.Path == index.Path }) {
			return fault.BadRequest("the vector index on %s has no embedding; add the path to vectorEmbeddingPolicy", index.Path)
		}
	}
	return nil
}

func (s Settings) checkConflicts() error {
	if !oneOf(s.Conflicts.Mode, "", "LastWriterWins", "Custom") {
		return fault.BadRequest("the conflict resolution mode %q is not valid; use LastWriterWins or Custom", s.Conflicts.Mode)
	}
	return nil
}

// checkChange refuses to change what is fixed at creation.
func (s Settings) checkChange(next Settings) error {
	samePaths := func(a, b UniqueKey) bool { return slices.Equal(a.Paths, b.Paths) }
	switch {
	case !slices.Equal(s.Key.Paths, next.Key.Paths) || s.Key.Kind != next.Key.Kind || (s.Key.Version == 2) != (next.Key.Version == 2):
		return fault.BadRequest("the partition key of a container cannot change; copy the items into a new container")
	case !slices.EqualFunc(s.Unique.Keys, next.Unique.Keys, samePaths):
		return fault.New(http.StatusForbidden, "the unique keys of a container cannot change; copy the items into a new container")
	case oneOf(s.Conflicts.Mode, "Custom") != oneOf(next.Conflicts.Mode, "Custom"):
		return fault.BadRequest("the conflict resolution mode of a container cannot change; copy the items into a new container")
	}
	return nil
}

func oneOf(value string, choices ...string) bool {
	return slices.ContainsFunc(choices, func(choice string) bool { return strings.EqualFold(value, choice) })
}
