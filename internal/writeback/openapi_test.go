package writeback

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestConvertSchema_KeepsEveryValueValidation(t *testing.T) {
	const text = `{
		type: object, format: a, nullable: true, minimum: 1, maximum: 2, exclusiveMinimum: true, exclusiveMaximum: true,
		multipleOf: 3, minLength: 4, maxLength: 5, pattern: b, minItems: 6, maxItems: 7, uniqueItems: true,
		minProperties: 8, maxProperties: 9, required: [c], enum: [1.5, {d: null}], items: {pattern: e}, properties: {f: {pattern: g}},
		not: {pattern: h}, allOf: [{pattern: i}], anyOf: [{pattern: j}], oneOf: [{not: {pattern: k}}]}`
	converted := convertSchema(assert.ParseYAML[*apiextensionsv1.JSONSchemaProps](t, text))
	assert.MatchesYAML(t, converted, text)
}
