package openapi_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/openapi"
)

func TestDocuments_RejectInvalidCRDs(t *testing.T) {
	knob := buildClusterScopedCRD[sizeSpec]("Knob")
	unserved := knob.DeepCopy()
	unserved.Spec.Versions[0].Served = false
	nonStructural := knob.DeepCopy()
	nonStructural.Spec.Versions[0].Schema.OpenAPIV3Schema.Type = ""
	malformedPlural := knob.DeepCopy()
	malformedPlural.Spec.Names.Plural = "a/{b"
	emptyGroup := knob.DeepCopy()
	emptyGroup.Spec.Group = ""

	for expected, defs := range map[string][]*apiextensionsv1.CustomResourceDefinition{
		"no CRD with a served version":       {unserved},
		"is not structural":                  {nonStructural},
		"spec.names.plural must not contain": {malformedPlural},
		"spec.group must not be empty":       {emptyGroup},
		"defs[0] is nil":                     {nil},
		"crd.Merge":                          {knob, knob},
		"both define the model":              {knob, buildClusterScopedCRD[sizeSpec]("KnobList")},
	} {
		_, err := openapi.V2(openapi.Options{}, defs...)
		assert.ErrorContains(t, err, expected)
		_, err = openapi.V3(openapi.Options{}, defs...)
		assert.ErrorContains(t, err, expected)
	}
}
