package node_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newProperty(name string, value *node.Node) node.Property {
	return node.Property{Name: name, Node: value}
}

func newObject(properties ...node.Property) *node.Node {
	return &node.Node{Type: node.Object, Properties: properties}
}

func newArray(items *node.Node) *node.Node {
	return &node.Node{Type: node.Array, Element: node.Slot{Node: items}}
}

func TestClone_AppendsDoNotAffectOtherClones(t *testing.T) {
	original := node.New(nil, node.String)
	original.Patterns = append(make([]string, 0, 4), "original")
	left, right := original.Clone(), original.Clone()
	left.AddPattern("left")
	right.AddPattern("right")
	assert.Equal(t, left.Patterns, []string{"original", "left"})
	assert.Equal(t, original.Patterns, []string{"original"})
}

func TestEditProperty_DoesNotAffectOriginal(t *testing.T) {
	original := newObject(newProperty("name", node.New(nil, node.String)))
	clone := original.Clone()
	clone.EditProperty("name").Required = true
	assert.Equal(t, clone.FindProperty("name").Required, true)
	assert.Equal(t, original.FindProperty("name").Required, false)
}

func TestIsUnconstrained_IsFalseWithKeyword(t *testing.T) {
	n := node.NewFreeForm(nil)
	assert.Equal(t, n.IsUnconstrained(), true)
	n.Length.TightenMaximum(0)
	assert.Equal(t, n.IsUnconstrained(), false)
}
