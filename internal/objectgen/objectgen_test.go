package objectgen

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newCRD returns a CRD with a status subresource, whose root schema is in YAML flow style without its braces.
func newCRD(t *testing.T, rootSchema string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	def := assert.ParseYAML[*apiextensionsv1.CustomResourceDefinition](t, fmt.Sprintf(`{
		metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [
			{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, %s}}}]}}`, rootSchema))
	assert.NoError(t, crd.Validate(def))
	return def
}

func newCRDWithSpec(t *testing.T, specSchema string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return newCRD(t, "required: [spec], properties: {spec: "+specSchema+"}")
}

// generateObjects also checks that the server accepts each object.
func generateObjects(t *testing.T, def *apiextensionsv1.CustomResourceDefinition, seed uint64, count int) []*unstructured.Unstructured {
	t.Helper()
	generator := assert.Must(New(def, "", seed))(t)
	validator := assert.Must(crd.NewValidator(def, ""))(t)
	var objects []*unstructured.Unstructured
	for range count {
		object := assert.Must(generator.GenerateObject())(t)
		assert.NoError(t, listErrors(validator.ValidateStored(t.Context(), object)).ToAggregate())
		objects = append(objects, object)
	}
	if paths := generator.ListUncoveredPaths(); len(paths) > 0 {
		t.Errorf("seed %d: no object has %v", seed, paths)
	}
	return objects
}

func TestGenerateObject_CoversBoundaryValuesOfNestedField(t *testing.T) {
	schema := `{type: object, properties: {leaf: {type: string, nullable: true}}}`
	const depth = 8
	for range depth {
		schema = `{type: object, properties: {a: {type: array, items: ` + schema + `}, b: {type: integer}}}`
	}
	var text strings.Builder
	for _, object := range generateObjects(t, newCRDWithSpec(t, schema), 0, 60) {
		text.WriteString(jsonvalue.Encode(object.Object["spec"]))
	}
	assert.Contains(t, text.String(),
		`{"leaf":null}`, `{"leaf":""}`, `{"leaf":"24h"}`, `{"leaf":"1024Mi"}`, `"a":[]`, `"b":-9223372036854775808`)
}

func TestGenerateObject_IsDeterministic(t *testing.T) {
	def := newCRDWithSpec(t, `{type: object, additionalProperties: {type: string, pattern: "^[a-z]+$"}}`)
	assert.Equal(t, generateObjects(t, def, 1, 20), generateObjects(t, def, 1, 20))
	if jsonvalue.Encode(generateObjects(t, def, 1, 20)) == jsonvalue.Encode(generateObjects(t, def, 2, 20)) {
		t.Error("seeds 1 and 2 give the same objects")
	}
}

func TestGenerateObject_StartsWithMinimalDefaultedObject(t *testing.T) {
	def := newCRD(t, `required: [spec], properties: {
		spec: {type: object, required: [a], properties: {a: {type: string}, b: {type: integer, default: 3}, c: {type: boolean}}},
		status: {type: object, properties: {phase: {type: string}}}}`)
	assert.MatchesYAML(t, generateObjects(t, def, 0, 10)[0],
		`{apiVersion: example.com/v1, kind: Widget, metadata: {name: test, namespace: default, generation: 1}, spec: {a: "", b: 3}}`)
}

func TestGenerateObject_SatisfiesConstraintsOnName(t *testing.T) {
	generateObjects(t, newCRD(t, `properties: {metadata: {type: object, properties: {name: {type: string, pattern: "^db-\\d+$"}}}}`), 0, 5)
	generateObjects(t, newCRD(t, `x-kubernetes-validations: [{rule: "self.metadata.name == 'cluster'"}]`), 0, 5)
}

func TestNew_RejectsUnknownVersion(t *testing.T) {
	_, err := New(newCRD(t, ""), "v9", 0)
	assert.ErrorContains(t, err, "v9")
}
