package conversion_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// oversizedSpec is a spec of v2 whose comment does not fit in the annotation.
var oversizedSpec = fmt.Sprintf(`spec: {tier: basic, comment: %q}`, generateText(400<<10))

func hasComment(object *unstructured.Unstructured) bool {
	_, exists, _ := unstructured.NestedString(object.Object, "spec", "comment")
	return exists
}

// The API server converts the object to the version of every other manager and back, even for a client of the storage version.
func TestServeHTTP_FailsApplyThatWouldDropValues(t *testing.T) {
	def := installMeter(t, newMeterConverter(t), "v2")
	spoke, hub := newVersionClient(t, def, "v1", "test"), newVersionClient(t, def, "v2", "test")
	assert.NoError(t, spoke.applyObject("old", `spec: {host: h}`))
	assert.NoError(t, hub.applyObject("new", oversizedSpec))
	assert.ErrorContains(t, hub.applyObject("new", oversizedSpec), conversion.ErrAnnotationTooLarge.Error())
	assert.Equal(t, hasComment(hub.getObject()), true)

	// Lists and updates need no conversion back.
	assert.Must(spoke.resource.List(t.Context(), metav1.ListOptions{}))(t)
	labeled := hub.getObject()
	labeled.SetLabels(map[string]string{"a": "b"})
	updated := assert.Must(hub.resource.Update(t.Context(), labeled, metav1.UpdateOptions{FieldManager: "labeler"}))(t)
	assert.Equal(t, hasComment(updated), true)
	assert.Equal(t, len(updated.GetManagedFields()), 3)
}

// Each conversion here is a write with one storage version and a read with the other, and the webhook gets the same
// request for both. So it cannot fail the write without failing lists.
func TestServeHTTP_DropsOversizedValueOnWayToStorage(t *testing.T) {
	for _, storageVersion := range []string{"v1", "v2"} {
		t.Run("stored as "+storageVersion, func(t *testing.T) {
			def := installMeter(t, newMeterConverter(t), storageVersion)
			spoke, hub := newVersionClient(t, def, "v1", "test"), newVersionClient(t, def, "v2", "test")
			hub.createObject(oversizedSpec)
			assert.Equal(t, hasComment(hub.getObject()), storageVersion == "v2")
			assert.Equal(t, conversion.CountDroppedValues(spoke.getObject()), 1)
			spoke.updateObject(`spec: {host: h}`)
			assert.Equal(t, hasComment(hub.getObject()), false)
			assert.Must(hub.resource.List(t.Context(), metav1.ListOptions{}))(t)
		})
	}
}
