package object_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type (
	widgetSpec struct {
		Size int      `json:"size,omitempty"`
		Tags []string `json:"tags,omitempty"`
	}
	widgetStatus struct {
		Ready bool `json:"ready"`
	}
	widget     = object.Of[widgetSpec, widgetStatus]
	widgetList = object.List[widgetSpec, widgetStatus]
)

func newWidget() *widget {
	return &widget{APIVersion: "example.com/v1", Kind: "Widget", Name: "a", Spec: widgetSpec{Size: 3, Tags: []string{"a"}}}
}

func TestOf_OmitsZeroStatusAndEmptyStructSpec(t *testing.T) {
	assert.MatchesYAML(t, widget{}, `{metadata: {}, spec: {}}`)
	assert.MatchesYAML(t, &widget{Status: widgetStatus{Ready: true}}, `{metadata: {}, spec: {}, status: {ready: true}}`)
	assert.MatchesYAML(t, object.Of[struct{}, struct{}]{}, `{metadata: {}}`)
}

func TestOf_RoundTripsThroughUnstructured(t *testing.T) {
	content := assert.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(newWidget()))(t)
	assert.MatchesYAML(t, content, `{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 3, tags: [a]}}`)
	actual := &widget{}
	assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(content, actual))
	assert.Equal(t, actual, newWidget())
}

func TestOf_CopiesAreIndependent(t *testing.T) {
	original, target := newWidget(), &widget{}
	original.DeepCopyInto(target)
	copies := []*widget{target, original.DeepCopy(), original.DeepCopyObject().(*widget)}
	original.Spec.Tags[0] = "modified"
	assert.Equal(t, copies, []*widget{newWidget(), newWidget(), newWidget()})
}

func TestList_CopiesAreIndependent(t *testing.T) {
	original, target := &widgetList{Items: []widget{*newWidget()}}, &widgetList{}
	original.DeepCopyInto(target)
	copies := []*widgetList{target, original.DeepCopy(), original.DeepCopyObject().(*widgetList)}
	original.Items[0].Spec.Tags[0] = "modified"
	for _, actual := range copies {
		assert.Equal(t, actual.Items, []widget{*newWidget()})
	}
}

func TestDeepCopyObject_ReturnsUntypedNil(t *testing.T) {
	assert.Equal(t, (*widget)(nil).DeepCopyObject(), nil)
	assert.Equal(t, (*widgetList)(nil).DeepCopyObject(), nil)
}
