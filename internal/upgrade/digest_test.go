package upgrade

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var digestedKeywords = map[string]string{
	"type": "string", "format": "date", "nullable": "true", "default": "0", "enum": "[a, null]", "pattern": "a",
	"minimum": "0", "maximum": "0.5", "exclusiveMinimum": "true", "exclusiveMaximum": "true", "multipleOf": "2",
	"minLength": "0", "maxLength": "0", "minItems": "0", "maxItems": "0", "minProperties": "0", "maxProperties": "0",
	"required": "[a]", "properties": "{a: {}}", "items": "{}", "additionalProperties": "false",
	"allOf": "[{}]", "anyOf": "[{}]", "oneOf": "[{}]", "not": "{}",
	"x-kubernetes-preserve-unknown-fields": "true", "x-kubernetes-embedded-resource": "true", "x-kubernetes-int-or-string": "true",
	"x-kubernetes-list-type": "set", "x-kubernetes-list-map-keys": "[a]", "x-kubernetes-map-type": "atomic",
	"x-kubernetes-validations": "[{rule: 'self < 1'}]",
}

func mustComputeDigest(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) string {
	t.Helper()
	return assert.Must(computeSpecDigest(def))(t)
}

func TestComputeSpecDigest_DependsOnEveryStoredKeyword(t *testing.T) {
	documentation := []string{"description", "title", "example", "externalDocs"}
	rejectedByServer := []string{
		"id", "$schema", "$ref", "uniqueItems", "patternProperties", "dependencies", "additionalItems", "definitions",
	}
	digests := map[string]string{mustComputeDigest(t, newCRD(t, "a: {}")): "no keyword"}
	for field := range reflect.TypeFor[apiextensionsv1.JSONSchemaProps]().Fields() {
		keyword, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if slices.Contains(documentation, keyword) || slices.Contains(rejectedByServer, keyword) {
			continue
		}
		value, isDigested := digestedKeywords[keyword]
		if !isDigested {
			t.Fatalf("%s is a new keyword; list it as ignored here, because format 1 of the digest cannot change", keyword)
		}
		digest := mustComputeDigest(t, newCRD(t, "a: {"+keyword+": "+value+"}"))
		if other, isDuplicate := digests[digest]; isDuplicate {
			t.Errorf("%s has the same digest as %s", keyword, other)
		}
		digests[digest] = keyword
	}
}

// Clusters store this digest, so it must never change.
func TestComputeSpecDigest_Format1(t *testing.T) {
	var members []string
	for keyword, value := range digestedKeywords {
		members = append(members, keyword+": "+value)
	}
	def := newCRD(t, `"é<\"": {`+strings.Join(members, ", ")+"}, b: {additionalProperties: {default: {z: 1.0e+30, a: [1.5, '<']}}}")
	def.Spec.Names.ShortNames, def.Spec.Names.Categories = []string{"w"}, []string{"all"}
	def.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{
		Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
		Scale:  &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.n", StatusReplicasPath: ".status.n"},
	}
	assert.Equal(t, mustComputeDigest(t, def), "9d7ad8dfd933a7b0672d378116d3648c")
}

func TestComputeSpecDigest_IgnoresWhatServersAndChartsChange(t *testing.T) {
	buildCRD := func(rawDefault string) *apiextensionsv1.CustomResourceDefinition {
		def := newCRD(t, `a: {x-kubernetes-validations: [{rule: 'true'}]}`)
		def.Spec.Versions[0].Schema.OpenAPIV3Schema.Default = &apiextensionsv1.JSON{Raw: []byte(rawDefault)}
		return def
	}
	original := buildCRD(`{"a":1,"b":"<"}`)
	changed := buildCRD(`{ "b": "\u003c", "a": 1.0 }`)
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(changed)
	changed.Spec.Conversion = assert.ParseYAML[*apiextensionsv1.CustomResourceConversion](t,
		`{strategy: Webhook, webhook: {clientConfig: {caBundle: Cg==, service: {name: a, namespace: b}}}}`)
	version := &changed.Spec.Versions[0]
	version.SelectableFields = []apiextensionsv1.SelectableField{{JSONPath: ".spec.a"}}
	version.Schema.OpenAPIV3Schema.Description = "Text."
	version.Schema.OpenAPIV3Schema.Properties["spec"].Properties["a"].XValidations[0].OptionalOldSelf = new(true)
	assert.Equal(t, mustComputeDigest(t, changed), mustComputeDigest(t, original))

	_, err := computeSpecDigest(buildCRD(`{`))
	assert.ErrorContains(t, err, "cannot encode the spec as JSON")
}
