package manifest

import (
	"math"
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// sampleSchema has at least one keyword for each case of convertKeyword.
const sampleSchema = `
type: object
description: "<a> & \u2028 é"
required: [list, map]
x-kubernetes-preserve-unknown-fields: false
x-kubernetes-validations: [{rule: "true", message: text}]
anyOf: [{required: [list]}]
not: {required: [tuple]}
properties:
  list: {type: array, minItems: 0, nullable: true, x-kubernetes-list-type: set, items: {type: string, enum: [a, b]}}
  tuple: {items: [{type: string}]}
  map: {type: object, default: {a: [1, 1.5]}, additionalProperties: {type: integer}}
  open: {additionalProperties: true, required: [], properties: {}}
  closed: {additionalProperties: false}
  small: {minimum: -3, maximum: 0, multipleOf: 0.5}
  large: {minimum: -9007199254740992, maximum: 1.0e+30}
`

func newSampleCRD(t *testing.T) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return newCRD(assert.ParseYAML[*apiextensionsv1.JSONSchemaProps](t, sampleSchema))
}

func TestNewTree_EqualsJSONRoundTrip(t *testing.T) {
	for _, def := range []*apiextensionsv1.CustomResourceDefinition{
		newSampleCRD(t),
		newCRD(nil),
		newCRD(&apiextensionsv1.JSONSchemaProps{Description: "caf\xe9", Required: []string{"\xff"}}),
		{TypeMeta: NewTypeMeta()},
	} {
		original := def.DeepCopy()
		expected := assert.Must(convertThroughJSON(def))(t).(map[string]any)
		delete(expected, "status")
		assert.Equal(t, assert.Must(NewTree(def))(t), Tree(expected))
		assert.Equal(t, def, original)
	}
}

func TestConvertSchema_UpstreamFieldsAreAllOmitEmpty(t *testing.T) {
	for field := range reflect.TypeFor[apiextensionsv1.JSONSchemaProps]().Fields() {
		if !strings.HasSuffix(field.Tag.Get("json"), ",omitempty") {
			t.Errorf("JSONSchemaProps.%s is not omitempty, but convertSchema omits its zero value", field.Name)
		}
	}
}

func TestNewTree_RejectsValuesOutsideJSON(t *testing.T) {
	for _, property := range []apiextensionsv1.JSONSchemaProps{
		{Minimum: new(math.NaN())},
		{Maximum: new(math.Inf(1))},
		{Default: &apiextensionsv1.JSON{Raw: []byte("{")}},
	} {
		root := &apiextensionsv1.JSONSchemaProps{Properties: map[string]apiextensionsv1.JSONSchemaProps{"a": property}}
		_, err := NewTree(newCRD(root))
		assert.ErrorContains(t, err, "widgets.shop.example.com cannot be encoded as JSON")
	}
}
