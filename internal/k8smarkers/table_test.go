package k8smarkers_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestTable_YieldsValidCRDForEveryBuiltInKind(t *testing.T) {
	checkBuiltInKinds(t)
}

func TestTable_YieldsValidCRDsWhenRowsAreMissing(t *testing.T) {
	k8smarkers.RemoveAlternateRows(t)
	checkBuiltInKinds(t)
}

func checkBuiltInKinds(t *testing.T) {
	t.Helper()
	kindCount := 0
	for gvk, kindType := range scheme.Scheme.AllKnownTypes() {
		if !strings.HasPrefix(kindType.PkgPath(), "k8s.io/api/") || strings.HasSuffix(gvk.Kind, "List") {
			continue
		}
		kindCount++
		if err := validateAsSpec(kindType); err != nil {
			t.Errorf("%s: %v", gvk, err)
		}
	}
	if kindCount < 100 {
		t.Errorf("expected at least 100 built-in kinds, got %d", kindCount)
	}
}

// validateAsSpec runs the API server's validation on a CRD whose spec has type specType.
func validateAsSpec(specType reflect.Type) error {
	def, err := buildCRDWithSpec(specType)
	if err != nil {
		return err
	}
	return crd.Validate(def)
}

func buildCRDWithSpec(specType reflect.Type) (*apiextensionsv1.CustomResourceDefinition, error) {
	rootType := reflect.StructOf([]reflect.StructField{{Name: "Spec", Type: specType, Tag: `json:"spec"`}})
	rootSchema, err := schema.ForType(rootType, schema.Options{MaxDepth: 2})
	if err != nil {
		return nil, err
	}
	def := crd.Must(crd.For[crd.None, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}, crd.Options{}))
	def.Spec.Versions[0].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: rootSchema}
	return def, nil
}

// listInvalidFields returns the paths at which the schema of value's type rejects what Go writes for value.
func listInvalidFields(t *testing.T, value reflect.Value) []string {
	t.Helper()
	validator := assert.Must(crd.NewValidator(assert.Must(buildCRDWithSpec(value.Type()))(t), "v1"))(t)
	obj := &unstructured.Unstructured{}
	const objectFormat = `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a", "namespace": "a"}, "spec": %s}`
	assert.NoError(t, obj.UnmarshalJSON(fmt.Appendf(nil, objectFormat, assert.Must(json.Marshal(value.Interface()))(t))))
	paths := sets.New[string]()
	for _, err := range validator.ValidateCreate(t.Context(), obj).Errors {
		paths.Insert(err.Field)
	}
	return sets.List(paths)
}

// collectStructs adds the named structs that t refers to, by importPath.Name.
func collectStructs(t reflect.Type, structsByName map[string]reflect.Type) {
	name := t.PkgPath() + "." + t.Name()
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		collectStructs(t.Elem(), structsByName)
	case reflect.Struct:
		if structsByName[name] != nil {
			return
		}
		structsByName[name] = t
		for field := range t.Fields() {
			collectStructs(field.Type, structsByName)
		}
	}
}

func TestTable_ValidationTagsRejectNoZeroValue(t *testing.T) {
	structsByName := map[string]reflect.Type{}
	for _, kindType := range scheme.Scheme.AllKnownTypes() {
		collectStructs(kindType, structsByName)
	}
	expectedByType := map[reflect.Type][]string{}
	t.Run("without the tags", func(t *testing.T) {
		for name := range k8smarkers.RemoveValidationTags(t) {
			if structType := structsByName[name]; structType != nil {
				expectedByType[structType] = listInvalidFields(t, reflect.Zero(structType))
			}
		}
	})
	if len(expectedByType) < 50 {
		t.Fatalf("expected at least 50 types with validation tags, got %d", len(expectedByType))
	}
	for structType, expected := range expectedByType {
		if actual := listInvalidFields(t, reflect.Zero(structType)); !sets.New(expected...).HasAll(actual...) {
			t.Errorf("the zero value of %s is invalid at %v, expected at most %v", structType, actual, expected)
		}
	}
}

func TestTable_AppliesWrappedValidationTags(t *testing.T) {
	assert.Equal(t, listInvalidFields(t, reflect.ValueOf(corev1.Toleration{Key: "example.com/gpu"})), []string{})
	assert.Equal(t, listInvalidFields(t, reflect.ValueOf(corev1.Toleration{Key: "not a key"})), []string{"spec.key"})
	assert.Equal(t, listInvalidFields(t, reflect.ValueOf(corev1.ReplicationControllerSpec{MinReadySeconds: -1})),
		[]string{"spec.minReadySeconds"})
}
