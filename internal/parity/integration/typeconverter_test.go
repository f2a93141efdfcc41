package integration

import (
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/applyconfigurations"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newFakeRouterClient(t *testing.T) client.Client {
	t.Helper()
	def := assert.Must(crd.ForObject[router](routerGVK, crd.Options{}))(t)
	scheme := newRouterScheme(t)
	c := fake.NewClientBuilder().
		WithScheme(scheme).
		WithTypeConverters(crdtest.NewTypeConverter(t, def), applyconfigurations.NewTypeConverter(scheme)).
		WithStatusSubresource(&router{}).
		WithReturnManagedFields().
		Build()
	return c
}

// applyOutcome is what one client has stored after an apply.
type applyOutcome struct {
	IsConflict bool
	Spec       any
}

// applyRoutes makes two managers add, change and remove the items of a map list.
func applyRoutes(t *testing.T, c client.Client) (outcomes []applyOutcome, stored *router) {
	t.Helper()
	for _, step := range []struct {
		manager string
		routes  []route
	}{
		{"first", []route{{Name: "a", Backend: "web"}, {Name: "b", Backend: "api"}}},
		{"second", []route{{Name: "a", Weight: 5}, {Name: "c", Backend: "admin"}}},
		{"second", []route{{Name: "b", Backend: "conflicting"}}},
		{"first", []route{{Name: "a", Backend: "changed"}}},
	} {
		r := &router{Namespace: "default", Name: "merged"}
		r.Spec = routerSpec{Routes: step.routes, Address: netip.IPv6Loopback(), Weights: map[uint8]string{1: "a"}}
		configuration := assert.Must(object.NewApplyConfiguration(c.Scheme(), r, &r.Spec))(t)
		err := c.Apply(t.Context(), configuration, client.FieldOwner(step.manager))
		if !apierrors.IsConflict(err) {
			assert.NoError(t, err)
		}
		stored = &router{}
		assert.NoError(t, c.Get(t.Context(), client.ObjectKeyFromObject(r), stored))
		outcomes = append(outcomes, applyOutcome{IsConflict: err != nil, Spec: assert.ToJSONValue(t, stored.Spec)})
	}
	return outcomes, stored
}

func TestNewTypeConverter_FakeClientMergesLikeServer(t *testing.T) {
	expectedOutcomes, expected := applyRoutes(t, newRouterClient(t))
	actualOutcomes, actual := applyRoutes(t, newFakeRouterClient(t))

	assert.Equal(t, actualOutcomes, expectedOutcomes)
	assert.Equal(t, actualOutcomes[2].IsConflict, true)
	assert.MatchesYAML(t, actual.Spec.Routes, `[{name: a, backend: changed, weight: 5}, {name: c, backend: admin}]`)
	for _, manager := range []string{"first", "second"} {
		assert.Equal(t, assert.ToJSONValue(t, getOwnedFields(actual, manager)), assert.ToJSONValue(t, getOwnedFields(expected, manager)))
	}
}

func TestNewTypeConverter_FakeClientCreatesAndUpdates(t *testing.T) {
	c := newFakeRouterClient(t)
	assert.NoError(t, c.Create(t.Context(), &corev1.ConfigMap{Namespace: "default", Name: "built-in"}))

	r := &router{Namespace: "default", Name: "typed", Spec: routerSpec{Weights: map[uint8]string{1: "a"}}}
	assert.NoError(t, c.Create(t.Context(), r, client.FieldOwner("creator")))
	r.Spec.Routes = []route{{Name: "a"}}
	assert.NoError(t, c.Update(t.Context(), r, client.FieldOwner("updater")))
	assert.MatchesYAML(t, getOwnedFields(r, "updater"), `f:spec: {f:routes: {.: {}, 'k:{"name":"a"}': {.: {}, f:name: {}}}}`)
}
