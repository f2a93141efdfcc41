package crd_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCompare_UnknownFieldSeverities(t *testing.T) {
	const object, stringMap = "type: object, ", "type: object, additionalProperties: {type: string}"
	checkSeverities(t, []severityCase{
		{object + preserveKeyword, object + preserveKeyword + ", additionalProperties: false", crd.Destructive, crd.Safe},
		{object + preserveKeyword, object + preserveKeyword + ", additionalProperties: true", crd.Destructive, crd.Breaking},
		{"type: object", object + "additionalProperties: false", crd.Breaking, crd.Safe},
		{object + "properties: {a: {type: string}}", stringMap, crd.Breaking, crd.Destructive},
		{stringMap, stringMap + ", " + preserveKeyword, crd.Safe, crd.Safe},
		{"type: array, items: {type: string}", "type: array, items: {type: string}, " + preserveKeyword, crd.Safe, crd.Safe},
		{"type: array, items: {type: object}", "type: array, items: {type: object}, " + preserveKeyword, crd.Safe, crd.Destructive},
	})
}

func TestCompare_ConstraintsOnImplicitFieldsAreBreaking(t *testing.T) {
	const resource = "type: object, " + embeddedKeyword
	declareLabels := func(values string) string {
		return resource + ", properties: {metadata: {type: object, properties: {labels: {type: object, " + values + "}}}}"
	}
	checkSeverities(t, []severityCase{
		{resource, resource + ", properties: {kind: {type: string, enum: [Pod]}}", crd.Breaking, crd.Safe},
		{resource, declareLabels("additionalProperties: {type: string}"), noChange, noChange},
		{resource, declareLabels("additionalProperties: {type: string, maxLength: 1}"), crd.Breaking, crd.Safe},
		{declareLabels(""), declareLabels("properties: {a: {type: string, maxLength: 1}}"), crd.Breaking, crd.Breaking},
	})
}

func TestCompare_RemovedFieldIsKeptIfPruningIsDisabled(t *testing.T) {
	from, to := buildVersion[fooSpec]("v1"), buildVersion[valueSpec[int]]("v1")
	from.Spec.PreserveUnknownFields = true
	to.Spec.PreserveUnknownFields = true
	assert.Equal(t, getMaxSeverity(crd.Compare(from, to)), crd.Breaking)
}
