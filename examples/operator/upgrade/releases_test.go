package main

import (
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRelease2_ServesWebhookAfterFailedMigration(t *testing.T) {
	restConfig := testserver.New(t).Config
	assert.NoError(t, installRelease1(t.Context(), restConfig))
	c := assert.Must(client.New(restConfig, client.Options{Scheme: assert.Must(newScheme())(t)}))(t)
	assert.NoError(t, c.Create(t.Context(), &alphaMeter{Namespace: "default", Name: "meter", Spec: alphaSpec{Host: "node-1"}}))

	port := assert.Must(findFreePort())(t)
	config := newLoopbackConfig(port, port)
	config.requestTimeout = -time.Second // Migrate rejects it.
	replica := assert.Must(startReplica(t.Context(), restConfig, config))(t)
	t.Cleanup(func() { assert.NoError(t, replica.stop()) })
	if _, err := replica.waitUntilMigrated(); err == nil {
		t.Fatal("expected Migrate to fail")
	}

	var converted meter
	assert.NoError(t, c.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "meter"}, &converted))
	assert.Equal(t, converted.Spec.Target, "node-1")
}
