package manifest

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestConvertToStructural_ReturnsBothForms(t *testing.T) {
	converted := assert.Must(ConvertToStructural(&apiextensionsv1.JSONSchemaProps{Type: "string", Pattern: "^a"}))(t)
	assert.Equal(t, converted.Internal.Pattern, "^a")
	assert.Equal(t, converted.ValueValidation.Pattern, "^a")
}

func TestConvertVersionToStructural_RejectsInvalidSchemas(t *testing.T) {
	for name, testCase := range map[string]struct {
		root     *apiextensionsv1.JSONSchemaProps
		expected string
	}{
		"no type":   {&apiextensionsv1.JSONSchemaProps{}, "version v1 is not structural"},
		"reference": {&apiextensionsv1.JSONSchemaProps{Type: "object", Ref: new("#/a")}, "version v1 is not structural"},
		"cycle":     {newCyclicSchema(), "nests more than"},
	} {
		t.Run(name, func(t *testing.T) {
			def := newCRD(testCase.root)
			_, err := ConvertVersionToStructural(def, &def.Spec.Versions[1])
			assert.ErrorContains(t, err, testCase.expected)
		})
	}
}
