package crd_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
)

func TestCompare_KeywordSeverities(t *testing.T) {
	checkSeverities(t, []severityCase{
		{"description: a", "description: b, title: c", crd.Safe, crd.Safe},
		{"multipleOf: 2", "multipleOf: 4", crd.Breaking, crd.Safe},
		{"pattern: a", "pattern: b", crd.Breaking, crd.Breaking},
		{"format: int32", "format: int64", crd.Safe, crd.Breaking},
		{"enum: [a]", "enum: [b, a]", crd.Safe, crd.Breaking},
		{"enum: [a, b]", "enum: [b, a]", noChange, noChange},
		{"", "nullable: true", crd.Safe, crd.Breaking},
		{"default: a", "default: a, nullable: true", crd.Breaking, crd.Breaking},
		{"default: a", "", crd.Breaking, crd.Breaking},
		{"", "x-kubernetes-list-type: atomic", noChange, noChange},
		{"", "x-kubernetes-list-type: set", crd.Breaking, crd.Breaking},
		{"", "x-kubernetes-validations: [{rule: a}]", crd.Breaking, crd.Safe},
		{"x-kubernetes-validations: [{rule: a}]", "x-kubernetes-validations: [{rule: b}]", crd.Breaking, crd.Breaking},
		{"x-kubernetes-validations: [{rule: a}]", "x-kubernetes-validations: [{rule: a, message: m}]", crd.Safe, crd.Safe},
		{"allOf: [{pattern: a}]", "allOf: [{pattern: a}, {pattern: b}]", crd.Breaking, crd.Safe},
		{"", "not: {}", crd.Breaking, crd.Safe},
		{"not: {pattern: a}", "not: {anyOf: [{pattern: a}, {pattern: b}]}", crd.Breaking, crd.Safe},
		{"multipleOf: 0.5", "multipleOf: 1", crd.Breaking, crd.Breaking},
		{"", "uniqueItems: true", crd.Breaking, crd.Breaking},
		{"anyOf: [{pattern: a}]", "anyOf: [{pattern: a}, {pattern: b}]", crd.Safe, crd.Breaking},
		{"oneOf: [{pattern: a}]", "oneOf: [{pattern: a}, {pattern: b}]", crd.Breaking, crd.Breaking},
	})
}

func TestCompare_KeywordKinds(t *testing.T) {
	const rules = "x-kubernetes-validations: "
	checkChangeKinds(t, []changeKindCase{
		{"", "multipleOf: 2", crd.MultipleOfChanged, crd.MultipleOfChanged},
		{"", "pattern: a", crd.PatternChanged, crd.PatternChanged},
		{"", "format: date", crd.FormatChanged, crd.FormatChanged},
		{"", "enum: [a]", crd.EnumNarrowed, crd.EnumWidened},
		{"enum: [a]", "enum: [a, b]", crd.EnumWidened, crd.EnumNarrowed},
		{"", rules + "[{rule: a}]", crd.RuleAdded, crd.RuleRemoved},
		{rules + "[{rule: a}]", rules + "[{rule: b}]", crd.RuleChanged, crd.RuleChanged},
		{rules + "[{rule: a}]", rules + "[{rule: a, message: m}]", crd.RuleMessageChanged, crd.RuleMessageChanged},
		{"", "not: {}", crd.CompositionChanged, crd.CompositionChanged},
		{"", "nullable: true", crd.NullableChanged, crd.NullableChanged},
		{"", "default: a", crd.DefaultAdded, crd.DefaultRemoved},
		{"default: a", "default: b", crd.DefaultChanged, crd.DefaultChanged},
		{"", "x-kubernetes-list-type: set", crd.ListTypeChanged, crd.ListTypeChanged},
		{"", "x-kubernetes-list-map-keys: [a]", crd.ListMapKeysChanged, crd.ListMapKeysChanged},
		{"", "x-kubernetes-map-type: atomic", crd.MapTypeChanged, crd.MapTypeChanged},
		{"", "description: a", crd.DocumentationChanged, crd.DocumentationChanged},
		{"", "example: a", crd.DocumentationChanged, crd.DocumentationChanged},
		{"", "uniqueItems: true", crd.UnsupportedKeywordChanged, crd.UnsupportedKeywordChanged},
	})
}
