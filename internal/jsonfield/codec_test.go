package jsonfield_test

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCodec_AppliesTagOptions(t *testing.T) {
	const omitted = "omitted"
	for _, c := range []struct {
		field           jsonfield.Field
		input, expected any
	}{
		{jsonfield.Field{Type: reflect.TypeFor[int]()}, nil, int64(0)},
		{jsonfield.Field{Type: reflect.TypeFor[int](), OmitEmpty: true}, 0, omitted},
		{jsonfield.Field{Type: reflect.TypeFor[int](), Quoted: true}, "-0", "0"},
		{jsonfield.Field{Type: reflect.TypeFor[[]int](), OmitEmpty: true}, []any{}, omitted},
		{jsonfield.Field{Type: reflect.TypeFor[[]int](), OmitZero: true}, []any{}, []any{}},
		{jsonfield.Field{Type: reflect.TypeFor[metav1.Duration](), OmitEmpty: true}, "0h", "0s"},
		{jsonfield.Field{Type: reflect.TypeFor[*resource.Quantity](), OmitZero: true}, "0Gi", omitted},
	} {
		actual, isWritten, err := jsonfield.NewCodec(&c.field).RoundTrip(c.input)
		assert.NoError(t, err)
		if !isWritten {
			actual = omitted
		}
		assert.Equal(t, actual, c.expected)
	}
}

type panickingMarshaler struct{}

func (panickingMarshaler) MarshalJSON() ([]byte, error) { panic("unset") }

func TestCodec_ReturnsPanicAsError(t *testing.T) {
	_, _, err := jsonfield.NewCodec(&jsonfield.Field{Type: reflect.TypeFor[panickingMarshaler]()}).EncodeZero()
	assert.ErrorContains(t, err, "a marshaler panicked: unset")
}
