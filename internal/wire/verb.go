package wire

// Verb is what an operation does to its item, as batches and triggers spell it.
type Verb string

// The verbs.
const (
	Read    Verb = "Read"
	Create  Verb = "Create"
	Upsert  Verb = "Upsert"
	Replace Verb = "Replace"
	Patch   Verb = "Patch"
	Delete  Verb = "Delete"
)
