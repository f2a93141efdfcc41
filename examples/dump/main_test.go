package main

import (
	"encoding/json"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/spec3"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

const (
	openAPIPath = "/openapi/v3/apis/example.com/v1"
	model       = "com.example.v1.Widget"
)

func installWidgetCRD(t *testing.T) (*testcluster.Cluster, *apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	cluster := testcluster.GetShared(t)
	def := crd.Must(crd.For[WidgetSpec, WidgetStatus](widgetKind, widgetOptions))
	assert.Must(install.Apply(t.Context(), cluster.Config, install.Options{}, def))(t)
	return cluster, def
}

func formatWidget(spec string) string {
	return `{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: ` + spec + `}`
}

func TestWidgetCRD_IsServedAndEnforced(t *testing.T) {
	cluster, def := installWidgetCRD(t)
	create := func(spec string) (*unstructured.Unstructured, error) {
		widget := assert.ParseYAML[*unstructured.Unstructured](t, formatWidget(spec))
		return cluster.NewObjectClient(def, "v1").Create(t.Context(), widget, metav1.CreateOptions{})
	}
	_, err := create(`{image: "", timeout: 3d}`)
	assert.ErrorContains(t, err, "spec.image", "spec.timeout")
	_, err = create(`{image: nginx, storage: {}}`)
	assert.ErrorContains(t, err, "spec.storage", "exactly one")
	assert.MatchesYAML(t, assert.Must(create(`{image: nginx}`))(t).Object["spec"], `{image: nginx, replicas: 1, tier: Standard}`)

	var published spec3.OpenAPI
	assert.NoError(t, json.Unmarshal(testcluster.WaitUntilPublished(t, cluster.Config, openAPIPath, model), &published))
	widget := published.Components.Schemas[model]
	assert.MatchesYAML(t, widget.Extensions["x-kubernetes-group-version-kind"], `[{group: example.com, version: v1, kind: Widget}]`)
	assert.Equal(t, widget.Properties["spec"].Properties["image"].Description, "Image to run.")
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		assert.Contains(t, widget.Properties[name].Description, "More info")
	}
}

func TestWidgetCRD_RoundTrips(t *testing.T) {
	def := crd.Must(crd.For[WidgetSpec, WidgetStatus](widgetKind, widgetOptions))
	crdtest.RoundTrip[object.Of[WidgetSpec, WidgetStatus]](t, def, crdtest.RoundTripOptions{})
}
