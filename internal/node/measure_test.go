package node_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMeasure_RejectsExponentialTree(t *testing.T) {
	root := node.New(nil, node.String)
	for range 100 {
		root = newObject(newProperty("left", root), newProperty("right", root))
	}
	errs, withinLimits := node.Measure(root)
	assert.Equal(t, withinLimits, false)
	assert.ErrorContains(t, errs[0], "more than 200000 nodes")
}

func TestMeasure_LimitsNesting(t *testing.T) {
	root := node.New(nil, node.String)
	for range node.MaxNesting - 1 {
		root = newArray(root)
	}
	_, withinLimits := node.Measure(root)
	assert.Equal(t, withinLimits, true)
	errs, _ := node.Measure(newArray(root))
	assert.ErrorContains(t, errs[0], "more than 250 levels")
}

func TestMeasure_LocatesEachUseOfInvalidNode(t *testing.T) {
	invalid := node.NewInvalid(nil, "unsupported type", "")
	errs, _ := node.Measure(newObject(newProperty("one", invalid), newProperty("many", newArray(invalid))))
	var paths []string
	for _, err := range errs {
		paths = append(paths, err.Path)
	}
	assert.Equal(t, paths, []string{"one", "many[*]"})
}
