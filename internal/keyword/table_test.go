package keyword_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// keywordTest tests the keyword name.
type keywordTest func(t *testing.T, name string)

const intOrStringYAML = `{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}`

// keywordTests must have an entry for each keyword of the table.
var keywordTests = map[string]keywordTest{
	"schemaless":            expectSchema[port]("schemaless", `{type: object, x-kubernetes-preserve-unknown-fields: true}`),
	"type":                  expectValidation[customJSON]("type=string", `a`, `1`),
	"intOrString":           expectSchema[customJSON]("intOrString", intOrStringYAML),
	"oneof_type":            expectSchema[customJSON]("oneof_type=string;integer", intOrStringYAML),
	"anyof_type":            expectSchema[customJSON]("anyof_type=integer;string", intOrStringYAML),
	"preserveUnknownFields": expectStored[pair]("preserveUnknownFields", `{f: {unknown: x}}`, `{f: {unknown: x}}`),
	"embeddedResource":      expectValidation[runtime.RawExtension]("embeddedResource", `{apiVersion: v1, kind: Pod}`, `{kind: Pod}`),

	"required":        testRequired,
	"optional":        testOptional,
	"column":          testColumn,
	"conditionColumn": testConditionColumn,
	"selectable":      testSelectable,
	"scale":           testScale,
	"oneof_required":  testOneOfRequired,
	"anyof_required":  testAnyOfRequired,

	"discriminator":       testDiscriminator,
	"unionMember":         testUnionMember,
	"optionalUnionMember": testOptionalUnionMember,
	"implicitUnion":       testImplicitUnion,

	"description":  expectSchema[string]("description=Text", `{type: string, description: Text}`),
	"title":        expectSchema[string]("title=Text", `{type: string, title: Text}`),
	"externalDocs": testExternalDocs,
	"format":       expectValidation[string]("format=ipv4", `192.0.2.1`, `a`),

	"minimum":          expectValidation[int]("minimum=2", `2`, `1`),
	"maximum":          expectValidation[int]("maximum=2", `2`, `3`),
	"exclusiveMinimum": expectValidation[int]("exclusiveMinimum=2", `3`, `2`),
	"exclusiveMaximum": expectValidation[int]("exclusiveMaximum=2", `1`, `2`),
	"multipleOf":       expectValidation[int]("multipleOf=5", `10`, `11`),
	"minLength":        expectValidation[string]("minLength=2", `ab`, `a`),
	"maxLength":        expectValidation[string]("maxLength=2", `ab`, `abc`),
	"pattern":          expectValidation[string]("pattern=^a{1,2}$", `aa`, `aaa`),
	"minItems":         expectValidation[[]string]("minItems=2", `[a, b]`, `[a]`),
	"maxItems":         expectValidation[[]string]("maxItems=1", `[a]`, `[a, b]`),
	"minProperties":    expectValidation[map[string]int]("minProperties=2", `{a: 1, b: 2}`, `{a: 1}`),
	"maxProperties":    expectValidation[map[string]int]("maxProperties=1", `{a: 1}`, `{a: 1, b: 2}`),
	"maxBytes":         testMaxBytes,
	"kubernetesFormat": testKubernetesFormat,
	"nonEmpty":         testNonEmpty,
	"uncheckedKeys":    expectSchema[map[int]bool]("uncheckedKeys", `{type: object, additionalProperties: {type: boolean}}`),

	"listType":    expectValidation[[]string]("listType=set", `[a, b]`, `[a, a]`),
	"uniqueItems": expectValidation[[]string]("uniqueItems", `[a, b]`, `[a, a]`),
	"listMapKey":  expectValidation[[]port]("listType=map,listMapKey=name", `[{name: a}, {name: b}]`, `[{name: a}, {name: a, protocol: b}]`),
	"mapType":     expectSchema[struct{}]("mapType=atomic", `{type: object, x-kubernetes-map-type: atomic}`),

	"enum":    expectValidation[string]("enum=a;b", `b`, `c`),
	"default": expectStored[string]("default=a", `{}`, `{f: a}`),
	"example": expectSchema[bool]("example=true", `{type: boolean, example: true}`),

	"immutable":    testImmutable,
	"cel":          testRule,
	"atMostOneOf":  expectValidation[pair]("atMostOneOf=a;b", `{}`, `{a: x, b: x}`),
	"exactlyOneOf": expectValidation[pair]("exactlyOneOf=a;b", `{a: x}`, `{a: x, b: x}`, `{}`),
	"atLeastOneOf": expectValidation[pair]("atLeastOneOf=a;b", `{a: x, b: x}`, `{}`),
	"nullable":     expectStored[string]("nullable", `{f: null}`, `{f: null}`),
}

func TestKeywords_TakeEffect(t *testing.T) {
	assert.Equal(t, slices.Sorted(maps.Keys(keywordTests)), keyword.ListKeywords())
	for name, test := range keywordTests {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func TestKeywords_AreDocumented(t *testing.T) {
	godoc := string(assert.Must(os.ReadFile("../../schema/doc.go"))(t))
	manual := string(assert.Must(os.ReadFile("../../docs/tags.md"))(t))
	for _, name := range slices.Concat(keyword.ListTagKeywords(), keyword.TagKeys) {
		// The jsonschema tag is explained in prose.
		if name != "jsonschema" && !regexp.MustCompile(`(?m)^//\t`+name+`[= ]`).MatchString(godoc) {
			t.Errorf("schema/doc.go does not list %s", name)
		}
		if !regexp.MustCompile("(?m)^\\|[^|]*`" + name + "[=`]").MatchString(manual) {
			t.Errorf("docs/tags.md has no table row for %s", name)
		}
	}

	var exampleKeywords []string
	for _, match := range regexp.MustCompile("`([^`\n]*:\"[^`\n]*)`\r?\n").FindAllStringSubmatch(manual, -1) {
		uses, _ := keyword.ParseTag(match[1], diagnostic.FromTag)
		for _, use := range uses {
			exampleKeywords = append(exampleKeywords, use.Name)
		}
	}
	for _, name := range keyword.ListTagKeywords() {
		if !slices.Contains(exampleKeywords, name) {
			t.Errorf("docs/tags.md has no example of %s", name)
		}
	}
}

// checkDeclares fails unless keywords contains the keyword name, so that no entry tests another keyword.
func checkDeclares(t *testing.T, keywords, name string) {
	t.Helper()
	uses, _ := keyword.ParseTag(formatTag(keywords), diagnostic.FromTag)
	if keyword.FindUse(uses, name) == nil {
		t.Fatalf("%q does not declare %s", keywords, name)
	}
}

func expectSchema[T any](keywords, expectedYAML string) keywordTest {
	return func(t *testing.T, name string) {
		checkDeclares(t, keywords, name)
		checkSchema[T](t, keywords, expectedYAML)
	}
}

// expectValidation checks values of the field, in YAML, with the API server's validation.
func expectValidation[T any](keywords, accepted string, rejected ...string) keywordTest {
	return func(t *testing.T, name string) {
		checkDeclares(t, keywords, name)
		validator := newFieldValidator[T](t, formatTag(keywords))
		checkAccepted(t, validator, "{f: "+accepted+"}")
		for _, value := range rejected {
			checkRejected(t, validator, "{f: "+value+"}")
		}
	}
}

// expectStored checks what the API server stores for a spec, after pruning and defaulting.
func expectStored[T any](keywords, spec, expectedSpec string) keywordTest {
	return func(t *testing.T, name string) {
		checkDeclares(t, keywords, name)
		result := newFieldValidator[T](t, formatTag(keywords)).ValidateCreate(t.Context(), newObject(t, spec))
		assert.NoError(t, result.Errors.ToAggregate())
		assert.MatchesYAML(t, result.Object.Object["spec"], expectedSpec)
	}
}

var testGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

type fieldSpec[T any] struct {
	F T `json:"f,omitzero"`
}

func newValidator[Spec any](t *testing.T, overrides ...schema.Override) *crd.Validator {
	t.Helper()
	def := assert.Must(crd.For[Spec, crd.None](testGVK, crd.Options{Schema: schema.Options{Overrides: overrides}}))(t)
	return assert.Must(crd.NewValidator(def, ""))(t)
}

// newFieldValidator validates a spec with one optional field f, of type T and with the given struct tag.
func newFieldValidator[T any](t *testing.T, tag string) *crd.Validator {
	t.Helper()
	return newValidator[fieldSpec[T]](t, schema.OverrideField[fieldSpec[T]]("F", tag))
}

func newObject(t *testing.T, spec string) *unstructured.Unstructured {
	t.Helper()
	text := "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, resourceVersion: '1'}, spec: " + spec + "}"
	return assert.ParseYAML[*unstructured.Unstructured](t, text)
}

func checkAccepted(t *testing.T, validator *crd.Validator, spec string) {
	t.Helper()
	if errs := validator.ValidateCreate(t.Context(), newObject(t, spec)).Errors; len(errs) > 0 {
		t.Errorf("expected the spec %s to be accepted, got %v", spec, errs)
	}
}

func checkRejected(t *testing.T, validator *crd.Validator, spec string) {
	t.Helper()
	if errs := validator.ValidateCreate(t.Context(), newObject(t, spec)).Errors; len(errs) == 0 {
		t.Errorf("expected the spec %s to be rejected", spec)
	}
}

func testRequired(t *testing.T, _ string) {
	validator := newFieldValidator[*string](t, formatTag("required"))
	checkAccepted(t, validator, `{f: a}`)
	checkRejected(t, validator, `{}`)
}

func testOptional(t *testing.T, _ string) {
	checkRejected(t, newValidator[port](t), `{}`)
	checkAccepted(t, newValidator[port](t, schema.OverrideField[port]("Name", formatTag("optional"))), `{}`)
}

func newGroupValidator(t *testing.T, name string) *crd.Validator {
	return newValidator[pair](t,
		schema.OverrideField[pair]("A", formatTag(name+"=first")),
		schema.OverrideField[pair]("B", formatTag(name+"=second")))
}

func testOneOfRequired(t *testing.T, name string) {
	validator := newGroupValidator(t, name)
	checkAccepted(t, validator, `{a: x}`)
	checkRejected(t, validator, `{a: x, b: x}`)
	checkRejected(t, validator, `{}`)
}

func testAnyOfRequired(t *testing.T, name string) {
	validator := newGroupValidator(t, name)
	checkAccepted(t, validator, `{a: x, b: x}`)
	checkRejected(t, validator, `{}`)
}

func buildPoolVersion(t *testing.T) apiextensionsv1.CustomResourceDefinitionVersion {
	return assert.Must(crd.For[PoolSpec, PoolStatus](testGVK, crd.Options{}))(t).Spec.Versions[0]
}

func testColumn(t *testing.T, _ string) {
	assert.MatchesYAML(t, buildPoolVersion(t).AdditionalPrinterColumns[0], `{name: Zone, type: string, jsonPath: .spec.zone}`)
}

func testConditionColumn(t *testing.T, _ string) {
	assert.MatchesYAML(t, buildPoolVersion(t).AdditionalPrinterColumns[1],
		`{name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}`)
}

func testSelectable(t *testing.T, _ string) {
	assert.MatchesYAML(t, buildPoolVersion(t).SelectableFields, `[{jsonPath: .spec.zone}]`)
}

func testScale(t *testing.T, _ string) {
	assert.MatchesYAML(t, buildPoolVersion(t).Subresources.Scale,
		`{specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}`)
}

func testExternalDocs(t *testing.T, name string) {
	use := keyword.NewUse(diagnostic.FromMarker, name, "https://example.com", "Text")
	assert.MatchesYAML(t, mustApply(t, newStringNode(), nil, false, use).ExternalDocs, `{url: "https://example.com", description: Text}`)
}

func testMaxBytes(t *testing.T, name string) {
	actual := mustApply(t, newStringNode(), nil, false, keyword.NewUse(diagnostic.FromMarker, name, "4"))
	assert.Equal(t, actual.MaxLength, new(int64(4)))
	assert.Equal(t, actual.XValidations[0].Rule, "size(bytes(self)) <= 4")
}

func testKubernetesFormat(t *testing.T, name string) {
	actual := mustApply(t, newStringNode(), nil, false, keyword.NewUse(diagnostic.FromMarker, name, "k8s-short-name"))
	assert.MatchesYAML(t, actual, `{type: string, maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}`)
}

func testNonEmpty(t *testing.T, _ string) {
	assert.MatchesYAML(t, applyNonEmpty[string](t, newStringNode(), false), `{type: string, minLength: 1}`)
}

func testImmutable(t *testing.T, _ string) {
	validator := newFieldValidator[string](t, formatTag("immutable"))
	validateUpdate := func(oldSpec, newSpec string) error {
		return validator.ValidateUpdate(t.Context(), newObject(t, oldSpec), newObject(t, newSpec)).Errors.ToAggregate()
	}
	assert.NoError(t, validateUpdate(`{}`, `{f: a}`))
	assert.NoError(t, validateUpdate(`{f: a}`, `{f: a}`))
	assert.ErrorContains(t, validateUpdate(`{f: a}`, `{f: b}`), "immutable")
	assert.ErrorContains(t, validateUpdate(`{f: a}`, `{}`), "immutable")
}

func testRule(t *testing.T, _ string) {
	validator := newFieldValidator[int](t, `cel:"self != 1"`)
	checkAccepted(t, validator, `{f: 2}`)
	checkRejected(t, validator, `{f: 1}`)
}
