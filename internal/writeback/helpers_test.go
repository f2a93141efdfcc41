package writeback_test

import (
	"encoding/json"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

var testGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Sample"}

// newSpecType returns a struct with the one field F of type T, under the JSON key f.
func newSpecType[T any](jsonOptions, keywords string) reflect.Type {
	tag := `json:"f` + jsonOptions + `"`
	if keywords != "" {
		tag += ` jsonschema:"` + keywords + `"`
	}
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tag)}})
}

func newRootType(specType reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "APIVersion", Type: reflect.TypeFor[string](), Tag: `json:"apiVersion"`},
		{Name: "Kind", Type: reflect.TypeFor[string](), Tag: `json:"kind"`},
		{Name: "Metadata", Type: reflect.TypeFor[metav1.ObjectMeta](), Tag: `json:"metadata"`},
		{Name: "Spec", Type: specType, Tag: `json:"spec"`},
	})
}

// testKind is a root type with its derived CRD.
type testKind struct {
	rootType  reflect.Type
	def       *apiextensionsv1.CustomResourceDefinition
	validator *crd.Validator
}

// deriveKind fails the test on an error or a warning.
func deriveKind(t *testing.T, rootType reflect.Type, overrides ...schema.Override) testKind {
	t.Helper()
	opts := schema.Options{Overrides: overrides, Warn: func(err error) { t.Errorf("unexpected warning: %v", err) }}
	def := assert.Must(crd.ForType(rootType, testGVK, crd.Options{Schema: opts}))(t)
	return testKind{rootType: rootType, def: def, validator: assert.Must(crd.NewValidator(def, ""))(t)}
}

func (k testKind) createObject(t *testing.T, fieldsYAML string) crd.ValidationResult {
	t.Helper()
	manifest := `{apiVersion: example.com/v1, kind: Sample, metadata: {name: a}, ` + fieldsYAML + `}`
	return k.validator.ValidateCreate(t.Context(), assert.ParseYAML[*unstructured.Unstructured](t, manifest))
}

// roundTripObject decodes obj into the root type and encodes it again.
func (k testKind) roundTripObject(t *testing.T, obj *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	typed := reflect.New(k.rootType).Interface()
	assert.NoError(t, utiljson.Unmarshal(assert.Must(json.Marshal(obj))(t), typed))
	written := &unstructured.Unstructured{}
	assert.NoError(t, json.Unmarshal(assert.Must(json.Marshal(typed))(t), written))
	return written
}

// checkWriteBack checks that spec is accepted, and that an update from Go is accepted and
// keeps its Go value. It returns the spec as it was first stored.
func (k testKind) checkWriteBack(t *testing.T, specYAML string) any {
	t.Helper()
	created := k.createObject(t, "spec: "+specYAML)
	assert.NoError(t, created.Errors.ToAggregate())
	written := k.roundTripObject(t, created.Object)
	updated := k.validator.ValidateUpdate(t.Context(), created.Object, written)
	assert.NoError(t, updated.Errors.ToAggregate())
	assert.Equal(t, updated.Pruned, nil)
	assert.Equal(t, k.roundTripObject(t, updated.Object).Object["spec"], written.Object["spec"])
	return created.Object.Object["spec"]
}

// specCase lists specs that survive write-back, and specs that are rejected on create.
type specCase struct {
	specType           reflect.Type
	accepted, rejected []string
	overrides          []schema.Override
}

func checkSpecs(t *testing.T, cases map[string]specCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			kind := deriveKind(t, newRootType(c.specType), c.overrides...)
			for _, spec := range c.accepted {
				kind.checkWriteBack(t, spec)
			}
			for _, spec := range c.rejected {
				if len(kind.createObject(t, "spec: "+spec).Errors) == 0 {
					t.Errorf("expected %s to be rejected", spec)
				}
			}
		})
	}
}

// errorCase is a type that has one error, and the same type with that error's fix applied.
type errorCase struct {
	specType, fixedType reflect.Type
	expectedFix         string
	// spec does not survive write-back with specType, and does with fixedType.
	spec string
}

func checkErrors(t *testing.T, cases map[string]errorCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := crd.ForType(newRootType(c.specType), testGVK, crd.Options{})
			errs := schema.ListErrors(err)
			if len(errs) != 1 || errs[0].Field == "" || errs[0].Path == "" {
				t.Fatalf("expected one error with a field and a path, got %v", err)
			}
			assert.Contains(t, errs[0].Fix, c.expectedFix)
			deriveKind(t, newRootType(c.fixedType)).checkWriteBack(t, c.spec)
		})
	}
}
