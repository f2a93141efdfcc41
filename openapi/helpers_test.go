package openapi_test

import (
	"encoding/json"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testkind"
	"github.com/crdreflect/crdreflect/openapi"
)

const gadgetModel = "com.example.v1.Gadget"

type sizeSpec struct {
	Size int `json:"size"`
}

func buildClusterScopedCRD[Spec any](kind string) *apiextensionsv1.CustomResourceDefinition {
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: kind}
	return crd.Must(crd.For[Spec, crd.None](gvk, crd.Options{Scope: apiextensionsv1.ClusterScoped}))
}

func buildTwoVersionCRD() *apiextensionsv1.CustomResourceDefinition {
	opts := crd.MergeOptions{StorageVersion: "v1"}
	return crd.Must(crd.Merge(opts, testkind.NewGadgetCRD("v1"), testkind.NewGadgetCRD("v1beta1")))
}

func marshalJSON[T any](t testing.TB, value T) string {
	t.Helper()
	return string(assert.Must(json.Marshal(value))(t))
}

// parsedDocument is an OpenAPI v2 or v3 document in a common form.
type parsedDocument struct {
	text       string
	paths      map[string]json.RawMessage
	parameters map[string]json.RawMessage
	models     map[string]spec.Schema
}

func parseDocument(t testing.TB, text string) parsedDocument {
	t.Helper()
	var decoded struct {
		Paths, Parameters map[string]json.RawMessage
		Definitions       map[string]spec.Schema
		Components        struct{ Schemas map[string]spec.Schema }
	}
	assert.NoError(t, json.Unmarshal([]byte(text), &decoded))
	document := parsedDocument{text: text, paths: decoded.Paths, parameters: decoded.Parameters, models: decoded.Definitions}
	if document.models == nil {
		document.models = decoded.Components.Schemas
	}
	return document
}

func buildDocuments(t testing.TB, opts openapi.Options, defs ...*apiextensionsv1.CustomResourceDefinition) (v2, v3 parsedDocument) {
	t.Helper()
	v2 = parseDocument(t, marshalJSON(t, assert.Must(openapi.V2(opts, defs...))(t)))
	v3 = parseDocument(t, marshalJSON(t, assert.Must(openapi.V3(opts, defs...))(t)))
	return v2, v3
}
