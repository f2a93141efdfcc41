package derive

import (
	"github.com/invopop/jsonschema"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// applyExtendHook passes a skeleton of n to JSONSchemaExtend, and narrows n by the result.
func (w *walker) applyExtendHook(n *node.Node, hooks typeHooks) *node.Node {
	type schemaExtender interface{ JSONSchemaExtend(*jsonschema.Schema) }
	extended, ok := callHook(w, hooks, extendHook, func(extender schemaExtender) *jsonschema.Schema {
		skeleton := w.buildSkeleton(n)
		extender.JSONSchemaExtend(skeleton)
		return skeleton
	})
	if !ok || w.limitError != nil {
		return n
	}
	schema := w.marshalHookSchema(hooks.goType, extended)
	r := refiner{walker: w, goType: hooks.goType, origin: diagnostic.FromMethod, document: schema, isExtension: true}
	return r.refineNode(n, schema)
}

// buildSkeleton converts the types, properties and required lists of n to a JSON Schema.
func (w *walker) buildSkeleton(n *node.Node) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: n.Type}
	if !w.enterLevel() {
		return schema
	}
	defer w.leaveLevel()

	if n.Type == node.Object && n.Element.Node == nil {
		schema.Properties = jsonschema.NewProperties()
	}
	for _, property := range n.Properties {
		schema.Properties.Set(property.Name, w.buildSkeleton(property.Node))
		if property.Required {
			schema.Required = append(schema.Required, property.Name)
		}
	}
	if n.Element.Node == nil {
		return schema
	}
	if n.Type == node.Array {
		schema.Items = w.buildSkeleton(n.Element.Node)
	} else {
		schema.AdditionalProperties = w.buildSkeleton(n.Element.Node)
	}
	return schema
}
