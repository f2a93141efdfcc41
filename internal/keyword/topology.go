package keyword

import (
	"fmt"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The values of x-kubernetes-list-type and x-kubernetes-map-type.
const (
	topologyAtomic   = "atomic"
	topologySet      = "set"
	topologyMap      = "map"
	topologyGranular = "granular"
)

func applyListType(t *target, use *Use) *diagnostic.Error {
	if err := checkChoice(use.Name, use.getText(), topologyAtomic, topologySet, topologyMap); err != nil {
		return err
	}
	t.setListType(use.getText())
	return nil
}

func (t *target) setListType(listType string) {
	t.ListType = listType
	if listType != topologyMap {
		t.ListMapKeys = nil
	}
}

// applyUniqueItems declares a set, because the server rejects uniqueItems: true in a CRD.
func applyUniqueItems(t *target, use *Use) *diagnostic.Error {
	if !use.IsEnabled() || t.ListType == topologyMap {
		return nil
	}
	if listType := FindUse(t.uses, "listType"); listType != nil && listType.getText() == topologyAtomic {
		return diagnostic.New("uniqueItems means listType=set, and contradicts listType=atomic", "keep one of them")
	}
	t.setListType(topologySet)
	return nil
}

func applyListMapKey(t *target, use *Use) *diagnostic.Error {
	if t.ListType != topologyMap {
		if listType := FindUse(t.uses, "listType"); listType != nil && listType.Origin > use.Origin {
			// The keys belong to a listType=map that has been overridden.
			return nil
		}
		return diagnostic.New("listMapKey requires listType=map", "add listType=map")
	}
	var keys []string
	for _, key := range use.listTexts() {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	t.ListMapKeys = keys
	return nil
}

func applyMapType(t *target, use *Use) *diagnostic.Error {
	if err := checkChoice(use.Name, use.getText(), topologyAtomic, topologyGranular); err != nil {
		return err
	}
	t.inferObjectType()
	t.MapType = use.getText()
	return nil
}

// finalizeListType adapts the items of a set or map list to the server's requirements.
// It runs last, when the layer's keywords for both the list and its items are applied.
func (t *target) finalizeListType() []Diagnostic {
	if t.ListType == "" || t.ListType == topologyAtomic || t.Element.Node == nil || t.Element.Err != nil {
		return nil
	}
	t.Element.RejectNull()
	if t.ListType == topologyMap {
		return t.finalizeMapList()
	}
	// The server requires the object items of a set to be atomic.
	if t.Element.Type == node.Object && t.Element.MapType == "" && !t.dialect.skipsAtomicSetItems {
		t.Element.Node = t.Element.Clone()
		t.Element.MapType = topologyAtomic
	}
	return nil
}

// finalizeMapList makes the list atomic if the keys that this layer declares are invalid.
func (t *target) finalizeMapList() []Diagnostic {
	use := FindUse(t.uses, "listMapKey")
	if use == nil && t.property != nil {
		// A type may declare listType=map and leave the keys to its fields. A field may not.
		use = FindUse(t.uses, "listType")
	}
	if use == nil {
		return nil
	}
	err := t.finalizeListMapKeys()
	if err == nil {
		return nil
	}
	t.setListType(topologyAtomic)
	if use.Origin == diagnostic.FromUpstream {
		// Built-in kinds have keys that are invalid in a CRD. An atomic list is valid.
		return nil
	}
	return []Diagnostic{use.newDiagnostic(err)}
}

// finalizeListMapKeys checks that every item has each key, and makes the keys non-nullable.
func (t *target) finalizeListMapKeys() *diagnostic.Error {
	if len(t.ListMapKeys) == 0 {
		return diagnostic.New("listType=map requires a key", "add listMapKey")
	}
	for _, name := range t.ListMapKeys {
		key := t.Element.FindProperty(name)
		switch {
		case key == nil:
			return diagnostic.New(fmt.Sprintf("listMapKey %q is not a field of the items", name), suggestProperty(t.Element.Node, name))
		case !key.Required && key.Default == "":
			return diagnostic.New(fmt.Sprintf("listMapKey %q is an optional field", name), "make it required, or give it a default")
		case key.IsNullable():
			t.Element.Node = t.Element.Clone()
			t.Element.EditProperty(name).RejectNull()
		}
	}
	return nil
}
