// Package suggest finds the name that was probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name closest to typed, ignoring case, or "" when none is close.
// Close is one slip in a short word, and two in one of five letters or more.
func Nearest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	nearest, allowed := "", min(len(typed)/2, 1+len(typed)/5, 2)
	for _, name := range names {
		if len(typed) > len(name)+allowed {
			continue
		}
		if count := slips(typed, strings.ToLower(name)); count <= allowed {
			nearest, allowed = name, count-1
		}
	}
	return nearest
}

// slips is the edit distance, except that two neighbouring letters in the wrong order are one slip.
func slips(typed, name string) int {
	distance := levenshtein.ComputeDistance(typed, name)
	for i := 1; distance == 2 && i < len(typed); i++ {
		if typed[:i-1]+typed[i:i+1]+typed[i-1:i]+typed[i+1:] == name {
			return 1
		}
	}
	return distance
}

// List joins names for an error message, and says how many it leaves out.
func List(names []string) string {
	const most = 30
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
