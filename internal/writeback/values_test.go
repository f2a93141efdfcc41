package writeback

import (
	"math/rand/v2"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// generateSlot returns a random schema, and a value that has its shape.
func generateSlot(random *rand.Rand, depth int) (node.Slot, any) {
	slot := node.Slot{Node: node.New(nil, node.Integer), MayBeNull: random.IntN(3) == 0}
	var value any = random.Int64N(9)
	switch shape := random.IntN(4); {
	case depth == 0 || shape == 0:
	case shape == 1:
		slot.Type = node.Array
		slot.Element, value = generateSlot(random, depth-1)
		value = []any{value}
	case shape == 2:
		slot.Type = node.Object
		slot.Element, value = generateSlot(random, depth-1)
		value = map[string]any{"key": value}
	default:
		slot.Type = node.Object
		members := map[string]any{}
		for _, name := range []string{"a", "b", "c"} {
			child, member := generateSlot(random, depth-1)
			slot.Properties = append(slot.Properties, node.Property{Name: name, Slot: child})
			if random.IntN(2) == 0 {
				members[name] = member
			}
		}
		value = members
	}
	if random.IntN(3) == 0 {
		slot.Default = formatJSON(applyDefaults(slot.Node, value))
	}
	if random.IntN(4) == 0 {
		return slot, nil
	}
	return slot, value
}

func TestApplyDefaults_AgreesWithAPIServer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		slot, value := generateSlot(random, 3)
		structural := assert.Must(manifest.ConvertToStructural(node.Emit(slot.Node, node.EmitOptions{})))(t).Structural
		expected := runtime.DeepCopyJSONValue(value)
		defaulting.PruneNonNullableNullsWithoutDefaults(expected, structural)
		defaulting.Default(expected, structural)
		assert.Equal(t, applyDefaults(slot.Node, value), expected)
	}
}
