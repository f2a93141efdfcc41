package crdtest_test

import (
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNewTypeConverter_UsesJSONOfGoValue(t *testing.T) {
	type spec struct {
		Address netip.Addr     `json:"address"`
		Weights map[uint8]bool `json:"weights" jsonschema:"maxProperties=4"`
		Count   int64          `json:"count,string"`
		Ports   []widgetPort   `json:"ports" jsonschema:"listType=map,listMapKey=name,maxItems=4"`
	}
	converter := crdtest.NewTypeConverter(t, crd.Must(crd.For[spec, crd.None](widgetGVK, crd.Options{})))
	widget := &object.Of[spec, crd.None]{Finalizers: []string{"example.com/a"}}
	widget.SetGroupVersionKind(widgetGVK)
	widget.Spec = spec{Address: netip.IPv6Loopback(), Weights: map[uint8]bool{7: true}, Count: 3, Ports: []widgetPort{{Name: "http"}}}

	value := assert.Must(converter.ObjectToTyped(widget))(t)
	assert.Contains(t, assert.Must(value.ToFieldSet())(t).String(),
		`.spec.ports[name="http"].name`, ".spec.weights.7", `.metadata.finalizers[="example.com/a"]`)
	assert.Equal(t, assert.ToJSONValue(t, assert.Must(converter.TypedToObject(value))(t)), assert.ToJSONValue(t, widget))
}

func TestNewTypeConverter_ReturnsErrorForOtherKind(t *testing.T) {
	_, err := crdtest.NewTypeConverter(t, newTwoVersionCRD()).ObjectToTyped(&corev1.Pod{APIVersion: "v1", Kind: "Pod"})
	assert.ErrorContains(t, err, "Pod")
}

func TestNewTypeConverter_EndsTestForInvalidCRDs(t *testing.T) {
	assert.Contains(t, assert.CaptureFailures(t, func(t testing.TB) { crdtest.NewTypeConverter(t) }), "crdtest.NewTypeConverter: ")
	assert.Contains(t, assert.CaptureFailures(t, func(t testing.TB) { crdtest.NewTypeConverter(t, nil) }), "nil")
}
