package crd

import (
	"maps"
	"slices"
)

// mergeMaps returns a new map with the entries of base and overrides, or nil if both
// are empty. For a key that both have, the value comes from overrides.
func mergeMaps(base, overrides map[string]string) map[string]string {
	if len(base)+len(overrides) == 0 {
		return nil
	}
	merged := make(map[string]string, len(base)+len(overrides))
	maps.Copy(merged, base)
	maps.Copy(merged, overrides)
	return merged
}

// cloneFirstNonEmpty returns a copy of the first of lists that is not empty, or nil.
func cloneFirstNonEmpty[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return slices.Clone(list)
		}
	}
	return nil
}
