package derive

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type (
	valueMarshaler   struct{}
	pointerMarshaler struct{}
	promotedOnce     struct{ valueMarshaler }
	redeclared       struct{ valueMarshaler } //nolint:unused // Only reflection reads it.
	promotedShallow  struct {
		promotedOnce //nolint:unused // Only reflection reads it.
		*pointerMarshaler
	}
)

func (valueMarshaler) MarshalJSON() ([]byte, error)    { return []byte("1"), nil }
func (*pointerMarshaler) MarshalJSON() ([]byte, error) { return []byte("2"), nil }
func (redeclared) MarshalJSON() ([]byte, error)        { return []byte("3"), nil }

func TestFindPromotingField_ReturnsShallowestEmbeddedField(t *testing.T) {
	for goType, expected := range map[reflect.Type]string{
		reflect.TypeFor[valueMarshaler]():   "",
		reflect.TypeFor[pointerMarshaler](): "",
		reflect.TypeFor[redeclared]():       "",
		reflect.TypeFor[promotedOnce]():     "valueMarshaler",
		reflect.TypeFor[promotedShallow]():  "pointerMarshaler",
	} {
		field, isPromoted := findPromotingField(goType, lookupMarshalJSON)
		assert.Equal(t, field.Name, expected)
		assert.Equal(t, isPromoted, expected != "")
	}
}
