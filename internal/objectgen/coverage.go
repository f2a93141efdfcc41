package objectgen

import (
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

// maxAttempts limits how often a fixed value is preferred: a rule of an ancestor may always reject it.
const maxAttempts = 4

// coverage records which fixed values of a node have been in an accepted object.
type coverage struct {
	// attemptCounts has an entry for each fixed value. That of a covered value is maxAttempts.
	attemptCounts []int
	wasPresent    bool
	// memberSearchCount counts the calls of searchWithMember for the node.
	memberSearchCount int
	// hasUncoveredDescendants is set by refreshCoverage.
	hasUncoveredDescendants bool
}

// recordCoverage marks value, which is part of an accepted object, and its descendants as covered.
func (n *node) recordCoverage(value any) {
	index := slices.IndexFunc(n.fixedValues, func(fixed any) bool { return reflect.DeepEqual(fixed, value) })
	if index >= 0 {
		n.attemptCounts[index] = maxAttempts
	}
	n.wasPresent = n.wasPresent || value != jsonvalue.Absent
	if _, isObject := value.(map[string]any); isObject {
		for _, property := range n.properties {
			property.recordCoverage(jsonvalue.Location{{Key: property.name}}.Get(value))
		}
	}
	if n.element != nil {
		for _, child := range jsonvalue.IterateChildren(value) {
			n.element.recordCoverage(child)
		}
	}
}

// refreshCoverage reports whether the subtree of n has an uncovered value.
func (n *node) refreshCoverage() bool {
	n.hasUncoveredDescendants = false
	for _, child := range n.listChildren() {
		if child.refreshCoverage() && !n.isUnsatisfiable() {
			n.hasUncoveredDescendants = true
		}
	}
	return n.hasUncoveredDescendants || len(n.listUncoveredIndexes()) > 0
}

// listUncoveredIndexes returns indexes of fixedValues.
func (n *node) listUncoveredIndexes() []int {
	var indexes []int
	for i, count := range n.attemptCounts {
		if count < maxAttempts && !n.isPinned {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (n *node) appendUncoveredPaths(paths []string) []string {
	for _, child := range n.listChildren() {
		switch {
		case child.wasPresent:
			paths = child.appendUncoveredPaths(paths)
		case !RejectsAllValues(child.schema):
			paths = append(paths, child.path)
		}
	}
	return paths
}
