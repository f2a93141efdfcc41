package selection

import (
	"cmp"
	"slices"

	"github.com/crdreflect/crdreflect/crd/internal/topology"
)

// The derived CRD only rejects selections. If it also accepted some, a program could pass
// its tests, which derive the CRD, and fail in production, where it may not.

// findDerivedNode returns what the derived CRD says of the value at l.
func (b *builder) findDerivedNode(l *location) *topology.Node {
	if l == nil {
		return b.DerivedRoot
	}
	parent := b.findDerivedNode(l.parent)
	if parent == nil {
		return nil
	}
	return cmp.Or(parent.Properties[l.name], parent.Element)
}

// isDerivedAsAtomic reports whether the struct or map at l is atomic in the derived CRD.
func (b *builder) isDerivedAsAtomic(l *location) bool {
	derived := b.findDerivedNode(l)
	return derived != nil && derived.IsAtomic
}

// contradictsDerivedList reports whether the derived CRD makes the list at l atomic, or gives it other map keys than keys.
func (b *builder) contradictsDerivedList(l *location, keys []string) bool {
	// The server merges the metadata by a schema of its own.
	if !b.IsDerived || l.getRootName() == "metadata" {
		return false
	}
	derived := b.findDerivedNode(l)
	return derived == nil || !slices.Equal(slices.Sorted(slices.Values(derived.ListMapKeys)), slices.Sorted(slices.Values(keys)))
}
