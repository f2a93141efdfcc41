package conversion_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// The webhook never sees the previous object. These tests pin what follows from that.

// newGuardedConverter returns a converter whose hub alone has an immutable field and a status field.
func newGuardedConverter(t *testing.T) *conversion.Converter {
	return newConverter(t, `{spec: {type: object, properties: {host: {type: string}}}, status: {type: object}}`, `
spec:
  type: object
  properties:
    host: {type: string}
    comment: {type: string}
    tier: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}
status: {type: object, properties: {phase: {type: string}}}`)
}

// editAnnotation replaces text in the conversion annotation by an update of the main resource.
func (c versionClient) editAnnotation(text, replacement string, dryRun ...string) error {
	c.t.Helper()
	object := c.getObject()
	assert.Contains(c.t, getAnnotation(object), text)
	annotateObject(object, strings.Replace(getAnnotation(object), text, replacement, 1))
	_, err := c.resource.Update(c.t.Context(), object, metav1.UpdateOptions{DryRun: dryRun})
	return err
}

func TestAnnotation_EditPassesTransitionRuleAndStatusSubresource(t *testing.T) {
	def := installMeter(t, newGuardedConverter(t), "v2")
	spoke, hub := newVersionClient(t, def, "v1", "edited"), newVersionClient(t, def, "v2", "edited")
	hub.createObject(`spec: {tier: basic}`)
	hub.updateObject(`status: {phase: Down}`, "status")
	_, err := hub.resource.Update(t.Context(), replaceContent(t, hub.getObject(), `spec: {tier: premium}`), metav1.UpdateOptions{})
	assert.ErrorContains(t, err, "is immutable")

	assert.NoError(t, spoke.editAnnotation(`"basic"`, `"premium"`))
	assert.NoError(t, spoke.editAnnotation(`"Down"`, `"Up"`))
	assertContent(t, hub.getObject(), `{spec: {tier: premium}, status: {phase: Up}}`)
}

func TestAnnotation_EditEqualsAnnotationOfUneditedObject(t *testing.T) {
	converter := newGuardedConverter(t)
	edited := convertObject(t, converter, newObject(t, "v2", `spec: {tier: basic}`), "v1")
	annotateObject(edited, strings.Replace(getAnnotation(edited), `"basic"`, `"premium"`, 1))
	assert.Equal(t, edited, convertObject(t, converter, newObject(t, "v2", `spec: {tier: premium}`), "v1"))
}

func TestServeHTTP_RestoresValuesAfterUndetectableRemoval(t *testing.T) {
	for storageVersion, expected := range map[string]string{"v1": `{name: a, weight: 1}`, "v2": `{name: a}`} {
		t.Run("stored as "+storageVersion, func(t *testing.T) {
			def := installMeter(t, newMeterConverter(t), storageVersion)
			spoke, hub := newVersionClient(t, def, "v1", "test"), newVersionClient(t, def, "v2", "test")
			hub.createObject(`spec: {tier: basic, listeners: [{name: a, weight: 1}]}`)
			spoke.updateObject(`spec: {}`)
			assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3}`)
			spoke.updateObject(`spec: {ports: [{id: a}]}`)
			assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3, listeners: [`+expected+`]}`)

			// A client that removes an empty list or struct writes the same object as a Go client that omits it.
			const hidden = `spec: {tier: basic, retries: 3, modes: [admin], tls: {issuer: i}}`
			hub.updateObject(hidden)
			assertContent(t, spoke.getObject(), `spec: {modes: [], tls: {}}`)
			patch := []byte(`{"spec": {"modes": null, "tls": null}}`)
			assert.Must(spoke.resource.Patch(t.Context(), spoke.name, types.MergePatchType, patch, metav1.PatchOptions{}))(t)
			assertContent(t, hub.getObject(), hidden)
		})
	}
}
