//go:build cluster

package certificate

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

type widgetSpec struct {
	Size int32 `json:"size"`
}

// installCRD installs a CRD whose webhook is at the Service default/name. No test
// creates an object, so the API server never calls it.
func installCRD(t *testing.T, name string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	def := crd.Must(crd.For[widgetSpec, crd.None](crd.GVK{Group: name + ".example.com", Version: "v1", Kind: "Widget"}, crd.Options{}))
	def.Spec.Conversion = assert.ParseYAML[*apiextensionsv1.CustomResourceConversion](t, `
strategy: Webhook
webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: `+name+`}}}`)
	assert.Must(install.Apply(t.Context(), testcluster.GetShared(t).Config, install.Options{Release: "1.0.0"}, def))(t)
	return def
}

func getCABundle(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) []byte {
	t.Helper()
	live := assert.Must(testcluster.GetShared(t).NewCRDClient().Get(t.Context(), def.Name, metav1.GetOptions{}))(t)
	return getClientConfig(live).CABundle
}

func getCertificate(t *testing.T, rotator *Rotator) *tls.Certificate {
	t.Helper()
	return assert.Must(rotator.GetCertificate(nil))(t)
}

func patchCRD(t *testing.T, def *apiextensionsv1.CustomResourceDefinition, patch string) {
	t.Helper()
	client := testcluster.GetShared(t).NewCRDClient()
	assert.Must(client.Patch(t.Context(), def.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}))(t)
}

func TestNew_RacingReplicasShareOneCertificate(t *testing.T) {
	def := installCRD(t, "race")
	restConfig := testcluster.GetShared(t).Config
	rotators := assert.Must(parallel.MapWithLimit(8, make([]int, 8), func(int) (*Rotator, error) {
		return New(t.Context(), restConfig, Options{}, def)
	}))(t)
	for _, rotator := range rotators {
		assert.Equal(t, getCertificate(t, rotator).Certificate, getCertificate(t, rotators[0]).Certificate)
	}
	assert.NoError(t, verifyCertificate(getCertificate(t, rotators[0]), getCABundle(t, def), "race.default.svc", time.Now()))

	results := assert.Must(install.Apply(t.Context(), restConfig, install.Options{Release: "1.0.0"}, def))(t)
	assert.Equal(t, results[0].Action, install.Unchanged)
}

func TestStart_RotatesEveryReplica(t *testing.T) {
	def := installCRD(t, "rotate")
	var rotators []*Rotator
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for range 2 {
		rotator := assert.Must(New(t.Context(), testcluster.GetShared(t).Config, Options{}, def))(t)
		// This makes a rotation due, with no certificate near its expiry.
		rotator.config.schedule = schedule{
			validity: 9 * defaultValidity, renewBefore: 3 * defaultValidity, overlap: 3 * time.Second, pollInterval: 100 * time.Millisecond,
		}
		rotators = append(rotators, rotator)
	}
	first := getCertificate(t, rotators[0])
	for _, rotator := range rotators {
		running.Go(func() { _ = rotator.Start(t.Context()) })
	}
	isFirstCARemoved := func(context.Context) (bool, error) {
		caBundle := getCABundle(t, def)
		for _, rotator := range rotators {
			assert.NoError(t, verifyCertificate(getCertificate(t, rotator), caBundle, "rotate.default.svc", time.Now()))
		}
		return verifyCertificate(first, caBundle, "rotate.default.svc", time.Now()) != nil, nil
	}
	assert.NoError(t, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 2*time.Minute, true, isFirstCARemoved))
}

func TestSync_FollowsChangesToCRD(t *testing.T) {
	def := installCRD(t, "follow")
	rotator := assert.Must(New(t.Context(), testcluster.GetShared(t).Config, Options{}, def))(t)
	expectedBundle := getCABundle(t, def)

	patchCRD(t, def, `{"spec":{"conversion":{"webhook":{"clientConfig":{"caBundle":null}}}}}`)
	assert.NoError(t, rotator.syncWithRetry(t.Context()))
	assert.Equal(t, getCABundle(t, def), expectedBundle)

	patchCRD(t, def, `{"metadata":{"annotations":{"cert-manager.io/inject-ca-from":"default/other"}}}`)
	assert.ErrorContains(t, rotator.syncWithRetry(t.Context()), def.Name, "cert-manager.io/inject-ca-from")

	patchCRD(t, def, `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`)
	assert.NoError(t, rotator.syncWithRetry(t.Context()))
}

func TestNew_KeepsKeysOutOfVerboseLog(t *testing.T) {
	def := installCRD(t, "log")
	var log strings.Builder
	ctx := logr.NewContext(t.Context(), funcr.New(func(_, line string) { log.WriteString(line) }, funcr.Options{Verbosity: 10}))
	restConfig := rest.CopyConfig(testcluster.GetShared(t).Config)
	restConfig.ContentType = "application/json"
	for range 2 {
		assert.Must(New(ctx, restConfig, Options{}, def))(t)
	}
	assert.Contains(t, log.String(), "Response Body", "default/log-conversion-certificate")
	for _, keyText := range []string{"PRIVATE KEY", "tls.key", base64.StdEncoding.EncodeToString([]byte("-----BEGIN EC PRIVATE"))} {
		if strings.Contains(log.String(), keyText) {
			t.Errorf("the log contains %q", keyText)
		}
	}
}
