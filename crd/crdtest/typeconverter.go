package crdtest

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/crdreflect/crdreflect/openapi"
)

// NewTypeConverter returns the type converter that an API server uses for server-side apply
// to the served versions of defs. With it, controller-runtime's fake client merges map lists
// and sets, and tracks field ownership, as the server does:
//
//	fake.NewClientBuilder().WithScheme(scheme).WithTypeConverters(crdtest.NewTypeConverter(t, def))
//
// It returns an error for any other kind, on which the fake client tries its next converter.
// For built-in kinds, also pass the converter of k8s.io/client-go/applyconfigurations.
func NewTypeConverter(t testing.TB, defs ...*apiextensionsv1.CustomResourceDefinition) managedfields.TypeConverter {
	t.Helper()
	document, err := openapi.V3(openapi.Options{AsServed: true}, defs...)
	if err != nil {
		t.Fatalf("crdtest.NewTypeConverter: %v", err)
	}
	converter, err := managedfields.NewTypeConverter(document.Components.Schemas, false)
	if err != nil {
		t.Fatalf("crdtest.NewTypeConverter: %v", err)
	}
	return newJSONTypeConverter(converter, converter.ObjectToTyped)
}

// jsonTypeConverter converts the JSON of an object, as the server receives it. The wrapped
// converter would reflect on a Go value, which differs for text marshalers, integer map keys,
// arrays and the option "string".
//
// Option and Typed are types of structured-merge-diff. They are inferred, because its major
// version differs between the supported releases of apimachinery.
type jsonTypeConverter[Option, Typed any] struct {
	managedfields.TypeConverter
	convert func(runtime.Object, ...Option) (*Typed, error)
}

func newJSONTypeConverter[Option, Typed any](
	base managedfields.TypeConverter, convert func(runtime.Object, ...Option) (*Typed, error),
) jsonTypeConverter[Option, Typed] {
	return jsonTypeConverter[Option, Typed]{TypeConverter: base, convert: convert}
}

func (c jsonTypeConverter[Option, Typed]) ObjectToTyped(object runtime.Object, opts ...Option) (*Typed, error) {
	parsed, err := parseObject(object)
	if err != nil {
		return nil, err
	}
	return c.convert(parsed, opts...)
}
