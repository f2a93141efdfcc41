// Package schemapath traverses emitted schemas, and addresses their nodes by paths
// such as spec.ports[*].name.
package schemapath

import (
	"iter"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// ElementStep is the path step to the items of a list or the values of a map.
const ElementStep = "[*]"

// Join appends a step, a property name or ElementStep, to a path.
func Join(path, step string) string {
	if path == "" || step == ElementStep {
		return path + step
	}
	return path + "." + step
}

// GetElement returns the schema of the list items or map values of schema, or nil.
func GetElement(schema *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	switch {
	case schema.Items != nil:
		return schema.Items.Schema
	case schema.AdditionalProperties != nil:
		return schema.AdditionalProperties.Schema
	}
	return nil
}

// ListPropertyNames returns the sorted property names of schema.
func ListPropertyNames(schema *apiextensionsv1.JSONSchemaProps) []string {
	return slices.Sorted(maps.Keys(schema.Properties))
}

// PreservesUnknownFields reports whether schema has x-kubernetes-preserve-unknown-fields.
func PreservesUnknownFields(schema *apiextensionsv1.JSONSchemaProps) bool {
	return schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields
}

// IterateChildren yields the step to each child of schema and that child: the
// properties by name, and then the element. A property is a shallow copy.
func IterateChildren(schema *apiextensionsv1.JSONSchemaProps) iter.Seq2[string, *apiextensionsv1.JSONSchemaProps] {
	return func(yield func(string, *apiextensionsv1.JSONSchemaProps) bool) {
		for _, name := range ListPropertyNames(schema) {
			if !yield(name, new(schema.Properties[name])) {
				return
			}
		}
		if element := GetElement(schema); element != nil {
			yield(ElementStep, element)
		}
	}
}

// Visitor receives a node and its path, and reports whether to visit its children.
type Visitor func(path string, schema *apiextensionsv1.JSONSchemaProps) bool

// Walk visits schema, which is at path, and its descendants in pre-order. visit must
// not modify them.
func Walk(schema *apiextensionsv1.JSONSchemaProps, path string, visit Visitor) {
	if !visit(path, schema) {
		return
	}
	for step, child := range IterateChildren(schema) {
		Walk(child, Join(path, step), visit)
	}
}

// Transform is Walk for a visitor that modifies the nodes in place.
func Transform(schema *apiextensionsv1.JSONSchemaProps, path string, visit Visitor) {
	if !visit(path, schema) {
		return
	}
	for step, child := range IterateChildren(schema) {
		Transform(child, Join(path, step), visit)
		if child != GetElement(schema) {
			schema.Properties[step] = *child
		}
	}
}

// Find returns the node at path, or nil. The empty path is schema itself. The caller
// must not modify the result.
func Find(schema *apiextensionsv1.JSONSchemaProps, path string) *apiextensionsv1.JSONSchemaProps {
	var found *apiextensionsv1.JSONSchemaProps
	// A property name may contain a dot, so path cannot be split into steps.
	Walk(schema, "", func(visitedPath string, visited *apiextensionsv1.JSONSchemaProps) bool {
		if visitedPath == path && found == nil {
			found = visited
		}
		return found == nil && strings.HasPrefix(path, visitedPath)
	})
	return found
}

// ExceedsMaxNesting reports whether schema nests deeper than node.MaxNesting, as a
// cyclic schema does. Call it before any other traversal of untrusted input.
func ExceedsMaxNesting(schema *apiextensionsv1.JSONSchemaProps) bool {
	return schema != nil && exceedsDepth(*schema, node.MaxNesting)
}

// exceedsDepth also follows allOf, anyOf, oneOf and not, which have no path. It takes
// a value because a pointer passed down a recursion escapes to the heap.
func exceedsDepth(schema apiextensionsv1.JSONSchemaProps, maxDepth int) bool {
	if maxDepth == 0 {
		return true
	}
	for _, property := range schema.Properties {
		if exceedsDepth(property, maxDepth-1) {
			return true
		}
	}
	for _, branch := range slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf) {
		if exceedsDepth(branch, maxDepth-1) {
			return true
		}
	}
	if element := GetElement(&schema); element != nil && exceedsDepth(*element, maxDepth-1) {
		return true
	}
	return schema.Not != nil && exceedsDepth(*schema.Not, maxDepth-1)
}
