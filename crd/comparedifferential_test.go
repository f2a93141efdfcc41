package crd_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// These tests check Compare against the API server's own pruning and validation.

var compareSeedCount = flag.Uint64("compare.seeds", 300, "number of random schemas in each differential test of Compare")

// keywordTestSchemas are the schemas on which each keyword is varied.
var keywordTestSchemas = parseJSONList(`[
	{"type": "string"},
	{"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
	{"type": "integer"},
	{"type": "integer", "format": "int32"},
	{"type": "number"},
	{"type": "number", "format": "float"},
	{"type": "boolean"},
	{"x-kubernetes-int-or-string": true},
	{"x-kubernetes-preserve-unknown-fields": true},
	{"type": "array", "items": {"type": "object", "required": ["a"], "properties": {"a": {"type": "boolean"}, "b": {"type": "boolean"}}}},
	{"type": "array", "items": {"type": "boolean"}},
	{"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "boolean"}}},
	{"type": "object", "properties": {"a": {"type": "string", "default": "a"}, "b": {"type": "boolean"}}}]`)

// listSpecs returns every scalar of the type of schema, or count random values of a list or an object.
func listSpecs(g *generator, schema jsonObject, count int) []any {
	if schema["type"] != "object" && schema["type"] != "array" && schema["x-kubernetes-preserve-unknown-fields"] == nil {
		return append(listScalarValues(schema), nil)
	}
	specs := make([]any, count)
	for i := range specs {
		specs[i] = g.generateValue(schema)
	}
	return specs
}

func TestCompare_IsSoundForEveryPairOfKeywordValues(t *testing.T) {
	checker := newSoundnessChecker(t)
	for _, base := range keywordTestSchemas {
		specs := listSpecs(&generator{random: rand.New(rand.NewPCG(1, 0))}, base.(jsonObject), 32)
		for _, group := range listKeywordGroups(base.(jsonObject)) {
			var alternatives []*servedSchema
			for _, keywords := range append(keywordGroup{nil}, group...) {
				spec := runtime.DeepCopyJSON(base.(jsonObject))
				setKeywords(spec, group, keywords)
				if served := serveSchema(t, spec); served != nil {
					served.addObjects(t, specs)
					alternatives = append(alternatives, served)
				}
			}
			if changes := checker.checkEveryPair(alternatives); getMaxSeverity(changes) == crd.Destructive {
				t.Errorf("a change among %v on %v is Destructive: %v", group, base, changes)
			}
		}
	}
	checker.checkCoverage(
		[]crd.ChangeKind{
			crd.BoundLoosened, crd.MultipleOfChanged, crd.PatternChanged, crd.FormatChanged, crd.EnumWidened, crd.RuleRemoved,
			crd.RuleMessageChanged, crd.CompositionChanged, crd.NullableChanged, crd.RequiredAdded, crd.RequiredRemoved, crd.DocumentationChanged,
		},
		[]crd.ChangeKind{
			crd.BoundTightened, crd.MultipleOfChanged, crd.PatternChanged, crd.FormatChanged, crd.EnumNarrowed, crd.RuleAdded,
			crd.RuleChanged, crd.CompositionChanged, crd.RequiredAdded, crd.ListTypeChanged,
		})
}

// A keyword of a parent can depend on a change that is Safe for the child alone.
func TestCompare_IsSoundForChildChangesUnderEveryKeyword(t *testing.T) {
	childSchemas := parseJSONList(`[
		{"type": "string", "format": "duration"}, {"type": "string"}, {"type": "string", "nullable": true},
		{"type": "string", "default": ""}, {"type": "integer"}, {"type": "number"}, {"x-kubernetes-int-or-string": true}]`)
	childValues := parseJSONList(`[null, "a", "1h", "60m", 1]`)
	checker := newSoundnessChecker(t)
	for _, parent := range parentTestCases {
		var values []any
		for _, value := range childValues {
			values = append(values, parent.newValue(value))
		}
		for _, keywords := range slices.Concat(listKeywordGroups(parent.newSchema(nil))...) {
			var alternatives []*servedSchema
			for _, child := range childSchemas {
				spec := parent.newSchema(child)
				setKeywords(spec, nil, keywords)
				if served := serveSchema(t, spec); served != nil {
					served.addObjects(t, values)
					alternatives = append(alternatives, served)
				}
			}
			checker.checkEveryPair(alternatives)
		}
	}
	checker.checkCoverage([]crd.ChangeKind{crd.NullableChanged, crd.TypeWidened, crd.FormatChanged}, []crd.ChangeKind{crd.DefaultAdded})
}

// parentTestCases put a schema, and a value of it, into an object, a map and a list.
var parentTestCases = []struct {
	newSchema func(child any) jsonObject
	newValue  func(child any) any
}{
	{
		func(child any) jsonObject {
			return jsonObject{"type": "object", "properties": jsonObject{"a": child, "b": jsonObject{"type": "string"}}}
		},
		func(child any) any { return jsonObject{"a": child, "b": "b"} },
	},
	{
		func(child any) jsonObject { return jsonObject{"type": "object", "additionalProperties": child} },
		func(child any) any { return jsonObject{"a": child, "b": "1h"} },
	},
	{
		func(child any) jsonObject { return jsonObject{"type": "array", "items": child} },
		func(child any) any { return []any{child, "1h"} },
	},
}

// generateMutations returns a valid schema followed by valid mutations of it.
func generateMutations(t *testing.T, g *generator) []*servedSchema {
	var original *servedSchema
	for original == nil {
		original = serveSpecOrRoot(t, g.generateSchema(2), g.isRoot)
	}
	schemas := []*servedSchema{original}
	for range 5 {
		spec := g.mutateSchema(original.schema)
		if g.isChosen(3) {
			spec = g.mutateSchema(spec)
		}
		if reflect.DeepEqual(spec, original.schema) {
			continue
		}
		if mutated := serveSpecOrRoot(t, spec, g.isRoot); mutated != nil {
			schemas = append(schemas, mutated)
		}
	}
	return schemas
}

func TestCompare_IsSoundForRandomSchemas(t *testing.T) {
	checker := newSoundnessChecker(t)
	for seed := range *compareSeedCount {
		g := &generator{random: rand.New(rand.NewPCG(seed, 0)), isStructureOnly: seed%3 == 0, isRoot: seed%5 == 0}
		schemas := generateMutations(t, g)
		for _, served := range schemas {
			served.addObjects(t, listSpecs(g, served.schema, 12))
		}
		for _, mutated := range schemas[1:] {
			checker.checkChange(schemas[0], mutated)
			checker.checkChange(mutated, schemas[0])
		}
	}
	// Few seeds make this change alone.
	open := serveSchema(t, jsonObject{"type": "object", "x-kubernetes-preserve-unknown-fields": true})
	open.addObjects(t, []any{jsonObject{"a": "b"}})
	closed := serveSchema(t, jsonObject{"type": "object", "x-kubernetes-preserve-unknown-fields": true, "additionalProperties": false})
	checker.checkChange(open, closed)

	checker.checkCoverage(
		[]crd.ChangeKind{crd.FieldAdded, crd.TypeWidened, crd.UnknownFieldsPreserved, crd.UnknownFieldsPruned, crd.UnknownFieldsAllowed},
		[]crd.ChangeKind{crd.TypeChanged, crd.UnknownFieldDeclared, crd.UnknownFieldsRejected, crd.EmbeddedResourceChanged})
}

// findsLoss reports whether to rejects or modifies one of many random objects that from accepts.
func findsLoss(t *testing.T, g *generator, from, to *servedSchema) bool {
	for range 20_000 {
		stored := from.validator.ValidateStored(t.Context(), from.newObject(g.generateValue(from.schema))).Object
		if stored != nil && !reflect.DeepEqual(to.validator.ValidateStored(t.Context(), stored).Object, stored) {
			return true
		}
	}
	return false
}

// A pure widening is never Destructive: for every Destructive change, some object is affected.
func TestCompare_IsDestructiveOnlyIfObjectsAreAffected(t *testing.T) {
	destructiveCount := 0
	for seed := range *compareSeedCount {
		g := &generator{random: rand.New(rand.NewPCG(seed, 1)), isStructureOnly: true, isRoot: seed%5 == 0}
		schemas := generateMutations(t, g)
		for _, mutated := range schemas[1:] {
			for _, pair := range [][2]*servedSchema{{schemas[0], mutated}, {mutated, schemas[0]}} {
				from, to := pair[0], pair[1]
				changes := crd.Compare(from.def, to.def)
				// A root that declares metadata.name as a number has no object to lose.
				hasNoObjects := from.isRoot && from.validator.ValidateStored(t.Context(), from.newObject(jsonObject{})).Object == nil
				if getMaxSeverity(changes) != crd.Destructive || hasNoObjects {
					continue
				}
				destructiveCount++
				if !findsLoss(t, g, from, to) {
					t.Fatalf("no object is affected\nfrom:    %s\nto:      %s\nchanges: %v",
						formatJSON(t, from.schema), formatJSON(t, to.schema), changes)
				}
			}
		}
	}
	if destructiveCount == 0 {
		t.Error("no generated change is Destructive")
	}
}

func TestCompare_DifferentialTestsCoverEveryKeyword(t *testing.T) {
	covered := sets.New("type", "properties", "items", "additionalProperties",
		"x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string")
	for _, groups := range append(slices.Collect(maps.Values(keywordsByType)), commonKeywords) {
		for _, keywords := range slices.Concat(groups...) {
			covered = covered.Union(sets.KeySet(keywords.(jsonObject)))
		}
	}
	unsupported := jsonObject{
		"id": "a", "$ref": "a", "$schema": "a", "uniqueItems": true, "additionalItems": true,
		"patternProperties": jsonObject{"a": jsonObject{}}, "definitions": jsonObject{"a": jsonObject{}},
		"dependencies": jsonObject{"a": []any{"b"}},
	}
	for field := range reflect.TypeFor[apiextensionsv1.JSONSchemaProps]().Fields() {
		keyword, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		value, isUnsupported := unsupported[keyword]
		switch {
		case isUnsupported && serveSchema(t, jsonObject{"type": "object", keyword: value}) != nil:
			t.Errorf("the server accepts the keyword %s; generate it", keyword)
		case !isUnsupported && !covered.Has(keyword):
			t.Errorf("no generated schema has the keyword %s", keyword)
		}
	}
}

// A file or a legacy CRD may have a schema that is not structural, or none.
func TestCompare_HandlesInvalidCRDs(t *testing.T) {
	fragments := parseJSONList(`[{"type": null}, {"type": "array"}, {"type": "null"}, {"items": []}, {"items": [{}]}, {"items": {}},
		{"additionalProperties": {}}, {"additionalProperties": false}, {"properties": {"metadata": {}, "[*]": {}, "": {}}},
		{"$ref": "#/a"}, {"default": 0, "$ref": "#/a"}, {"default": "", "pattern": "("}, {"enum": [null]}, {"not": {"anyOf": []}},
		{"x-kubernetes-embedded-resource": true}, {"x-kubernetes-int-or-string": true}, {"x-kubernetes-preserve-unknown-fields": false},
		{"x-kubernetes-validations": [{"rule": ""}]}, {"multipleOf": 0}, {"required": ["z", "z"]}]`)
	generateCRD := func(g *generator, root jsonObject) *apiextensionsv1.CustomResourceDefinition {
		root = runtime.DeepCopyJSON(root)
		for range 3 {
			maps.Copy(pickElement(g, listSchemaNodes(root)), g.copyAnyOf(fragments).(jsonObject))
		}
		def := newCRDWithRoot(t, root)
		version := &def.Spec.Versions[0]
		version.Name = pickElement(g, []string{"v1", "v1", "v2", ""})
		version.Storage = !g.isChosen(8)
		if g.isChosen(4) {
			version.Subresources = &apiextensionsv1.CustomResourceSubresources{
				Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
				Scale:  &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".a.b"},
			}
		}
		if g.isChosen(10) {
			version.Schema = pickElement(g, []*apiextensionsv1.CustomResourceValidation{nil, {}})
		}
		if g.isChosen(20) {
			def.Spec.Versions = nil
		}
		def.Spec.PreserveUnknownFields = g.isChosen(8)
		return def
	}
	for seed := range *compareSeedCount {
		g := &generator{random: rand.New(rand.NewPCG(seed, 2))}
		root := g.generateSchema(2)
		from, to := generateCRD(g, root), generateCRD(g, root)
		fromCopy, toCopy := from.DeepCopy(), to.DeepCopy()
		assert.Equal(t, crd.Compare(from, fromCopy), nil)
		assert.Equal(t, crd.Compare(from, to), crd.Compare(fromCopy, toCopy))
		if merged, err := crd.Merge(crd.MergeOptions{StorageVersion: "v1", LikeControllerGen: g.isChosen(2)}, from, to); err == nil {
			assert.NoError(t, crd.Validate(merged))
		}
		assert.Equal(t, from, fromCopy)
		assert.Equal(t, to, toCopy)
	}
}
