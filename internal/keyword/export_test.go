package keyword

import (
	"maps"
	"slices"
)

var (
	ListTagKeywords = listTagKeywords
	TagKeys         = tagKeys
)

// ListKeywords returns the name of every keyword in the table.
func ListKeywords() []string {
	return slices.Sorted(maps.Keys(definitionsByName))
}
