package node_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestIsNullable_PrefersKeyword(t *testing.T) {
	for name, test := range map[string]struct {
		slot     node.Slot
		expected bool
	}{
		"value":         {node.Slot{Node: &node.Node{}}, false},
		"pointer":       {node.Slot{Node: &node.Node{}, MayBeNull: true}, true},
		"constraint":    {node.Slot{Node: &node.Node{RejectsNull: true}, MayBeNull: true}, false},
		"keyword true":  {node.Slot{Node: &node.Node{RejectsNull: true, Nullable: node.True}}, true},
		"keyword false": {node.Slot{Node: &node.Node{Nullable: node.False}, MayBeNull: true}, false},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.slot.IsNullable(), test.expected) })
	}
}

func TestRejectNull_DoesNotAffectOtherSlots(t *testing.T) {
	shared := &node.Node{DeclaresNull: true}
	edited, other := node.Slot{Node: shared, MayBeNull: true}, node.Slot{Node: shared}
	edited.RejectNull()
	assert.Equal(t, edited.IsNullable(), false)
	assert.Equal(t, other.IsNullable(), true)
}
