package guard_test

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNewScalar_SetsRangeOfType(t *testing.T) {
	for goType, expected := range map[reflect.Type]string{
		reflect.TypeFor[int8]():    `{type: integer, format: int32, minimum: -128, maximum: 127}`,
		reflect.TypeFor[uint16]():  `{type: integer, format: int32, minimum: 0, maximum: 65535}`,
		reflect.TypeFor[uint32]():  `{type: integer, format: int64, minimum: 0, maximum: 4294967295}`,
		reflect.TypeFor[int]():     `{type: integer, format: int64}`,
		reflect.TypeFor[uint64]():  `{type: integer, format: int64, minimum: 0}`,
		reflect.TypeFor[float32](): `{type: number, minimum: -3.4028235e+38, maximum: 3.4028235e+38}`,
		reflect.TypeFor[bool]():    `{type: boolean}`,
	} {
		assert.MatchesYAML(t, node.Emit(guard.NewScalar(goType), node.EmitOptions{}), expected)
	}
}

func TestNewBytes_PatternIsClosedUnderRoundTrip(t *testing.T) {
	goType := reflect.TypeFor[[]byte]()
	checkRoundTrip(t, goType, guard.NewBytes(goType).Patterns[0])
}
