package openapi_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/openapi"
)

func TestJSONSchema_ConvertsKeywords(t *testing.T) {
	for name, testCase := range map[string]struct{ source, expected string }{
		"exclusive bound": {
			`{type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}`,
			`{type: number, exclusiveMinimum: 0, maximum: 1}`,
		},
		"portable format":   {`{type: string, format: date}`, `{type: string, format: date}`},
		"Kubernetes format": {`{type: string, format: duration}`, `{type: string}`},
		"nullable":          {`{type: string, nullable: true}`, `{type: [string, "null"]}`},
		"nullable enum":     {`{type: string, nullable: true, enum: [a]}`, `{type: string, enum: [a]}`},
		"nullable with not": {
			`{type: string, nullable: true, not: {pattern: a}}`,
			`{anyOf: [{type: string, not: {pattern: a}}, {type: "null"}]}`,
		},
		"int-or-string": {
			`{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}`,
			`{type: [integer, string]}`,
		},
		"set": {
			`{type: array, x-kubernetes-list-type: set, items: {type: string}}`,
			`{type: array, uniqueItems: true, items: {type: string}}`,
		},
		"map": {
			`{type: object, additionalProperties: {type: object}}`,
			`{type: object, additionalProperties: {type: object, additionalProperties: false}}`,
		},
		"free-form object": {`{type: object, x-kubernetes-preserve-unknown-fields: true}`, `{type: object}`},
		"free-form items": {
			`{type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}`,
			`{type: array, items: {type: object}}`,
		},
		"required with default": {
			`{type: object, required: [a], properties: {a: {type: integer, default: 1}}}`,
			`{type: object, additionalProperties: false, properties: {a: {type: integer, default: 1}}}`,
		},
		"creationTimestamp": {
			`{type: object, properties: {creationTimestamp: {type: string}}}`,
			`{type: object, additionalProperties: false, properties: {creationTimestamp: {type: [string, "null"]}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			def := buildClusterScopedCRD[sizeSpec]("Knob")
			source := assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t, testCase.source)
			def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"] = source
			original := def.DeepCopy()
			actual := assert.Must(openapi.JSONSchema(def, ""))(t)
			assert.MatchesYAML(t, actual.Properties.Value("spec"), testCase.expected)
			assert.Equal(t, def, original)
		})
	}
}

func TestJSONSchema_ConstrainsKindOfNullableRootWithAnyOf(t *testing.T) {
	def := buildClusterScopedCRD[sizeSpec]("Knob")
	root := def.Spec.Versions[0].Schema.OpenAPIV3Schema
	root.Nullable = true
	root.AnyOf = []apiextensionsv1.JSONSchemaProps{{Required: []string{"spec"}}}
	actual := assert.Must(openapi.JSONSchema(def, ""))(t)
	assert.Equal(t, actual.Properties.Value("kind").Const, "Knob")
}

func TestJSONSchema_RejectsNilCRD(t *testing.T) {
	_, err := openapi.JSONSchema(nil, "")
	assert.ErrorContains(t, err, "is nil")
}
