package integration

import (
	"embed"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
	"github.com/crdreflect/crdreflect/schema"
)

//go:embed apply_atomic_test.go
var tunnelSource embed.FS

type tunnelSpec struct {
	Granular tunnelPeer `json:"granular,omitzero"`
	// +structType=atomic
	MarkedField tunnelPeer       `json:"markedField,omitzero"`
	MarkedType  atomicTunnelPeer `json:"markedType,omitzero"`
	// +mapType=atomic
	MarkedMap  map[string]*tunnelPeer `json:"markedMap,omitempty"`
	Overridden tunnelPeer             `json:"overridden,omitzero"`
	Selector   metav1.LabelSelector   `json:"selector,omitzero"`
	Reference  corev1.ObjectReference `json:"reference,omitzero"`
	Defined    tunnelReference        `json:"defined,omitzero"`
}

type tunnelPeer struct {
	Host string `json:"host,omitempty"`
	Port int32  `json:"port,omitempty"`
}

// +structType=atomic
type atomicTunnelPeer tunnelPeer

type tunnelReference corev1.ObjectReference

type tunnel = object.Of[tunnelSpec, crd.None]

// underivedTunnel stands for the root type of a program that does not derive its CRD.
type underivedTunnel struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec tunnelSpec `json:"spec"`
}

func (u *underivedTunnel) DeepCopyObject() runtime.Object { return object.DeepCopy(u) }

var tunnelGVK = crd.GVK{Group: "apply.example.com", Version: "v1", Kind: "Tunnel"}

// newTunnelClient installs the CRD, and returns a client that uses the type of root for it.
func newTunnelClient(t *testing.T, root runtime.Object) client.Client {
	t.Helper()
	restConfig := testcluster.GetShared(t).Config
	def := assert.Must(crd.ForObject[tunnel](tunnelGVK, crd.Options{Schema: schema.Options{
		Sources:   []schema.Source{schema.Embedded[tunnelSpec](tunnelSource)},
		Overrides: []schema.Override{schema.OverrideField[tunnelSpec]("Overridden", `jsonschema:"mapType=atomic"`)},
		Warn:      func(error) {}, // The descriptions of tunnelReference are lost.
	}}))(t)
	assert.Must(install.Apply(t.Context(), restConfig, install.Options{}, def))(t)
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(tunnelGVK, root)
	metav1.AddToGroupVersion(scheme, tunnelGVK.GroupVersion())
	return assert.Must(client.New(restConfig, client.Options{Scheme: scheme}))(t)
}

func newTunnelSpec() tunnelSpec {
	peer := tunnelPeer{Host: "a", Port: 1}
	requirements := []metav1.LabelSelectorRequirement{{Key: "a", Operator: metav1.LabelSelectorOpExists}}
	return tunnelSpec{
		Granular: peer, MarkedField: peer, MarkedType: atomicTunnelPeer(peer), Overridden: peer,
		MarkedMap: map[string]*tunnelPeer{"a": new(peer), "b": new(peer)},
		Selector:  metav1.LabelSelector{MatchLabels: map[string]string{"a": "b"}, MatchExpressions: requirements},
		Reference: corev1.ObjectReference{Kind: "Pod", Name: "a"},
		Defined:   tunnelReference{Kind: "Pod", Name: "a"},
	}
}

// listAtomicParts returns a pointer into each atomic value of spec, by the path of that value.
func listAtomicParts(spec *tunnelSpec) map[string]any {
	return map[string]any{
		"spec.markedField": &spec.MarkedField.Port,
		"spec.markedType":  &spec.MarkedType.Port,
		"spec.markedMap":   spec.MarkedMap["a"],
		"spec.overridden":  &spec.Overridden.Port,
		"spec.selector":    &spec.Selector.MatchLabels,
		"spec.reference":   &spec.Reference.Name,
		"spec.defined":     &spec.Defined.Name,
	}
}

func TestNewApplyConfiguration_RejectsPartsOfAtomicValuesOfDerivedKind(t *testing.T) {
	c := newTunnelClient(t, &tunnel{})
	assert.NoError(t, c.Create(t.Context(), &tunnel{Namespace: "default", Name: "derived", Spec: newTunnelSpec()}))

	// This object has no managedFields.
	desired := &tunnel{Namespace: "default", Name: "derived", Spec: newTunnelSpec()}
	checkPartialApplies(t, c, desired, &desired.Spec)
}

func TestNewApplyConfiguration_AcceptsPartOfDerivedStructThatWasWrittenEmpty(t *testing.T) {
	c := newTunnelClient(t, &tunnel{})
	stored := &tunnel{Namespace: "default", Name: "empty"}
	empty := assert.Must(object.NewApplyConfiguration(c.Scheme(), stored, &stored.Spec.Granular))(t)
	assert.NoError(t, c.Apply(t.Context(), empty, client.FieldOwner("user")))
	assert.NoError(t, object.DecodeApplyResponse(empty, stored))
	assert.Contains(t, stored.ManagedFields[0].FieldsV1.String(), `"f:granular":{}`)

	stored.Spec.Granular = tunnelPeer{Host: "a", Port: 1}
	partial := assert.Must(object.NewApplyConfiguration(c.Scheme(), stored, &stored.Spec.Granular.Port))(t)
	assert.NoError(t, c.Apply(t.Context(), partial, client.FieldOwner("tuner")))
	assert.NoError(t, object.DecodeApplyResponse(partial, stored))
	assert.Equal(t, stored.Spec.Granular, tunnelPeer{Port: 1})
}

func TestNewApplyConfiguration_RejectsPartsOfAtomicValuesOfStoredObject(t *testing.T) {
	c := newTunnelClient(t, &underivedTunnel{})
	stored := &underivedTunnel{Namespace: "default", Name: "stored", Spec: newTunnelSpec()}
	assert.NoError(t, c.Create(t.Context(), stored))
	checkPartialApplies(t, c, stored, &stored.Spec)
}

// checkPartialApplies checks that a part of an atomic value of spec, the spec of obj, is rejected,
// and that a forced apply of a part of the granular one keeps the rest.
func checkPartialApplies(t *testing.T, c client.Client, obj client.Object, spec *tunnelSpec) {
	t.Helper()
	for path, field := range listAtomicParts(spec) {
		_, err := object.NewApplyConfiguration(c.Scheme(), obj, field)
		assert.ErrorContains(t, err, "a pointer selects part of "+path+", ", "atomic")
	}
	spec.Granular.Port = 2
	spec.MarkedField.Port = 3
	expected := object.DeepCopy(spec)
	configuration := assert.Must(object.NewApplyConfiguration(c.Scheme(), obj, &spec.Granular.Port, &spec.MarkedField))(t)
	assert.NoError(t, c.Apply(t.Context(), configuration, client.FieldOwner("tuner"), client.ForceOwnership))
	assert.NoError(t, object.DecodeApplyResponse(configuration, obj))
	assert.Equal(t, spec, expected)
}
