package derive

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// refineChildren handles the members properties, required, items and additionalProperties.
func (r *refiner) refineChildren(n *node.Node, schema jsonObject) *node.Node {
	_, hasPropertiesMember := schema["properties"]
	properties := popMember[jsonObject](r, schema, "properties")
	required := popMember[[]string](r, schema, "required")
	items := popMember[json.RawMessage](r, schema, "items")
	additionalProperties := popMember[json.RawMessage](r, schema, "additionalProperties")

	n = n.Clone()
	if n.IsFreeForm() && (hasPropertiesMember || additionalProperties != nil) {
		n.Type = node.Object
	}
	hasChildren := len(n.Properties) > 0 || n.Element.Node != nil
	if len(properties) > 0 && (!hasChildren || string(additionalProperties) == falseSchema) {
		// The declared properties are the complete list.
		n.PreserveUnknown = false
	}
	r.refineProperties(n, properties, required)
	if items != nil && n.Type == node.Array {
		r.refineElement(n, items)
	} else if additionalProperties != nil {
		r.refineAdditionalProperties(n, additionalProperties)
	}
	return n
}

func (r *refiner) refineAdditionalProperties(n *node.Node, encoded json.RawMessage) {
	switch {
	case string(encoded) == falseSchema:
		// The API server prunes unknown fields by default.
	case string(encoded) == trueSchema:
		n.PreserveUnknown = n.PreserveUnknown || n.Element.Node == nil
	case len(n.Properties) > 0:
		r.reportError("a CRD cannot express both properties and a schema for additionalProperties", "keep one of them")
	default:
		n.PreserveUnknown = false
		r.refineElement(n, encoded)
	}
}

// refineElement narrows the array items or map values of n.
func (r *refiner) refineElement(n *node.Node, encoded json.RawMessage) {
	if n.Element.Node == nil || n.Element.GoType == nil && n.Element.IsUnconstrained() {
		n.Element = node.Slot{Node: node.NewFreeForm(nil)}
	}
	r.walker.pushPath(elementSegment)
	defer r.walker.popPath()
	n.Element.Node = r.refineNode(n.Element.Node, encoded)
}

func (r *refiner) refineProperties(n *node.Node, properties jsonObject, required []string) {
	if len(properties) > 0 && n.Element.Node != nil {
		r.reportError("its declared schema has properties, but the Go type encodes as a map or a list",
			"use additionalProperties or items")
		return
	}
	propertyNames := addMissingProperties(n, properties)
	for i := range n.Properties {
		property := &n.Properties[i]
		isRequired := slices.Contains(required, property.Name)
		if encoded, isDeclared := properties[property.Name]; isDeclared {
			property.Required = isRequired
			r.refineProperty(property, encoded)
			continue
		}
		property.Required = property.Required || isRequired
		if r.isExtension && properties != nil {
			r.reportError(
				fmt.Sprintf("JSONSchemaExtend removes %q, which encoding/json encodes and the API server would prune", property.Name),
				`omit the field with json:"-"`)
		}
	}
	for _, name := range required {
		if !propertyNames[name] {
			// A node stores Required on its properties, so any other key needs a subschema.
			n.AddUnion(false, []apiextensionsv1.JSONSchemaProps{{Required: []string{name}}})
		}
	}
}

// addMissingProperties gives n its own copy of its properties, with a free-form property
// for each declared one that it lacks. It returns the set of all property names.
func addMissingProperties(n *node.Node, declared jsonObject) map[string]bool {
	n.Properties = slices.Clone(n.Properties)
	names := make(map[string]bool, len(n.Properties))
	for _, property := range n.Properties {
		names[property.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if !names[name] {
			n.Properties = append(n.Properties, node.Property{Name: name, Node: node.NewFreeForm(nil)})
			names[name] = true
		}
	}
	return names
}

func (r *refiner) refineProperty(property *node.Property, encoded json.RawMessage) {
	r.walker.pushPath(property.Name)
	defer r.walker.popPath()

	previousDescription := property.Description
	property.Node = r.refineNode(property.Node, encoded)
	if property.Description != previousDescription {
		// A declared description replaces the doc comment of the field.
		property.Doc = property.Description
	}
}
