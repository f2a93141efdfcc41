package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/examples/operator/api"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	testcluster.RunTests(m)
}

func TestRunOperator_ReconcilesSample(t *testing.T) {
	var out strings.Builder
	assert.NoError(t, runOperator(t.Context(), "", true, &out))
	assert.Equal(t, out.String(), "Fleet sample is ready, with 2 workers.\n")
}

func TestCRDs_HaveCommentsAndMarkers(t *testing.T) {
	fleets := assert.Must(api.CRDs())(t)[0]
	assert.Equal(t, crdtest.Node(t, fleets, "").Description, "Fleet keeps a number of Workers.")
	crdtest.New(t, fleets).Rejects(t, `spec: {image: a, replicas: 101}`, "spec.replicas")
	crdtest.RoundTrip[api.Fleet](t, fleets, crdtest.RoundTripOptions{})
}

// startOperator runs the operator, and returns a client that reads from its cache.
func startOperator(t *testing.T) client.Client {
	t.Helper()
	operator, done := assert.Must(newOperator(t.Context(), testcluster.GetShared(t).Config))(t), make(chan error)
	go func() { done <- operator.Start(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-done) })
	operator.GetCache().WaitForCacheSync(t.Context())
	return operator.GetClient()
}

// waitUntilScaled waits until the fleet has and reports that many workers.
func waitUntilScaled(t *testing.T, c client.Client, fleet *api.Fleet, count int) []api.Worker {
	t.Helper()
	var workers api.WorkerList
	assert.NoError(
		t,
		wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			if err := c.Get(ctx, client.ObjectKeyFromObject(fleet), fleet); err != nil {
				return false, client.IgnoreNotFound(err)
			}
			err := c.List(ctx, &workers, client.MatchingLabels{fleetLabel: string(fleet.UID)})
			return len(workers.Items) == count && int(fleet.Status.Replicas) == count, err
		}),
	)
	return workers.Items
}

func TestReconciler_ScalesWorkers(t *testing.T) {
	c, fleet := startOperator(t), &api.Fleet{Namespace: "default", GenerateName: "follow-", Spec: api.FleetSpec{Image: "a"}}
	assert.NoError(t, c.Create(t.Context(), fleet))
	owner := metav1.GetControllerOf(&waitUntilScaled(t, c, fleet, 1)[0])
	assert.Equal(t, owner.Kind+"/"+owner.Name, "Fleet/"+fleet.Name)
	for _, count := range []int32{3, 0} {
		before := fleet.DeepCopy()
		fleet.Spec.Replicas = &count
		assert.NoError(t, c.Patch(t.Context(), fleet, client.MergeFrom(before)))
		waitUntilScaled(t, c, fleet, int(count))
	}
}

// Users' own tests may rely on the fake client, so the generic types must suit it.
func TestReconciler_WorksWithFakeClient(t *testing.T) {
	fleet := &api.Fleet{Namespace: "default", Name: "a", UID: "1", Spec: api.FleetSpec{Image: "a", Replicas: new(int32(2))}}
	c := fake.NewClientBuilder().WithScheme(assert.Must(api.NewScheme())(t)).WithObjects(fleet).WithStatusSubresource(fleet).Build()
	assert.Must(reconciler{c}.Reconcile(t.Context(), fleet))(t)
	waitUntilScaled(t, c, fleet, 2)
	assert.Equal(t, meta.IsStatusConditionTrue(fleet.Status.Conditions, readyCondition), true)

	fleet.Spec.Image, fleet.Status = "b", api.FleetStatus{}
	assert.NoError(t, c.Update(t.Context(), fleet))
	assert.Equal(t, fleet.Status.Replicas, 2)
	fleet.Status = api.FleetStatus{}
	assert.NoError(t, c.Status().Update(t.Context(), fleet))
	assert.Equal(t, fleet.Status, api.FleetStatus{})
}
