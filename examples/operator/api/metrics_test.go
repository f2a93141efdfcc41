package api_test

import (
	"testing"

	"k8s.io/client-go/util/workqueue"
	_ "sigs.k8s.io/controller-runtime/pkg/controller" // Sets the workqueue metrics provider.
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	_ "github.com/crdreflect/crdreflect/crd/dump"
	_ "github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	_ "github.com/crdreflect/crdreflect/openapi"
)

// This test cannot be in package main, which links crd/testserver and with it the API
// server's own metrics provider.
func TestImports_KeepWorkqueueMetrics(t *testing.T) {
	// A controller has such a queue unless it uses the priority queue.
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[string]{Name: "fleet"})
	defer queue.ShutDown()
	queue.Add("default/sample")

	for _, family := range assert.Must(metrics.Registry.Gather())(t) {
		if family.GetName() == "workqueue_adds_total" {
			assert.Contains(t, family.String(), `"fleet"`)
			return
		}
	}
	t.Error("controller-runtime's registry has no metric workqueue_adds_total")
}
