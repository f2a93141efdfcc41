package crd_test

import (
	"fmt"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCompare_DistinguishesHarmlessZeroDefault(t *testing.T) {
	const rules = "x-kubernetes-validations: "
	for _, c := range []struct {
		parent, field, value string
		expected             crd.ChangeKind
	}{
		{"", "type: string", `""`, crd.ZeroDefaultAdded},
		{"", "type: integer", "0", crd.ZeroDefaultAdded},
		{rules + "[{rule: 'has(self.b)'}]", "type: boolean", "false", crd.ZeroDefaultAdded},
		{"", "type: string", "text", crd.DefaultAdded},
		{"", "type: string, minLength: 1", `""`, crd.DefaultAdded},
		{rules + "[{rule: '!has(self.a)'}]", "type: string", `""`, crd.DefaultAdded},
		{"maxProperties: 1", "type: string", `""`, crd.DefaultAdded},
		{"not: {required: [a]}", "type: string", `""`, crd.DefaultAdded},
	} {
		formatSpec := func(field string) string { return fmt.Sprintf("properties: {a: {%s}}, %s", field, c.parent) }
		changes := compareSpecs(t, formatSpec(c.field), formatSpec(c.field+", default: "+c.value))
		assert.Equal(t, listChangeKinds(changes), []crd.ChangeKind{c.expected})
		assert.Equal(t, changes[0].MayInvalidateObjects(), c.expected == crd.DefaultAdded)
	}
}

func TestCompare_NullableSeverities(t *testing.T) {
	checkSeverities(t, []severityCase{
		{"enum: [a]", "enum: [a], nullable: true", crd.Breaking, crd.Breaking},
		{"additionalProperties: {type: string}", "additionalProperties: {type: string, nullable: true}", crd.Safe, crd.Destructive},
		{"items: {type: string}", "items: {type: string, nullable: true}", crd.Safe, crd.Breaking},
	})
	for parent, expected := range map[string]crd.Severity{
		"x-kubernetes-validations: [{rule: self == oldSelf}]": crd.Breaking,
		"x-kubernetes-validations: [{rule: has(self.a)}]":     crd.Safe,
		"oneOf: [{required: [a]}, {required: [b]}]":           crd.Breaking,
		"minProperties: 1": crd.Safe,
	} {
		checkSeverities(t, []severityCase{
			{parent + ", properties: {a: {}}", parent + ", properties: {a: {nullable: true}}", expected, crd.Breaking},
		})
	}
}
