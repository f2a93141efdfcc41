// Package topology records how server-side apply merges the kinds whose CRDs this process has derived.
//
// Markers, overrides and schema methods can make a value atomic, and reflection on its Go type sees
// none of them. Package crd therefore stores the outcome here, and package object loads it.
package topology

import (
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Node describes an object or a list. A nil *Node has the server's defaults: it is a
// granular object or an atomic list, and so is everything inside it.
type Node struct {
	// IsAtomic is set for an atomic object.
	IsAtomic bool
	// ListMapKeys is empty for a set.
	ListMapKeys []string

	// Properties has the properties whose Node is not nil.
	Properties map[string]*Node
	// Element describes the items of a list or the values of a map.
	Element *Node
}

// Kind is the key of a record.
type Kind struct {
	// RootType is a struct type.
	RootType reflect.Type
	GVK      schema.GroupVersionKind
}

// roots maps a Kind to its *Node.
var roots sync.Map

// StoreRoot replaces the record of kind. The caller must not modify root afterwards.
func StoreRoot(kind Kind, root *Node) { roots.Store(kind, root) }

// LoadRoot returns the record of kind, and reports whether there is one.
func LoadRoot(kind Kind) (root *Node, isStored bool) {
	stored, isStored := roots.Load(kind)
	root, _ = stored.(*Node)
	return root, isStored
}
