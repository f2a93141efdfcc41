package crd_test

import (
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type (
	mergedSpec struct {
		Peer       mergedPeer             `json:"peer"`
		PeerByName map[string]*mergedPeer `json:"peerByName"`
		Peers      []mergedPeer           `json:"peers" jsonschema:"listType=map,listMapKey=host"`
		Untagged   []mergedPeer           `json:"untagged"`
		Names      []string               `json:"names" jsonschema:"listType=set"`
		Conditions []metav1.Condition     `json:"conditions"`
	}
	mergedPeer struct {
		Host string `json:"host"`
		Port int32  `json:"port"`
	}
)

func TestForType_MakesApplyConfigurationRejectPartsOfAtomicValues(t *testing.T) {
	obj := &object.Of[mergedSpec, crd.None]{Name: "a", Finalizers: []string{"a"}, Spec: mergedSpec{
		PeerByName: map[string]*mergedPeer{"a": {}}, Peers: []mergedPeer{{}}, Untagged: []mergedPeer{{}},
		Names: []string{"a"}, Conditions: []metav1.Condition{{}},
	}}
	spec := &obj.Spec
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Merged"}
	scheme := runtime.NewScheme()
	assert.NoError(t, object.AddToScheme[mergedSpec, crd.None](scheme, gvk))
	applyAfterDeriving := func(field any, overrides ...schema.Override) error {
		assert.Must(crd.ForType(reflect.TypeOf(obj), gvk, crd.Options{Schema: schema.Options{Overrides: overrides}}))(t)
		_, err := object.NewApplyConfiguration(scheme, obj, field, &obj.Finalizers[0])
		return err
	}
	for _, testCase := range []struct {
		goName, keywords string
		field            any
		expected         string
	}{
		{"Peer", "mapType=atomic", &spec.Peer.Port, "spec.peer, which is atomic"},
		{"PeerByName", "mapType=atomic", spec.PeerByName["a"], "spec.peerByName, which is atomic"},
		{"PeerByName", "values.mapType=atomic", &spec.PeerByName["a"].Port, "spec.peerByName.a, which is atomic"},
		{"Peers", "items.mapType=atomic", &spec.Peers[0].Port, "spec.peers[0], which is atomic"},
		{"Peers", "listType=map,listMapKey=port", &spec.Peers[0].Port, `gives other map keys than ["host"]`},
		{"Names", "listType=atomic", &spec.Names[0], "spec.names, which the derived CRD makes atomic"},
		{"Conditions", "listType=atomic", &spec.Conditions[0], "spec.conditions, which the derived CRD makes atomic"},
		{"Conditions", "schemaless", &spec.Conditions[0], "spec.conditions, which the derived CRD makes atomic"},
	} {
		override := schema.OverrideField[mergedSpec](testCase.goName, `jsonschema:"`+testCase.keywords+`"`)
		assert.ErrorContains(t, applyAfterDeriving(testCase.field, override), testCase.expected)
		assert.NoError(t, applyAfterDeriving(testCase.field))
	}

	// The derived CRD makes no further selection valid.
	override := schema.OverrideField[mergedSpec]("Untagged", `jsonschema:"listType=map,listMapKey=host"`)
	assert.ErrorContains(t, applyAfterDeriving(&spec.Untagged[0], override), "whose map keys are unknown")
}
