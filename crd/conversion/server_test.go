package conversion_test

import (
	"context"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

// versionClient reads and writes one object in one version.
type versionClient struct {
	t             *testing.T
	resource      dynamic.ResourceInterface
	version, name string
}

func newVersionClient(t *testing.T, def *apiextensionsv1.CustomResourceDefinition, version, name string) versionClient {
	return versionClient{t, testcluster.GetShared(t).NewObjectClient(def, version), version, name}
}

func (c versionClient) getObject() *unstructured.Unstructured {
	c.t.Helper()
	return assert.Must(c.resource.Get(c.t.Context(), c.name, metav1.GetOptions{}))(c.t)
}

func (c versionClient) newObject(content string) *unstructured.Unstructured {
	object := newObject(c.t, c.version, content)
	object.SetName(c.name)
	return object
}

func (c versionClient) createObject(content string) {
	c.t.Helper()
	assert.Must(c.resource.Create(c.t.Context(), c.newObject(content), metav1.CreateOptions{}))(c.t)
}

func (c versionClient) updateObject(content string, subresources ...string) {
	c.t.Helper()
	edited := replaceContent(c.t, c.getObject(), content)
	assert.Must(c.resource.Update(c.t.Context(), edited, metav1.UpdateOptions{}, subresources...))(c.t)
}

func (c versionClient) applyObject(manager, content string, subresources ...string) error {
	_, err := c.resource.Apply(c.t.Context(), c.name, c.newObject(content), metav1.ApplyOptions{FieldManager: manager}, subresources...)
	return err
}

// installMeter installs the CRD with its webhook, and removes both when the test ends.
func installMeter(t *testing.T, converter *conversion.Converter, storageVersion string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return installWithWebhook(t, converter, storageVersion, converter)
}

// installWithWebhook is installMeter with handler in place of the converter's own webhook.
func installWithWebhook(
	t *testing.T, converter *conversion.Converter, storageVersion string, handler http.Handler,
) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	webhook := httptest.NewTLSServer(handler)
	t.Cleanup(webhook.Close)
	caBundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	clientConfig := &apiextensionsv1.WebhookClientConfig{URL: &webhook.URL, CABundle: caBundle}
	def := assert.Must(crd.Merge(crd.MergeOptions{
		StorageVersion: storageVersion,
		Webhook:        &apiextensionsv1.WebhookConversion{ClientConfig: clientConfig},
	}, converter.ListDefinitions()...))(t)
	cluster := testcluster.GetShared(t)
	crds := cluster.NewCRDClient()
	assert.Must(crds.Create(t.Context(), def, metav1.CreateOptions{}))(t)
	t.Cleanup(func() {
		assert.NoError(t, crds.Delete(context.Background(), def.Name, metav1.DeleteOptions{}))
		waitUntil(t, func(ctx context.Context) bool {
			_, err := crds.Get(ctx, def.Name, metav1.GetOptions{})
			return apierrors.IsNotFound(err)
		})
	})
	// Until the CRD is established, the server's cache may still have that of the previous test, which can be listed too.
	waitUntil(t, func(ctx context.Context) bool {
		live, err := crds.Get(ctx, def.Name, metav1.GetOptions{})
		return err == nil && apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established)
	})
	waitUntil(t, func(ctx context.Context) bool {
		_, err := cluster.NewObjectClient(def, storageVersion).List(ctx, metav1.ListOptions{})
		return err == nil
	})
	return def
}

func waitUntil(t *testing.T, condition func(context.Context) bool) {
	t.Helper()
	assert.NoError(t, wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, 2*time.Minute, true,
		func(ctx context.Context) (bool, error) { return condition(ctx), nil }))
}

func TestConverter_OnAPIServer(t *testing.T) {
	scenarios := map[string]func(t *testing.T, spoke, hub versionClient){
		"update": checkUpdates, "status": checkStatusUpdates, "apply": checkApply, "apply-status": checkStatusApply,
		"apply-removal": checkApplyRemoval, "defaults": checkDefaults, "invalid": checkInvalidAnnotation,
	}
	for _, storageVersion := range []string{"v1", "v2", "v1alpha1"} {
		t.Run("stored as "+storageVersion, func(t *testing.T) {
			def := installMeter(t, newMeterConverter(t), storageVersion)
			for name, scenario := range scenarios {
				t.Run(name, func(t *testing.T) {
					scenario(t, newVersionClient(t, def, "v1", name), newVersionClient(t, def, "v2", name))
				})
			}
		})
	}
}

func checkUpdates(t *testing.T, spoke, hub versionClient) {
	hub.createObject(`spec: {tier: premium, limit: 5000000000, listeners: [{name: a, weight: 1}, {name: b, weight: 2}],
  steps: [{run: r, timeout: 4}]}`)
	spoke.updateObject(`spec: {host: h, legacy: l, ports: [{id: b, note: x}], steps: [{run: r}]}`)
	const expected = `spec: {tier: premium, limit: 5000000000, endpoint: {host: h}, listeners: [{name: b, weight: 2}],
  steps: [{run: r, timeout: 4}], `
	assertContent(t, hub.getObject(), expected+`retries: 3}`)
	hub.updateObject(strings.Replace(expected, "run: r", "run: r, shell: bash", 1) + `retries: 1}`)
	assertContent(t, spoke.getObject(), `spec: {host: h, legacy: l, ports: [{id: b, note: x}], steps: [{run: r, shell: bash}]}`)

	for _, client := range []versionClient{spoke, hub} {
		before := client.getObject()
		after := assert.Must(client.resource.Update(t.Context(), before, metav1.UpdateOptions{}))(t)
		assert.Equal(t, after, before)
	}
}

func checkStatusUpdates(t *testing.T, spoke, hub versionClient) {
	hub.createObject(`spec: {tier: premium}`)
	hub.updateObject(`status: {phase: Up}`, "status")
	spoke.updateObject(`{}`, "status")
	spoke.updateObject(`status: {cores: 0.12345}`, "status")
	assertContent(t, hub.getObject(), `{spec: {tier: premium, retries: 3}, status: {millicores: 123, phase: Up}}`)
	hub.updateObject(`status: {millicores: 123, phase: Down}`, "status")
	hub.updateObject(`spec: {tier: premium, comment: c}`)
	spoke.updateObject(`spec: {legacy: l}`)
	assertContent(t, spoke.getObject(), `{spec: {legacy: l}, status: {cores: 0.12345}}`)
	assertContent(t, hub.getObject(), `{spec: {tier: premium, retries: 3, comment: c}, status: {millicores: 123, phase: Down}}`)
	assert.Equal(t, hub.getObject().GetGeneration(), 3)

	hub.updateObject(`status: {millicores: 500}`, "status")
	assertContent(t, spoke.getObject(), `{spec: {legacy: l}, status: {cores: 0.5}}`)
}

func checkApply(t *testing.T, spoke, hub versionClient) {
	const annotated = `metadata: {annotations: {note: a}}, `
	assert.NoError(t, spoke.applyObject("old", `{`+annotated+`spec: {host: h, legacy: l, limit: 1, ports: [{id: a, note: x}]}}`))
	assert.NoError(t, hub.applyObject("new", `{metadata: {labels: {a: b}},
  spec: {comment: c, listeners: [{name: a, weight: 1}, {name: b, weight: 2}]}}`))
	assert.NoError(t, spoke.applyObject("old", `{`+annotated+`spec: {host: h2, legacy: l2, ports: [{id: a, note: x}]}}`))
	assert.NoError(t, spoke.applyObject("old", `spec: {host: h2, legacy: l2, ports: [{id: a, note: x}]}`))
	assert.NoError(t, hub.applyObject("new", `spec: {comment: c2, listeners: [{name: a, weight: 1}]}`))
	assertContent(t, spoke.getObject(), `spec: {host: h2, legacy: l2, ports: [{id: a, note: x}]}`)
	assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3, endpoint: {host: h2}, comment: c2, listeners: [{name: a, weight: 1}]}`)

	err := hub.applyObject("other", `spec: {endpoint: {host: h3}}`)
	assert.Equal(t, apierrors.IsConflict(err), true)
	for _, managed := range hub.getObject().GetManagedFields() {
		if strings.Contains(managed.FieldsV1.String(), conversion.Annotation) {
			t.Errorf("manager %s owns the annotation", managed.Manager)
		}
	}
}

func checkStatusApply(t *testing.T, spoke, hub versionClient) {
	spoke.createObject(`spec: {legacy: l}`)
	for _, cores := range []string{"0.5", "0.12345"} {
		assert.NoError(t, spoke.applyObject("old", `status: {cores: `+cores+`}`, "status"))
		assert.NoError(t, hub.applyObject("new", `status: {phase: Up`+cores+`}`, "status"))
	}
	assertContent(t, spoke.getObject(), `{spec: {legacy: l}, status: {cores: 0.12345}}`)
	assertContent(t, hub.getObject(), `{spec: {tier: basic, retries: 3}, status: {millicores: 123, phase: Up0.12345}}`)
}

func checkApplyRemoval(t *testing.T, spoke, hub versionClient) {
	assert.NoError(t, hub.applyObject("new", `spec: {tier: basic, comment: c}`))
	assert.NoError(t, spoke.applyObject("old", `spec: {legacy: l, ports: [{id: a, note: x}]}`))
	assert.NoError(t, spoke.applyObject("old", `spec: {ports: [{id: a, note: x}]}`))
	assertContent(t, spoke.getObject(), `spec: {ports: [{id: a, note: x}]}`)
	assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3, comment: c, listeners: [{name: a}]}`)
}

func checkDefaults(t *testing.T, spoke, hub versionClient) {
	spoke.createObject(`spec: {host: h}`)
	assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3, endpoint: {host: h}}`)
	assert.Equal(t, getAnnotation(spoke.getObject())+getAnnotation(hub.getObject()), "")
}

func checkInvalidAnnotation(t *testing.T, spoke, hub versionClient) {
	object := annotateObject(spoke.newObject(`spec: {}`), `{"format":1,"values":[{"version":"v2","path":"spec.retries","value":"many"}]}`)
	assert.Must(spoke.resource.Create(t.Context(), object, metav1.CreateOptions{}))(t)
	assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3}`)
	assert.Must(hub.resource.List(t.Context(), metav1.ListOptions{}))(t)
}
