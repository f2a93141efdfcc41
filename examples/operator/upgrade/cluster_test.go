//go:build cluster

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	testcluster.RunTests(m)
}

// runInBothReplicas calls start concurrently with the index of each replica.
func runInBothReplicas(t *testing.T, start func(ctx context.Context, restConfig *rest.Config, index int) error) {
	t.Helper()
	restConfig := testcluster.GetShared(t).Config
	var group errgroup.Group
	for index := range 2 {
		group.Go(func() error { return start(t.Context(), restConfig, index) })
	}
	assert.NoError(t, group.Wait())
}

func TestUpgrade_LosesNoValue(t *testing.T) {
	runInBothReplicas(t, func(ctx context.Context, restConfig *rest.Config, _ int) error {
		return installRelease1(ctx, restConfig)
	})
	stub := newMeterStub("v1alpha1")
	stub.Object["spec"] = map[string]any{}
	assert.Must(testcluster.GetShared(t).NewObjectClient(buildAlphaCRD(), "v1alpha1").Create(t.Context(), stub, metav1.CreateOptions{}))(t)
	var isOutageExpected atomic.Bool
	host := &writer{version: "v1alpha1", path: "spec.host", isApply: true}
	zone := &writer{version: "v1alpha1", path: "spec.zone"}
	cores := &writer{version: "v1alpha1", path: "status.cores"}
	oldClients := startWriters(t, &isOutageExpected, host, zone, cores)
	oldClients.waitForWrites(t)

	// Requests fail between the installation of release 2 and the start of its first webhook server.
	isOutageExpected.Store(true)
	webhookService := startService(t)
	var replicas [2]*replica
	runInBothReplicas(t, func(ctx context.Context, restConfig *rest.Config, index int) (err error) {
		config := newLoopbackConfig(webhookService.port, webhookService.replicaPorts[index])
		config.certificate.Validity = 45 * time.Second
		config.requestTimeout = 5 * time.Second
		replicas[index], err = startReplica(ctx, restConfig, config)
		if err == nil {
			t.Cleanup(func() { _ = replicas[index].stop() })
		}
		return err
	})
	oldClients.waitForWrites(t)
	isOutageExpected.Store(false)
	newClients := startWriters(t, &isOutageExpected,
		&writer{version: "v1", path: "spec.owner", isApply: true}, &writer{version: "v1", path: "spec.comment"},
		&writer{version: "v1", path: "status.message"})
	for _, r := range replicas {
		assert.Equal(t, assert.Must(r.waitUntilMigrated())(t).StoredVersions, []string{"v1"})
	}
	waitForRotation(t, webhookService)
	oldClients.waitForWrites(t)
	newClients.waitForWrites(t)
	for index := range replicas {
		assert.Equal(t, webhookService.connectionCounts[index].Load() > 0, true)
	}

	oldClients.stop()
	for _, w := range oldClients.writers {
		assert.Must(w.readObject(t.Context(), t))(t)
	}
	runInBothReplicas(t, func(ctx context.Context, restConfig *rest.Config, _ int) error {
		return installRelease3(ctx, restConfig)
	})
	for _, r := range replicas {
		assert.NoError(t, r.stop())
	}
	newClients.waitForWrites(t)
	newClients.stop()

	var final *unstructured.Unstructured
	for _, w := range newClients.writers {
		final = assert.Must(w.readObject(t.Context(), t))(t)
	}
	spec, status := final.Object["spec"].(map[string]any), final.Object["status"].(map[string]any)
	assert.Equal(t, []any{spec["target"], spec["zone"]}, []any{host.possibleValues[0], zone.possibleValues[0]})
	assert.Equal[any](t, status["millicores"], int64(math.Round(cores.possibleValues[0].(float64)*1000)))

	stub = newMeterStub("v1")
	stub.Object["spec"] = map[string]any{"target": "other"}
	_, err := newClients.writers[0].resource.Apply(t.Context(), sharedMeterName, stub, metav1.ApplyOptions{FieldManager: "other"})
	assert.Equal(t, apierrors.IsConflict(err), true)
	assert.ErrorContains(t, err, host.getManager(), ".spec.target")
}

// waitForRotation returns once the first CA has left the caBundle. Until then it verifies both replicas
// against the caBundle, because the API server keeps its connections open and would not notice.
func waitForRotation(t *testing.T, webhookService *service) {
	t.Helper()
	var firstCA *x509.Certificate
	waitUntil(t, "the rotation of the certificate", func() bool {
		live := assert.Must(testcluster.GetShared(t).NewCRDClient().Get(t.Context(), buildV1CRD().Name, metav1.GetOptions{}))(t)
		caBundle := live.Spec.Conversion.Webhook.ClientConfig.CABundle
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: assert.Must(cert.NewPoolFromBytes(caBundle))(t)}}
		for index := range webhookService.replicaPorts {
			assert.NoError(t, assert.Must(dialer.DialContext(t.Context(), "tcp", webhookService.getReplicaAddress(index)))(t).Close())
		}
		oldestCA := assert.Must(cert.ParseCertsPEM(caBundle))(t)[0]
		if firstCA == nil {
			firstCA = oldestCA
		}
		return !oldestCA.Equal(firstCA)
	})
}
