package object_test

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var widgetGVK = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}

func TestAddToScheme_RegistersKindAndListIdempotently(t *testing.T) {
	scheme := runtime.NewScheme()
	for range 2 {
		assert.NoError(t, object.AddToScheme[widgetSpec, widgetStatus](scheme, widgetGVK))
	}
	assert.Equal[runtime.Object](t, assert.Must(scheme.New(widgetGVK))(t), &widget{})

	data := assert.Must(json.Marshal(widgetList{APIVersion: "example.com/v1", Kind: "WidgetList", Items: []widget{*newWidget()}}))(t)
	list := assert.Must(runtime.Decode(serializer.NewCodecFactory(scheme).UniversalDeserializer(), data))(t)
	assert.Equal(t, assert.Must(meta.ExtractList(list))(t), []runtime.Object{newWidget()})
}

func TestAddToScheme_RejectsConflicts(t *testing.T) {
	scheme := runtime.NewScheme()
	assert.NoError(t, object.AddToScheme[widgetSpec, widgetStatus](scheme, widgetGVK))

	err := object.AddToScheme[widgetSpec, widgetStatus](scheme, widgetGVK.GroupVersion().WithKind("Gadget"))
	assert.ErrorContains(t, err, `already registered as "example.com/v1, Kind=Widget"`, "type GadgetSpec object_test.widgetSpec")

	err = object.AddToScheme[widgetStatus, widgetStatus](scheme, widgetGVK)
	assert.ErrorContains(t, err, "already registered with another Go type")
}

func TestAddToScheme_RejectsInvalidArguments(t *testing.T) {
	type channelSpec struct{ Done chan int }
	scheme := runtime.NewScheme()
	assert.ErrorContains(t, object.AddToScheme[widgetSpec, widgetStatus](nil, widgetGVK), "scheme is nil")
	assert.ErrorContains(t, object.AddToScheme[widgetSpec, widgetStatus](scheme, schema.GroupVersionKind{}), "gvk must have a group")
	assert.ErrorContains(t, object.AddToScheme[channelSpec, widgetStatus](scheme, widgetGVK),
		"channelSpec.Done: a value of type chan int cannot be copied safely")
}
