package crdtest_test

import (
	"encoding/json"
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// captureRoundTrip returns the failures of RoundTrip for a kind with the given spec.
func captureRoundTrip[Spec any](t *testing.T, opts crdtest.RoundTripOptions) string {
	t.Helper()
	def := assert.Must(crd.For[Spec, crd.None](widgetGVK, crd.Options{}))(t)
	return assert.CaptureFailures(t, func(t testing.TB) { crdtest.RoundTrip[object.Of[Spec, crd.None]](t, def, opts) })
}

func TestRoundTrip_ReportsFieldWithSmallObject(t *testing.T) {
	type spec struct {
		Ports   []widgetPort     `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name,maxItems=4"`
		Timeout *metav1.Duration `json:"timeout,omitempty" jsonschema:"enum=24h;24h0m0s" cel:"self == oldSelf" celMessage:"fixed"`
	}
	assert.Contains(t, captureRoundTrip[spec](t, crdtest.RoundTripOptions{}), `
spec.timeout: Go rewrites "24h" as "24h0m0s", and the server rejects the update: spec.timeout: Invalid value: "24h0m0s": fixed
	object: {"spec":{"timeout":"24h"}}
`[1:])
	assert.Equal(t, captureRoundTrip[spec](t, crdtest.RoundTripOptions{Ignore: []string{"spec.timeout"}}), "")
}

func TestRoundTrip_FailsIfNoObjectIsAccepted(t *testing.T) {
	type spec struct {
		Code string `json:"code" jsonschema:"maxLength=8" cel:"size(self) > 8"`
	}
	assert.Contains(t, captureRoundTrip[spec](t, crdtest.RoundTripOptions{}),
		"crdtest.RoundTrip: spec.code: cannot find a value that the schema accepts", "declare an example")
}

func TestRoundTrip_FailsForInvalidArguments(t *testing.T) {
	var opts crdtest.RoundTripOptions
	assert.Contains(t, assert.CaptureFailures(t, func(t testing.TB) { crdtest.RoundTrip[widgetSpec](t, nil, opts) }), "nil")
	assert.Contains(t, assert.CaptureFailures(t, func(t testing.TB) { crdtest.RoundTrip[int](t, newWidgetCRD(), opts) }),
		"int cannot decode and encode an empty object")
}

func TestRoundTrip_PassesForScaleAndTransitionRules(t *testing.T) {
	crdtest.RoundTrip[*object.Of[widgetSpec, widgetStatus]](t, newWidgetCRD(), crdtest.RoundTripOptions{})
}

func TestRoundTrip_PassesForKubernetesAndFreeFormTypes(t *testing.T) {
	type spec struct {
		Template   corev1.PodTemplateSpec      `json:"template"`
		Service    *corev1.ServiceSpec         `json:"service"`
		Conditions []metav1.Condition          `json:"conditions"`
		Raw        runtime.RawExtension        `json:"raw"`
		Embedded   *unstructured.Unstructured  `json:"embedded"`
		FreeForm   map[string]any              `json:"freeForm"`
		Number     json.Number                 `json:"number"`
		Times      map[uint8][]*metav1.Time    `json:"times"`
		Routes     map[netip.Prefix]netip.Addr `json:"routes"`
	}
	assert.Equal(t, captureRoundTrip[spec](t, crdtest.RoundTripOptions{}), "")
}
