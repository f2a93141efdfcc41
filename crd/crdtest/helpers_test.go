package crdtest_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

type (
	widgetSpec struct {
		Image    string                     `json:"image" jsonschema:"minLength=2"`
		Class    *string                    `json:"class,omitempty" jsonschema:"immutable"`
		Replicas *int32                     `json:"replicas,omitempty" jsonschema:"default=1,maximum=9,scale=spec"`
		Ratio    *float64                   `json:"ratio,omitempty"`
		Ports    []widgetPort               `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name,maxItems=4"`
		Extra    map[string]any             `json:"extra,omitempty"`
		Embedded *unstructured.Unstructured `json:"embedded,omitempty"`
	}
	widgetPort struct {
		Name   string `json:"name"`
		Number int32  `json:"number,omitempty" cel:"self >= oldSelf" celMessage:"may only grow"`
	}
	widgetStatus struct {
		Replicas int32  `json:"replicas,omitempty" jsonschema:"scale=status,maximum=9"`
		Phase    string `json:"phase,omitempty" jsonschema:"default=New"`
	}
)

var widgetGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

func newWidgetCRD() *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.For[widgetSpec, widgetStatus](widgetGVK, crd.Options{}))
}

// newTwoVersionCRD adds v1alpha1, whose spec is a widgetPort and which has no status.
func newTwoVersionCRD() *apiextensionsv1.CustomResourceDefinition {
	alpha := crd.Must(crd.For[widgetPort, crd.None](widgetGVK.GroupKind().WithVersion("v1alpha1"), crd.Options{}))
	webhook := &apiextensionsv1.WebhookConversion{ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: new("https://127.0.0.1:1")}}
	return crd.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1", Webhook: webhook}, newWidgetCRD(), alpha))
}
