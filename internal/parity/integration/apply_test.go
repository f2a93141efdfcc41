package integration

import (
	"encoding/json"
	"net/netip"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

type (
	routerSpec struct {
		Paused   bool             `json:"paused,omitempty"`
		Address  netip.Addr       `json:"address,omitzero"`
		Weights  map[uint8]string `json:"weights,omitempty" jsonschema:"maxProperties=16"`
		Replicas *int32           `json:"replicas,omitempty"`
		Routes   []route          `json:"routes,omitempty" jsonschema:"listType=map,listMapKey=name"`
	}
	route struct {
		Name    string `json:"name"`
		Backend string `json:"backend,omitempty"`
		Weight  int32  `json:"weight,omitempty"`
	}
	routerStatus struct {
		Address netip.Addr `json:"address,omitzero"`
		Message string     `json:"message,omitempty"`
	}
	router = object.Of[routerSpec, routerStatus]

	handWrittenRouter struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`

		Spec routerSpec `json:"spec"`
	}
)

func (r *handWrittenRouter) DeepCopyObject() runtime.Object { return object.DeepCopy(r) }

var routerGVK = crd.GVK{Group: "apply.example.com", Version: "v1", Kind: "Router"}

func newRouterScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	assert.NoError(t, clientscheme.AddToScheme(scheme))
	assert.NoError(t, object.AddToScheme[routerSpec, routerStatus](scheme, routerGVK))
	return scheme
}

func newRouterClient(t *testing.T) client.Client {
	t.Helper()
	restConfig := testcluster.GetShared(t).Config
	def := assert.Must(crd.ForObject[router](routerGVK, crd.Options{}))(t)
	assert.Must(install.Apply(t.Context(), restConfig, install.Options{}, def))(t)
	return assert.Must(client.New(restConfig, client.Options{Scheme: newRouterScheme(t)}))(t)
}

// getOwnedFields returns the managed fields of one manager.
func getOwnedFields(obj client.Object, manager string) json.RawMessage {
	for _, entry := range obj.GetManagedFields() {
		if entry.Manager == manager {
			return entry.FieldsV1.GetRawBytes()
		}
	}
	return nil
}

func TestNewApplyConfiguration_EachManagerOwnsWhatItSelected(t *testing.T) {
	c := newRouterClient(t)
	r := &router{Namespace: "default", Name: "shared"}
	r.Spec = routerSpec{Replicas: new(int32(2)), Routes: []route{{Name: "a", Backend: "web"}, {Name: "b", Backend: "api"}}}
	r.Status.Message = "ready"
	handWritten := &handWrittenRouter{Name: r.Name, Spec: routerSpec{Routes: []route{{Name: "a", Backend: "ignored", Weight: 5}}}}
	handWrittenScheme := runtime.NewScheme()
	handWrittenScheme.AddKnownTypeWithName(routerGVK, handWritten)

	first := assert.Must(object.NewApplyConfiguration(c.Scheme(), r, &r.Spec.Paused, &r.Spec.Routes[0].Backend))(t)
	assert.NoError(t, c.Apply(t.Context(), first, client.FieldOwner("first")))
	second := assert.Must(object.NewApplyConfiguration(handWrittenScheme, handWritten, &handWritten.Spec.Routes[0].Weight))(t)
	assert.NoError(t, client.NewNamespacedClient(c, "default").Apply(t.Context(), second, client.FieldOwner("second")))
	status := assert.Must(object.NewApplyConfiguration(c.Scheme(), r, &r.Status))(t)
	assert.NoError(t, c.Status().Apply(t.Context(), status, client.FieldOwner("status")))

	var stored router
	assert.NoError(t, object.DecodeApplyResponse(status, &stored))
	assert.MatchesYAML(t, stored.Spec, `{routes: [{name: a, backend: web, weight: 5}]}`)
	assert.MatchesYAML(t, getOwnedFields(&stored, "first"),
		`f:spec: {f:paused: {}, f:routes: {'k:{"name":"a"}': {.: {}, f:name: {}, f:backend: {}}}}`)
	assert.MatchesYAML(t, getOwnedFields(&stored, "second"), `f:spec: {f:routes: {'k:{"name":"a"}': {.: {}, f:name: {}, f:weight: {}}}}`)
	assert.MatchesYAML(t, getOwnedFields(&stored, "status"), `f:status: {f:message: {}}`)

	r.Spec.Paused = true
	conflicting := assert.Must(object.NewApplyConfiguration(c.Scheme(), r, &r.Spec.Paused))(t)
	assert.Equal(t, apierrors.IsConflict(c.Apply(t.Context(), conflicting, client.FieldOwner("third"))), true)
}

func TestNewApplyConfiguration_DetectsAtomicListOfStoredObject(t *testing.T) {
	for _, listType := range []string{"atomic", "map"} {
		gvk := crd.GVK{Group: listType + ".apply.example.com", Version: "v1", Kind: "Router"}
		def := assert.Must(crd.ForObject[router](gvk, crd.Options{}))(t)
		if listType == "atomic" {
			properties := def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
			routes := properties["routes"]
			routes.XListType, routes.XListMapKeys = nil, nil
			properties["routes"] = routes
		}
		restConfig := testcluster.GetShared(t).Config
		assert.Must(install.Apply(t.Context(), restConfig, install.Options{}, def))(t)
		scheme := runtime.NewScheme()
		assert.NoError(t, object.AddToScheme[routerSpec, routerStatus](scheme, gvk))
		r := &router{Namespace: "default", Name: "a", Spec: routerSpec{Routes: []route{{Name: "a"}, {Name: "b"}}}}
		assert.NoError(t, assert.Must(client.New(restConfig, client.Options{Scheme: scheme}))(t).Create(t.Context(), r))

		_, err := object.NewApplyConfiguration(scheme, r, &r.Spec.Routes[0].Weight)
		if listType == "atomic" {
			assert.ErrorContains(t, err, "spec.routes, which is atomic")
		} else {
			assert.NoError(t, err)
		}
	}
}

func TestOf_WorksWithCreateOrPatch(t *testing.T) {
	fakeClient := fake.NewClientBuilder().WithScheme(newRouterScheme(t)).WithStatusSubresource(&router{}).Build()
	for name, c := range map[string]client.Client{"server": newRouterClient(t), "fake": fakeClient} {
		t.Run(name, func(t *testing.T) {
			r := &router{Namespace: "default", Name: "patched"}
			for _, step := range []struct{ address, message string }{{"10.0.0.1", ""}, {"10.0.0.2", "pending"}, {"10.0.0.3", ""}} {
				assert.Must(controllerutil.CreateOrPatch(t.Context(), c, r, func() error {
					address := netip.MustParseAddr(step.address)
					r.Spec = routerSpec{Address: address, Weights: map[uint8]string{1: step.address}}
					r.Status = routerStatus{Address: address, Message: step.message}
					return nil
				}))(t)
			}
			var stored router
			assert.NoError(t, c.Get(t.Context(), client.ObjectKeyFromObject(r), &stored))
			assert.MatchesYAML(t, stored.Spec, `{address: 10.0.0.3, weights: {"1": 10.0.0.3}}`)
			assert.MatchesYAML(t, stored.Status, `{address: 10.0.0.3}`)
		})
	}
}
