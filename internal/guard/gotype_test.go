package guard_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNarrowToGoType_TypesSchemalessValue(t *testing.T) {
	type recursiveList []recursiveList
	const preserve = "x-kubernetes-preserve-unknown-fields: true"
	for goType, expected := range map[reflect.Type]string{
		reflect.TypeFor[struct{ A int }](): "type: object",
		reflect.TypeFor[map[string]int]():  "type: object",
		reflect.TypeFor[uint8]():           "type: integer, minimum: 0, maximum: 255",
		reflect.TypeFor[[]*struct{}]():     "type: array, items: {type: object, nullable: true, " + preserve + "}",
		reflect.TypeFor[recursiveList](): "type: array, items: {type: array, nullable: true, " + preserve +
			", items: {nullable: true, " + preserve + "}}",
		reflect.TypeFor[any]():             "",
		reflect.TypeFor[json.RawMessage](): "",
	} {
		actual := node.Emit(guard.NarrowToGoType(node.NewFreeForm(goType)), node.EmitOptions{})
		assert.MatchesYAML(t, actual, "{"+preserve+", "+expected+"}")
	}
}

func TestNarrowToGoType_Float32StaysWithinBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		scale := math.Pow10(random.IntN(12))
		declared := node.Bound{Value: math.Round(random.NormFloat64()*scale) / scale, Set: true, Exclusive: random.IntN(2) == 0}
		n := guard.NewScalar(reflect.TypeFor[float32]())
		n.Maximum = declared
		narrowed := guard.NarrowToGoType(n).Maximum
		accepts := func(bound node.Bound, value float64) bool {
			return value < bound.Value || value == bound.Value && !bound.Exclusive
		}

		largest := narrowed.Value
		if narrowed.Exclusive {
			largest = math.Nextafter(largest, math.Inf(-1))
		}
		var written float64
		assert.NoError(t, json.Unmarshal(assert.Must(json.Marshal(float32(largest)))(t), &written))
		if !accepts(narrowed, written) || !accepts(declared, written) {
			t.Fatalf("the maximum %+v became %+v, but Go writes %v for %v", declared, narrowed, written, largest)
		}
	}
}
