package jsonvalue

import (
	"slices"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestListDifferences_ReturnsDeepestLocations(t *testing.T) {
	before := mustParse(t, `{"same":{"a":[1]},"removed":null,"items":[1,{"a":1}],"resized":[1],"retyped":{}}`)
	after := mustParse(t, `{"same":{"a":[1]},"added":null,"items":[1,{"a":2}],"resized":[1,2],"retyped":[]}`)
	differences := ListDifferences(before, after)

	var locations []string
	for _, difference := range differences {
		locations = append(locations, difference.Location.String())
	}
	assert.Equal(t, locations, []string{"items[1].a", "removed", "resized", "retyped", "added"})
	assert.Equal(t, ApplyDifferences(before, differences), after)
}

func TestMinimizeSubset_KeepsOnlyNecessaryItems(t *testing.T) {
	items := make([]int, 1000)
	for i := range items {
		items[i] = i
	}
	callCount := 0
	actual := MinimizeSubset(items, func(subset []int) bool {
		callCount++
		return slices.Contains(subset, 7) && slices.Contains(subset, 800)
	})
	assert.Equal(t, actual, []int{7, 800})
	if callCount > 60 {
		t.Errorf("the predicate was called %d times, expected a logarithmic count", callCount)
	}
}
