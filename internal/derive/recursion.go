package derive

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// exceedsMaxDepth reports whether t is nested in itself more often than Options.MaxDepth allows.
func (w *walker) exceedsMaxDepth(t reflect.Type) bool {
	occurrenceCount := 0
	for _, enclosing := range w.typeStack {
		if enclosing == t {
			occurrenceCount++
		}
	}
	return occurrenceCount > 0 && occurrenceCount >= w.options.MaxDepth
}

// buildRecursionNode returns the node that ends the recursion of t. It rejects every
// value, because omitting the property would let the API server prune the value silently.
func (w *walker) buildRecursionNode(t reflect.Type) *node.Node {
	if w.options.MaxDepth <= 0 || t.Kind() == reflect.Pointer {
		return node.NewInvalid(t, "a CRD cannot express the recursive type "+w.formatCycle(t),
			`set MaxDepth, or make the field free-form with jsonschema:"schemaless"`)
	}
	w.truncationCount++

	n := node.New(t, node.Object)
	switch t.Kind() {
	case reflect.Struct:
		// The CEL rules and list map keys of enclosing schemas may refer to these properties.
		n.Properties = w.buildScalarProperties(t)
	case reflect.Map:
		n.WritesNull = true
	default:
		n.Type = node.Array
		n.Element = node.Slot{Node: node.New(nil, node.Object)}
		n.WritesNull = true
	}
	// This text is part of the CRD, so rewording it would change users' manifests.
	n.Description = fmt.Sprintf("Refused: %s nests at most %d deep.", getBaseName(t), w.options.MaxDepth)
	n.AddNot(apiextensionsv1.JSONSchemaProps{})
	return n
}

// formatCycle returns the named types that lead from t back to t, as in "A → B → A".
func (w *walker) formatCycle(t reflect.Type) string {
	var names []string
	for _, member := range w.typeStack[slices.Index(w.typeStack, t):] {
		names = append(names, diagnostic.FormatType(member))
	}
	return strings.Join(append(names, diagnostic.FormatType(t)), " → ")
}

// buildScalarProperties returns the scalar fields of structType, which cannot recurse.
func (w *walker) buildScalarProperties(structType reflect.Type) []node.Property {
	var properties []node.Property
	for _, field := range w.resolveFields(structType).Written {
		fieldType := dereferenceType(field.Type)
		if w.newScalarNode(fieldType) == nil || w.isOmittedField(structType, &field) {
			continue
		}
		property := newProperty(&field)
		property.Node = w.buildNode(fieldType, typeExpr{})
		property.Required = true
		properties = append(properties, property)
	}
	return properties
}
