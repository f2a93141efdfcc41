package object_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// countingRoot implements its method with DeepCopy, and counts the calls.
type countingRoot struct {
	CallCount int
	Inner     *countingRoot
}

func (r *countingRoot) DeepCopyInto(out *countingRoot) {
	*out = *object.DeepCopy(r)
	out.CallCount++
}

func TestDeepCopy_CallsMethodsOnlyBelowTheRoot(t *testing.T) {
	actual := object.DeepCopy(&countingRoot{Inner: &countingRoot{}})
	assert.Equal(t, actual, &countingRoot{Inner: &countingRoot{CallCount: 1}})
}

func TestDeepCopy_ReturnsNilForNil(t *testing.T) {
	assert.Equal(t, object.DeepCopy[widget](nil), nil)
}

type linkedSpec struct {
	Peer *object.Of[linkedSpec, widgetStatus]
}

func TestDeepCopy_KeepsCycleThroughOf(t *testing.T) {
	original := &object.Of[linkedSpec, widgetStatus]{}
	original.Spec.Peer = &object.Of[linkedSpec, widgetStatus]{Spec: linkedSpec{Peer: original}}
	copied := original.DeepCopy()
	assert.Equal(t, copied.Spec.Peer.Spec.Peer == copied, true)
	assert.Equal(t, copied.Spec.Peer == original.Spec.Peer, false)
}
