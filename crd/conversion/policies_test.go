//go:build cluster

package conversion_test

import (
	"context"
	"os"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

// installPolicies binds the documented policies to objects with the label guarded. They stay installed, because
// their removal would take effect at an unknown time during another test.
func installPolicies(t *testing.T) {
	const actions = "  validationActions: [Deny]\n"
	policies := strings.ReplaceAll(string(assert.Must(os.ReadFile("testdata/policies.yaml"))(t)),
		actions, actions+"  matchResources: {objectSelector: {matchLabels: {guarded: a}}}\n")
	assert.Must(testcluster.GetShared(t).Kubectl(t, policies, "apply", "-f", "-"))(t)
}

func TestPolicies_RejectWritesThatConversionCannot(t *testing.T) {
	def := installMeter(t, newGuardedConverter(t), "v2")
	spoke, hub := newVersionClient(t, def, "v1", "edited"), newVersionClient(t, def, "v2", "edited")
	installPolicies(t)
	hub.createObject(`{metadata: {labels: {guarded: a}}, spec: {tier: basic}}`)
	hub.updateObject(`status: {phase: Down}`, "status")
	newVersionClient(t, def, "v2", "large").createObject(oversizedSpec)
	writeOversized := func(version string) error {
		client := newVersionClient(t, def, version, "large")
		object := client.getObject()
		object.SetLabels(map[string]string{"guarded": "a"})
		_, err := client.resource.Update(t.Context(), object, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	waitUntil(t, func(context.Context) bool {
		return spoke.editAnnotation(`"basic"`, `"premium"`, metav1.DryRunAll) != nil && writeOversized("v1") != nil
	})

	assert.ErrorContains(t, spoke.editAnnotation(`"basic"`, `"premium"`), "spec.tier is immutable")
	assert.ErrorContains(t, spoke.editAnnotation(`"format":1`, `"format":0`), "spec.tier is immutable")
	assert.ErrorContains(t, spoke.editAnnotation(`"Down"`, `"Up"`), "only through the status subresource")
	for _, version := range []string{"v1", "v2"} {
		assert.ErrorContains(t, writeOversized(version), "exceed the 256 KiB")
	}
	spoke.updateObject(`spec: {host: h}`)
	hub.updateObject(`status: {phase: Up}`, "status")
	assertContent(t, hub.getObject(), `{spec: {host: h, tier: basic}, status: {phase: Up}}`)
}
