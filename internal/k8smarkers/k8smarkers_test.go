package k8smarkers

import (
	"slices"
	"testing"

	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const coreImportPath = "k8s.io/api/core/v1"

func TestFindTypeMarkers_FindsEveryRow(t *testing.T) {
	for _, expected := range table {
		rows := FindTypeMarkers(expected.importPath, expected.typeName)
		isOtherType := func(actual row) bool { return compareTypes(actual, expected) != 0 }
		if !slices.Contains(rows, expected) || slices.ContainsFunc(rows, isOtherType) {
			t.Errorf("looking up %v returned %v", expected, rows)
		}
	}
}

func TestGetKeywords_ReturnsUpstreamMarkers(t *testing.T) {
	uses := FindTypeMarkers(coreImportPath, "PodSpec").GetKeywords("Containers", false)
	assert.Equal(t, keyword.FindUse(uses, "listMapKey").Values, []keyword.Value{{Text: "name"}})
}

func TestGetKeywords_ReturnsNilForUnknownNames(t *testing.T) {
	assert.Equal(t, FindTypeMarkers(coreImportPath, "Missing").GetKeywords("", false), nil)
	assert.Equal(t, FindTypeMarkers(coreImportPath, "PodSpec").GetKeywords("Missing", false), nil)
}

func TestGetKeywords_AppliesImmutableOnlyLikeControllerGen(t *testing.T) {
	countByMode := map[bool]int{}
	for _, r := range table {
		for _, controllerGenCompat := range []bool{false, true} {
			uses := FindTypeMarkers(r.importPath, r.typeName).GetKeywords(r.fieldName, controllerGenCompat)
			if keyword.FindUse(uses, keyword.Immutable) != nil {
				countByMode[controllerGenCompat]++
			}
		}
	}
	if countByMode[false] != 0 || countByMode[true] == 0 {
		t.Errorf("expected immutable fields only in controller-gen mode, got counts %v", countByMode)
	}
}

func TestCoversPackage_ExcludesOtherKubernetesModules(t *testing.T) {
	assert.Equal(t, CoversPackage(coreImportPath), true)
	assert.Equal(t, CoversPackage("k8s.io/apimachinery/pkg/runtime"), true)
	assert.Equal(t, CoversPackage("k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"), false)
}
