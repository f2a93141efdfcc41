package openapi_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testkind"
	"github.com/crdreflect/crdreflect/openapi"
)

func TestDocuments_AdaptModelsForClientGenerators(t *testing.T) {
	v2, v3 := buildDocuments(t, openapi.Options{}, testkind.NewGadgetCRD("v1"))

	assert.MatchesYAML(t, v2.models[gadgetModel+"Spec"].Properties["limit"], `$ref: '#/definitions/com.example.v1.GadgetSpecLimit'`)
	assert.MatchesYAML(t, v2.models[gadgetModel+"SpecLimit"], `
type: object
description: An optional limit.
x-nullable: true
required: [max]
properties:
  max: {type: integer, format: int32, minimum: -2147483648, maximum: 2147483647}
  surge: {format: int-or-string, x-kubernetes-int-or-string: true, x-nullable: true, minimum: -2147483648, maximum: 2147483647}`)

	v3Limit := v3.models[gadgetModel+"SpecLimit"]
	assert.Equal(t, v3Limit.Nullable, true)
	assert.MatchesYAML(t, v3Limit.Properties["surge"].AnyOf, `[{type: integer}, {type: string}]`)

	for _, document := range []parsedDocument{v2, v3} {
		assert.MatchesYAML(t, document.models[gadgetModel+"Spec"].Properties["mode"],
			`{type: string, enum: [merge, Merge, "a:b"], x-enum-varnames: [MERGE, MERGE_2, A_B]}`)
		assert.Equal(t, document.models[gadgetModel+"SpecZonesValue"].Required, []string{"max"})
		assert.Equal(t, document.models[gadgetModel+"SpecTemplateSpecContainersItem"].Required, []string{"name"})
	}
}

func TestV2_AsServedDropsTypeOfNullableField(t *testing.T) {
	document := assert.Must(openapi.V2(openapi.Options{AsServed: true}, testkind.NewGadgetCRD("v1")))(t)
	actual := document.Definitions[gadgetModel].Properties["spec"].Properties["limit"]
	assert.MatchesYAML(t, actual, `{description: An optional limit., required: [max]}`)
}
