package jsonvalue

import (
	"reflect"
	"slices"
)

// Difference is one changed value. Before or After is Absent for an added or a removed key.
type Difference struct {
	Location      Location
	Before, After any
}

// ListDifferences returns the deepest locations at which two values differ. Lists of
// different lengths differ as a whole, so the differences can be applied in any order.
func ListDifferences(before, after any) []Difference {
	return appendDifferences(nil, nil, before, after)
}

func appendDifferences(differences []Difference, location Location, before, after any) []Difference {
	if !haveSameShape(before, after) {
		if reflect.DeepEqual(before, after) {
			return differences
		}
		return append(differences, Difference{Location: location, Before: before, After: after})
	}
	for step, child := range IterateChildren(before) {
		differences = appendDifferences(differences, location.Append(step), child, step.getChild(after))
	}
	for step, child := range IterateChildren(after) {
		if step.getChild(before) == Absent {
			differences = append(differences, Difference{Location: location.Append(step), Before: Absent, After: child})
		}
	}
	return differences
}

// haveSameShape reports whether both values are objects, or lists of the same length.
func haveSameShape(left, right any) bool {
	switch left := left.(type) {
	case map[string]any:
		_, isObject := right.(map[string]any)
		return isObject
	case []any:
		items, isList := right.([]any)
		return isList && len(items) == len(left)
	}
	return false
}

// ApplyDifferences returns root with the After value of each difference.
func ApplyDifferences(root any, differences []Difference) any {
	for _, difference := range differences {
		root = difference.Location.Replace(root, difference.After)
	}
	return root
}

// MinimizeSubset returns a subset of items that satisfies predicate, as items must. It
// removes ever smaller chunks, so one necessary item among n is found in O(log n) calls.
func MinimizeSubset[T any](items []T, predicate func([]T) bool) []T {
	for chunkSize := len(items); chunkSize > 0; chunkSize /= 2 {
		for start := 0; start < len(items); {
			end := min(start+chunkSize, len(items))
			if remaining := slices.Concat(items[:start], items[end:]); predicate(remaining) {
				items = remaining
			} else {
				start = end
			}
		}
	}
	return items
}
