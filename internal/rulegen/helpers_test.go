package rulegen_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// The tests validate objects in process or, with -tags cluster, on a full kube-apiserver.

// backend validates the objects of one CRD.
type backend interface {
	// validateObject creates oldObject and, unless newObject is nil, updates it. It returns the
	// object as it was created, or nil if that was rejected, and the first rejection.
	validateObject(t *testing.T, oldObject, newObject *unstructured.Unstructured) (*unstructured.Unstructured, error)
}

// testKind is a kind whose spec has a given Go type.
type testKind struct {
	specType reflect.Type
	def      *apiextensionsv1.CustomResourceDefinition
	backend  backend
}

var kindCount atomic.Int64

// newStruct returns a struct type with one field, of type t and with the given tag.
func newStruct(t reflect.Type, tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: t, Tag: reflect.StructTag(tag)}})
}

// newSpecType returns a struct with the field f of type T. options follow its JSON name.
func newSpecType[T any](options, keywords string) reflect.Type {
	return newStruct(reflect.TypeFor[T](), `json:"f`+options+`" jsonschema:`+strconv.Quote(keywords))
}

// buildDefinition derives a kind with an optional spec.
func buildDefinition(specType reflect.Type, opts crd.Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	rootType := reflect.StructOf([]reflect.StructField{
		{Name: "APIVersion", Type: reflect.TypeFor[string](), Tag: `json:"apiVersion,omitempty"`},
		{Name: "Kind", Type: reflect.TypeFor[string](), Tag: `json:"kind,omitempty"`},
		{Name: "Metadata", Type: reflect.TypeFor[metav1.ObjectMeta](), Tag: `json:"metadata,omitempty"`},
		{Name: "Spec", Type: reflect.PointerTo(specType), Tag: `json:"spec,omitempty"`},
	})
	return crd.ForType(rootType, crd.GVK{Group: "example.com", Version: "v1", Kind: fmt.Sprint("Widget", kindCount.Add(1))}, opts)
}

func getBuildError(specType reflect.Type) error {
	_, err := buildDefinition(specType, crd.Options{})
	return err
}

func newTestKind(t *testing.T, specType reflect.Type, opts crd.Options) *testKind {
	t.Helper()
	def := assert.Must(buildDefinition(specType, opts))(t)
	return &testKind{specType: specType, def: def, backend: newBackend(t, def)}
}

func (k *testKind) getSpecSchema() apiextensionsv1.JSONSchemaProps {
	return k.def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
}

// newObject returns an object with the given spec, in YAML. An empty text is no spec.
func (k *testKind) newObject(t *testing.T, spec string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("example.com/v1")
	object.SetKind(k.def.Spec.Names.Kind)
	object.SetName("a")
	if spec == "" {
		return object
	}
	text := []byte(spec)
	if !json.Valid(text) {
		text = assert.Must(yaml.YAMLToJSON(text))(t)
	}
	var value any
	assert.NoError(t, utiljson.Unmarshal(text, &value))
	object.Object["spec"] = value
	return object
}

// createObject returns the stored spec as JSON.
func (k *testKind) createObject(t *testing.T, spec string) (string, error) {
	t.Helper()
	stored, err := k.backend.validateObject(t, k.newObject(t, spec), nil)
	if err != nil {
		return "", err
	}
	return string(assert.Must(json.Marshal(stored.Object["spec"]))(t)), nil
}

// updateObject fails the test unless oldSpec is valid.
func (k *testKind) updateObject(t *testing.T, oldSpec, newSpec string) error {
	t.Helper()
	stored, err := k.backend.validateObject(t, k.newObject(t, oldSpec), k.newObject(t, newSpec))
	if stored == nil {
		t.Fatalf("cannot create the spec %s: %v", oldSpec, err)
	}
	return err
}

func (k *testKind) decodeSpec(t *testing.T, specJSON string) any {
	t.Helper()
	spec := reflect.New(k.specType).Interface()
	assert.NoError(t, utiljson.Unmarshal([]byte(specJSON), spec))
	return spec
}

// rewriteSpec returns what Go writes after decoding specJSON.
func (k *testKind) rewriteSpec(t *testing.T, specJSON string) string {
	t.Helper()
	return string(assert.Must(json.Marshal(k.decodeSpec(t, specJSON)))(t))
}

// checkWriteBack creates spec, decodes and encodes it in Go, and updates it.
func (k *testKind) checkWriteBack(t *testing.T, spec string) {
	t.Helper()
	written := k.rewriteSpec(t, assert.Must(k.createObject(t, spec))(t))
	if err := k.updateObject(t, spec, written); err != nil {
		t.Errorf("expected the write-back of %s as %s to be accepted, got %v", spec, written, err)
	}
}

func (k *testKind) checkCreateRejected(t *testing.T, spec string, substrings ...string) {
	t.Helper()
	_, err := k.createObject(t, spec)
	assert.ErrorContains(t, err, substrings...)
}
