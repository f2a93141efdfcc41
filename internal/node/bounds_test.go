package node_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestBound_TightensInAnyOrder(t *testing.T) {
	exclusive := func(value float64) node.Bound { return node.Bound{Value: value, Set: true, Exclusive: true} }
	bounds := []node.Bound{node.NewInclusiveBound(-1), exclusive(-1), node.NewInclusiveBound(1), exclusive(1)}
	for offset := range bounds {
		var minimum, maximum node.Bound
		for i := range bounds {
			minimum.TightenMinimum(bounds[(i+offset)%len(bounds)])
			maximum.TightenMaximum(bounds[(i+offset)%len(bounds)])
		}
		assert.Equal(t, minimum, exclusive(1))
		assert.Equal(t, maximum, exclusive(-1))
	}
}

func TestSizeRange_KeepsTightestLimits(t *testing.T) {
	var sizes node.SizeRange
	for _, size := range []int64{2, 3, 1} {
		sizes.TightenMinimum(size)
		sizes.TightenMaximum(10 - size)
	}
	assert.Equal(t, sizes, node.SizeRange{Min: 3, Max: 7, HasMin: true, HasMax: true})
}
