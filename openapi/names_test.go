package openapi_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/openapi"
)

// listModelNames returns the sorted names of the models in the group example.com.
func listModelNames(t *testing.T, defs ...*apiextensionsv1.CustomResourceDefinition) []string {
	t.Helper()
	document := assert.Must(openapi.V2(openapi.Options{}, defs...))(t)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(document.Definitions)), func(name string) bool {
		return !strings.HasPrefix(name, "com.example.")
	})
}

func TestV2_ModelNamesAreUniqueAndStable(t *testing.T) {
	// The paths a.B and a-b both produce the name KnobSpecAB.
	type collidingSpec struct {
		A  struct{ B sizeSpec } `json:"a"`
		AB sizeSpec             `json:"a-b"`
	}
	type extendedSpec struct {
		collidingSpec
		Symbol  sizeSpec `json:"$"`
		Letters sizeSpec `json:"aa"`
	}
	originalNames := listModelNames(t, buildClusterScopedCRD[collidingSpec]("Knob"))
	extendedNames := listModelNames(t, buildClusterScopedCRD[extendedSpec]("Knob"), buildClusterScopedCRD[sizeSpec]("Other"))
	assert.Equal(t, len(originalNames), 6)
	assert.Equal(t, len(extendedNames), 11)

	namePattern := regexp.MustCompile(`^com\.example\.v1\.[A-Z][A-Za-z0-9]+$`)
	for _, name := range extendedNames {
		if !namePattern.MatchString(name) {
			t.Errorf("model name %s does not match %s", name, namePattern)
		}
	}
	for _, name := range originalNames {
		if !slices.Contains(extendedNames, name) {
			t.Errorf("adding unrelated fields renamed the model %s", name)
		}
	}
}

func TestV2_KindKeepsNameOnCollisionWithNestedModel(t *testing.T) {
	knob, knobSpec := buildClusterScopedCRD[sizeSpec]("Knob"), buildClusterScopedCRD[sizeSpec]("KnobSpec")
	document := assert.Must(openapi.V2(openapi.Options{}, knob, knobSpec))(t)
	assert.Equal(t, document.Definitions["com.example.v1.KnobSpec"].Required, []string{"spec"})
}
