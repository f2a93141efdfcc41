package k8smarkers

import (
	"slices"
	"testing"

	"github.com/crdreflect/crdreflect/internal/keyword"
)

// RemoveAlternateRows simulates a table that is older than the linked k8s.io/api, until the test ends.
func RemoveAlternateRows(t *testing.T) {
	t.Helper()
	original := table
	t.Cleanup(func() { table = original })
	table = nil
	for i := 0; i < len(original); i += 2 {
		table = append(table, original[i])
	}
}

// RemoveValidationTags reduces the default keywords to those that controller-gen applies too, and
// the defaults, until the test ends. It returns the types that lose a keyword, as importPath.Name.
func RemoveValidationTags(t *testing.T) map[string]bool {
	t.Helper()
	original := table
	t.Cleanup(func() { table = original })
	table = slices.Clone(original)
	changedTypes := map[string]bool{}
	for i, r := range original {
		kept := slices.DeleteFunc(slices.Clone(r.keywords.defaultUses), func(use keyword.Use) bool {
			return use.Name != keyword.Default && keyword.FindUse(r.keywords.controllerGenUses, use.Name) == nil
		})
		table[i].keywords = &keywordLists{defaultUses: kept}
		if len(kept) < len(r.keywords.defaultUses) {
			changedTypes[r.importPath+"."+r.typeName] = true
		}
	}
	return changedTypes
}
