package crd_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// Fragments of schemas in YAML flow style.
const (
	preserveKeyword  = "x-kubernetes-preserve-unknown-fields: true"
	embeddedKeyword  = "x-kubernetes-embedded-resource: true"
	stringSchemaYAML = "{type: string}"
)

// compareSpecs compares two CRDs whose spec schemas have the given keywords.
func compareSpecs(t *testing.T, from, to string) []crd.Change {
	t.Helper()
	build := func(keywords string) *apiextensionsv1.CustomResourceDefinition {
		def := buildCRD[fooSpec](t, crd.Options{})
		spec := assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t, "{"+keywords+"}")
		def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"] = spec
		return def
	}
	return crd.Compare(build(from), build(to))
}

// severityCase has two schemas, and the highest severity expected from left to right and back.
type severityCase struct {
	left, right       string
	forward, backward crd.Severity
}

func checkSeverities(t *testing.T, cases []severityCase) {
	t.Helper()
	for _, c := range cases {
		forward, backward := compareSpecs(t, c.left, c.right), compareSpecs(t, c.right, c.left)
		if getMaxSeverity(forward) != c.forward || getMaxSeverity(backward) != c.backward {
			t.Errorf("{%s} to {%s}: expected %s and %s in reverse, actual %v and %v", c.left, c.right, c.forward, c.backward, forward, backward)
		}
	}
}

// changeKindCase has two schemas, and the kind of the only change expected from left to right and back.
type changeKindCase struct {
	left, right       string
	forward, backward crd.ChangeKind
}

func checkChangeKinds(t *testing.T, cases []changeKindCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.forward.String(), func(t *testing.T) {
			assert.Equal(t, listChangeKinds(compareSpecs(t, c.left, c.right)), []crd.ChangeKind{c.forward})
			assert.Equal(t, listChangeKinds(compareSpecs(t, c.right, c.left)), []crd.ChangeKind{c.backward})
		})
	}
}

func TestCompare_StructureSeverities(t *testing.T) {
	const preserve, embedded, stringSchema = preserveKeyword, embeddedKeyword, stringSchemaYAML
	checkSeverities(t, []severityCase{
		{"properties: {}", "properties: {a: " + stringSchema + "}", crd.Safe, crd.Destructive},
		{"properties: {}", "properties: {a: {type: string, default: x}}", crd.Breaking, crd.Destructive},
		{"properties: {a: " + stringSchema + "}", "required: [a], properties: {a: " + stringSchema + "}", crd.Breaking, crd.Safe},
		{"type: integer", "type: number", crd.Safe, crd.Destructive},
		{"type: object, " + preserve, preserve, crd.Safe, crd.Breaking},
		{"items: " + stringSchema, "items: {x-kubernetes-int-or-string: true}", crd.Safe, crd.Destructive},
		{"type: object", "type: object, " + preserve, crd.Safe, crd.Destructive},
		{preserve, preserve + ", properties: {a: {type: object}}", crd.Destructive, crd.Breaking},
		{preserve, "additionalProperties: " + stringSchema, crd.Destructive, crd.Breaking},
		{"type: object", "type: object, additionalProperties: " + stringSchema, crd.Safe, crd.Destructive},
		{
			preserve + ", items: {type: object}",
			preserve + ", items: {type: object, properties: {a: {type: object}}}",
			crd.Destructive, crd.Breaking,
		},
		{
			"additionalProperties: {type: object, " + preserve + "}",
			preserve + ", properties: {a: {type: object}}",
			crd.Destructive, crd.Destructive,
		},
		{
			preserve + ", properties: {a: {" + preserve + "}}",
			preserve + ", additionalProperties: {type: object}",
			crd.Destructive, crd.Breaking,
		},
		{preserve, preserve + ", " + embedded, crd.Destructive, crd.Breaking},
		{
			preserve + ", properties: {metadata: {type: object}}",
			preserve + ", properties: {metadata: {type: object}}, " + embedded,
			crd.Destructive, crd.Destructive,
		},
		{
			"properties: {a: " + stringSchema + "}",
			"properties: {a: " + stringSchema + "}, " + embedded,
			crd.Breaking, crd.Destructive,
		},
	})
}

func TestCompare_StructureKinds(t *testing.T) {
	checkChangeKinds(t, []changeKindCase{
		{"", "properties: {a: {type: string}}", crd.FieldAdded, crd.FieldRemoved},
		{"", "additionalProperties: {type: string}", crd.FieldAdded, crd.FieldRemoved},
		{preserveKeyword, preserveKeyword + ", properties: {a: {type: string}}", crd.UnknownFieldDeclared, crd.FieldRemoved},
		{embeddedKeyword, embeddedKeyword + ", properties: {kind: {type: string}}", crd.ImplicitFieldChanged, crd.ImplicitFieldChanged},
		{"type: string", "type: integer", crd.TypeChanged, crd.TypeChanged},
		{"type: string", "x-kubernetes-int-or-string: true", crd.TypeWidened, crd.TypeChanged},
		{"", "additionalProperties: false", crd.UnknownFieldsRejected, crd.UnknownFieldsAllowed},
		{"", preserveKeyword, crd.UnknownFieldsPreserved, crd.UnknownFieldsPruned},
		{"", embeddedKeyword, crd.EmbeddedResourceChanged, crd.EmbeddedResourceChanged},
		{"", "required: [a]", crd.RequiredAdded, crd.RequiredRemoved},
	})
	changes := compareSpecs(t, preserveKeyword, "additionalProperties: {"+preserveKeyword+"}")
	assert.Equal(t, listChangeKinds(changes), []crd.ChangeKind{crd.UnknownFieldsMovedToMap, crd.UnknownFieldDeclared})
}

func TestCompare_WiderGoTypeIsSafe(t *testing.T) {
	controllerGen := crd.Options{Schema: schema.Options{LikeControllerGen: true}}
	for _, changes := range [][]crd.Change{
		crd.Compare(buildCRD[valueSpec[runtime.RawExtension]](t, controllerGen), buildCRD[valueSpec[runtime.RawExtension]](t, crd.Options{})),
		crd.Compare(buildVersion[valueSpec[int32]]("v1"), buildVersion[valueSpec[intstr.IntOrString]]("v1")),
		crd.Compare(buildVersion[valueSpec[string]]("v1"), buildVersion[valueSpec[intstr.IntOrString]]("v1")),
		crd.Compare(buildVersion[valueSpec[int64]]("v1"), buildVersion[valueSpec[resource.Quantity]]("v1")),
	} {
		if getMaxSeverity(changes) != crd.Safe {
			t.Errorf("expected only Safe changes, got %v", changes)
		}
	}
}

func TestCompare_RequiredFieldWithDefaultIsSafe(t *testing.T) {
	const defaulted = "properties: {a: {type: string, default: x}}"
	checkSeverities(t, []severityCase{{defaulted, defaulted + ", required: [a]", crd.Safe, crd.Safe}})
}

func TestCompare_StopsAtCyclicSchema(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{})
	root := def.Spec.Versions[0].Schema.OpenAPIV3Schema
	// With two edges, the number of paths doubles at each level.
	root.Properties["left"] = *root
	root.Properties["right"] = *root
	assert.Equal(t, listChangeKinds(crd.Compare(def, def)), []crd.ChangeKind{crd.NestingLimitExceeded})
}

func TestCompare_RootIsAlwaysResource(t *testing.T) {
	compareRoots := func(from, to string) []crd.Change {
		return crd.Compare(newCRDWithRoot(t, assert.ParseYAML[jsonObject](t, from)), newCRDWithRoot(t, assert.ParseYAML[jsonObject](t, to)))
	}
	const fields = "properties: {metadata: {type: object}, spec: {type: string}}"
	const plain, embedded = "{type: object, " + fields + "}", "{type: object, " + fields + ", " + embeddedKeyword + "}"
	assert.Equal(t, getMaxSeverity(compareRoots(plain, embedded)), crd.Safe)
	assert.Equal(t, getMaxSeverity(compareRoots(embedded, plain)), crd.Safe)

	const untyped = "{" + preserveKeyword + ", " + fields + "}"
	assert.Equal(t, getMaxSeverity(compareRoots(untyped, "{type: object, "+preserveKeyword+", "+fields+"}")), crd.Safe)
	assert.Equal(t, listChangeKinds(compareRoots(untyped, "{type: object}")),
		[]crd.ChangeKind{crd.TypeChanged, crd.UnknownFieldsPruned, crd.FieldRemoved})
}
