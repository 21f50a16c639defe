// Package charge estimates request units from Azure's published figures.
package charge

import "math"

// Flat is the charge of a request about a database, container, offer or script,
// of a read that finds nothing, and of a write that is refused.
const Flat = 1

// Script is the charge for starting a stored procedure or a trigger.
const Script = 2

// Read is 1 at 1 KB and 10 at 100 KB.
func Read(size int) float64 { return 1 + 9*beyondFirstKB(size) }

// Write is the charge of a create or a delete: 5 at 1 KB and 50 at 100 KB, and more for each indexed value.
func Write(size, indexedValues int) float64 { return 5*Read(size) + 0.2*float64(indexedValues) }

// Replace is twice a [Write], and is also the charge of a patch.
func Replace(size, indexedValues int) float64 { return 2 * Write(size, indexedValues) }

// Page is the charge of one page of a query or feed: 10 for 100 items of 1 KB from one partition.
func Page(partitions, items, size int) float64 {
	// Many sums end on half a hundredth. The outer conversion keeps arm64 from rounding those the other way.
	return 2.5*float64(partitions) + float64(0.025*float64(items)) + 0.05*float64(size)/1024
}

// Round keeps the two decimals that the service reports.
func Round(units float64) float64 { return math.Round(units*100) / 100 }

// beyondFirstKB is 0 up to 1 KB and 1 at 100 KB.
func beyondFirstKB(size int) float64 { return float64(max(size-1024, 0)) / (99 * 1024) }
