package objectgen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func formatRules(rules ...string) string {
	var entries []string
	for _, rule := range rules {
		entries = append(entries, fmt.Sprintf("{rule: %q}", rule))
	}
	return "x-kubernetes-validations: [" + strings.Join(entries, ", ") + "]"
}

func TestGenerateObject_SatisfiesConstraints(t *testing.T) {
	const text, number = `{type: string, maxLength: 64}`, `{type: integer}`
	var members, memberCounts []string
	for i := range 12 {
		members = append(members, fmt.Sprintf("m%d: {type: boolean}", i))
		memberCounts = append(memberCounts, fmt.Sprintf("(has(self.m%d) ? 1 : 0)", i))
	}
	for name, schema := range map[string]string{
		"long pattern": `{type: string, pattern: "^sha256:[a-f0-9]+$", minLength: 71, maxLength: 71}`,
		"multiple":     `{type: integer, minimum: 1000, maximum: 1020, multipleOf: 17}`,
		"narrow range": `{type: number, minimum: 0.001, maximum: 0.002, exclusiveMinimum: true, exclusiveMaximum: true}`,
		"format":       `{type: string, format: email}`,
		"prefix":       `{type: string, maxLength: 64, ` + formatRules("self.startsWith('s3://') && self.endsWith('/') && size(self) > 6") + `}`,
		"matches":      `{type: string, maxLength: 64, ` + formatRules(`self.matches('^v\\d+-[xy]{3}$')`) + `}`,
		"bytes":        `{type: string, format: byte, maxLength: 64, ` + formatRules("size(self) == 16") + `}`,
		"example":      `{type: string, maxLength: 64, example: "cba", ` + formatRules("self.lowerAscii().replace('a', 'c') == 'cb' + 'c'") + `}`,
		"large set":    `{type: array, minItems: 40, x-kubernetes-list-type: set, items: {type: integer}}`,
		"large map":    `{type: object, minProperties: 20, additionalProperties: ` + number + `}`,
		"embedded":     `{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}`,
		"oneOf":        `{type: object, properties: {a: ` + text + `, b: ` + number + `}, oneOf: [{required: [a]}, {required: [b]}]}`,
		"wide union": `{type: object, properties: {` + strings.Join(members, ", ") + `}, ` +
			formatRules(strings.Join(memberCounts, " + ")+" == 1") + `}`,
		"key in map": `{type: object, maxProperties: 8, additionalProperties: ` + text + `, ` +
			formatRules("'app' in self && self['app'] == 'web'") + `}`,
		"item in list": `{type: array, maxItems: 8, items: ` + text + `, ` +
			formatRules("size(self) >= 4", "self.exists(item, item == 'default')") + `}`,
		"ordered fields": `{type: object, required: [a, b, c], properties: {a: ` + number + `, b: ` + number + `, c: ` + number + `}, ` +
			formatRules("self.a < self.b", "self.b < self.c", "self.a > 1000") + `}`,
		"discriminator": `{type: object, required: [type], properties: {
			type: ` + text + `, disk: {type: object, properties: {size: ` + number + `}}, url: ` + text + `}, ` +
			formatRules("has(self.disk) == (self.type == 'Disk')", "has(self.url) == (self.type == 'URL')", "has(self.disk) || has(self.url)") + `}`,
		"nested fields": `{type: object, properties: {a: {type: object, properties: {name: ` + text + `}}, name: ` + text + `}, ` +
			formatRules("self.a.name == 'primary'", "self.name == 'x'") + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			def := newCRDWithSpec(t, schema)
			for seed := range uint64(3) {
				generateObjects(t, def, seed, 60)
			}
		})
	}
}

func TestGenerateObject_NamesUnsatisfiableField(t *testing.T) {
	def := newCRDWithSpec(t, `{type: object, required: [range], properties: {range: {type: object, required: [a],
		properties: {a: {type: integer}}, `+formatRules("self.a < self.a")+`}}}`)
	_, err := assert.Must(New(def, "", 0))(t).GenerateObject()
	assert.ErrorContains(t, err, "spec.range: cannot find a value that the schema accepts", "self.a < self.a")
}

func TestListUncoveredPaths_HasUnsatisfiableOptionalField(t *testing.T) {
	def := newCRDWithSpec(t, `{type: object, properties: {a: {type: integer}, b: {type: integer}}, `+formatRules("!has(self.a)")+`}`)
	generator := assert.Must(New(def, "", 0))(t)
	for range 10 {
		assert.Must(generator.GenerateObject())(t)
	}
	assert.Equal(t, generator.ListUncoveredPaths(), []string{"spec.a"})
}
