package node

import (
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// Step is an edge from a node to one of its children.
type Step struct {
	// Property is nil for the step to the items of a list or the values of a map.
	Property *Property
}

// FieldPath is the sequence of steps from the root to a node.
type FieldPath []Step

// String returns the JSON path, such as spec.ports[*].name.
func (p FieldPath) String() string {
	var text strings.Builder
	for _, step := range p {
		if step.Property == nil {
			text.WriteString("[*]")
			continue
		}
		if text.Len() > 0 {
			text.WriteByte('.')
		}
		text.WriteString(step.Property.Name)
	}
	return text.String()
}

// Annotate sets err.Path to p and returns err. Unless err already names a Go type,
// it also sets the last Go field on p, and that field's position if err has none.
func (p FieldPath) Annotate(err *diagnostic.Error) *diagnostic.Error {
	err.Path = p.String()
	field := p.FindLastGoField()
	if err.Type != nil || field == nil {
		return err
	}
	err.Type = field.DeclaringType
	err.Field = field.GoName
	if err.Position == "" {
		err.Position = field.Position
	}
	return err
}

// FindLastGoField returns the last property on p that is a Go field, or nil. It skips those
// that a schema method or an override declared.
func (p FieldPath) FindLastGoField() *Property {
	for _, step := range slices.Backward(p) {
		if step.Property != nil && step.Property.DeclaringType != nil {
			return step.Property
		}
	}
	return nil
}

// VisitBindings calls visit with the path to each property that has Bindings, in
// field order. visit may retain the path. Measure must have been called on root.
func VisitBindings(root *Node, visit func(FieldPath)) {
	visitBindingsUnder(root, nil, visit)
}

func visitBindingsUnder(n *Node, path FieldPath, visit func(FieldPath)) {
	if n == nil || !n.subtree.hasBindings {
		return
	}
	for i := range n.Properties {
		property := &n.Properties[i]
		propertyPath := append(slices.Clip(path), Step{Property: property})
		if property.Bindings != nil {
			visit(propertyPath)
		}
		visitBindingsUnder(property.Node, propertyPath, visit)
	}
	visitBindingsUnder(n.Element.Node, append(slices.Clip(path), Step{}), visit)
}
