// Package node holds a structural schema while it is being built, and emits it as
// JSONSchemaProps.
//
// The schema is a directed acyclic graph: all fields of one Go type share one Node.
// Clone a Node before you modify it, unless you created it.
package node

import (
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// The values of Node.Type. It is empty for a free-form or int-or-string node.
const (
	Object  = "object"
	Array   = "array"
	String  = "string"
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
)

// OptionalBool is a bool that may be unset.
type OptionalBool uint8

// The values of an OptionalBool.
const (
	Unset OptionalBool = iota
	True
	False
)

// NewOptionalBool converts value to True or False.
func NewOptionalBool(value bool) OptionalBool {
	if value {
		return True
	}
	return False
}

// Node is the schema of one JSON value.
type Node struct {
	// GoType is the type that decodes the value, without pointers. It may be nil.
	GoType reflect.Type
	Type   string
	Format string

	Description string
	// HasVerbatimDescription exempts Description from EmitOptions.Trim.
	HasVerbatimDescription bool

	Minimum, Maximum Bound
	Details

	Properties []Property
	// Element holds the items of an array or the values of a map.
	Element Slot

	// Err says why GoType has no schema. It is reported only if nothing declares a
	// schema for the type and the node is reachable from the root.
	Err *diagnostic.Error

	// These are the x-kubernetes- extensions of the same names.
	IntOrString, PreserveUnknown, EmbeddedResource bool

	// WritesNull reports that Go encodes the zero value as null.
	WritesNull bool
	// DeclaresNull reports that a schema method or an override accepts null.
	DeclaresNull bool
	// RejectsNull reports a constraint that null would bypass.
	RejectsNull bool
	// Nullable is the explicit keyword. If set, it takes precedence over the three above.
	Nullable OptionalBool

	Encoding Encoding

	Immutable bool
	// HasCustomCodec reports that the methods of GoType decide which JSON it decodes.
	HasCustomCodec bool
	// NeedsAddress reports a marshaler with a pointer receiver, on GoType or on a
	// field that it holds by value.
	NeedsAddress bool

	// subtree is zero until Measure has visited the node.
	subtree subtreeSummary
}

// New returns a node of the given schema type for values of goType.
func New(goType reflect.Type, schemaType string) *Node {
	return &Node{GoType: goType, Type: schemaType}
}

// NewFreeForm returns a node that accepts and preserves any JSON value.
func NewFreeForm(goType reflect.Type) *Node {
	return &Node{GoType: goType, PreserveUnknown: true}
}

// NewInvalid returns the placeholder for a Go type that has no schema.
func NewInvalid(goType reflect.Type, cause, fix string) *Node {
	return &Node{GoType: goType, Err: diagnostic.New(cause, fix)}
}

// Clone returns a shallow copy of n. The caller may assign to its fields and append
// to the slices of its Details. To modify a property, use EditProperty.
func (n *Node) Clone() *Node {
	clone := *n
	clone.clipSlices()
	return &clone
}

// IsFreeForm reports whether n has no type and preserves any value.
func (n *Node) IsFreeForm() bool {
	return n.Type == "" && n.PreserveUnknown
}

// IsUnconstrained reports whether n is free-form and has no other keyword.
func (n *Node) IsUnconstrained() bool {
	return n.IsFreeForm() && n.Description == "" && reflect.ValueOf(&n.Details).Elem().IsZero()
}

// IsScalar reports whether n is a string, a number, a boolean or an int-or-string.
func (n *Node) IsScalar() bool {
	return n.IntOrString || (n.Type != "" && n.Type != Object && n.Type != Array)
}

// GetElementType returns the Go type of the items or values of n. It returns nil if n is no
// collection in Go, or if its Go type is unknown or has a custom codec.
func (n *Node) GetElementType() reflect.Type {
	if n.GoType == nil || n.HasCustomCodec {
		return nil
	}
	switch n.GoType.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		return n.GoType.Elem()
	}
	return nil
}

// FindProperty returns the property with the JSON key name, or nil. Clones of n share
// the result, so the caller must not modify it.
func (n *Node) FindProperty(name string) *Property {
	for i := range n.Properties {
		if n.Properties[i].Name == name {
			return &n.Properties[i]
		}
	}
	return nil
}

// EditProperty is FindProperty for a caller that modifies the result. The node of the
// property is still shared.
func (n *Node) EditProperty(name string) *Property {
	n.Properties = slices.Clone(n.Properties)
	return n.FindProperty(name)
}
