package derive

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The JSON Schemas that accept every value and no value.
const (
	trueSchema  = "true"
	falseSchema = "false"
)

// findDeclaredSchema returns the JSON Schema that an override or a method declares for
// the type of hooks, or nil.
func (w *walker) findDeclaredSchema(hooks typeHooks) (json.RawMessage, diagnostic.Origin) {
	t := hooks.goType
	if schema := w.schemaOverrides[t]; schema != nil {
		return w.marshalSchema(t, schema), diagnostic.FromOption
	}
	type schemaProvider interface{ JSONSchema() *jsonschema.Schema }
	if schema, _ := callHook(w, hooks, schemaHook, schemaProvider.JSONSchema); schema != nil {
		return w.marshalHookSchema(t, schema), diagnostic.FromMethod
	}
	return w.callOpenAPIHooks(hooks), diagnostic.FromMethod
}

// callOpenAPIHooks returns the schema that OpenAPISchemaType and OpenAPISchemaFormat
// declare, or nil if the type does not declare OpenAPISchemaType.
func (w *walker) callOpenAPIHooks(hooks typeHooks) json.RawMessage {
	type typeProvider interface{ OpenAPISchemaType() []string }
	type formatProvider interface{ OpenAPISchemaFormat() string }
	var schema struct {
		Type   []string `json:"type,omitempty"`
		Format string   `json:"format,omitempty"`
	}
	schema.Type, _ = callHook(w, hooks, openAPITypeHook, typeProvider.OpenAPISchemaType)
	schema.Format, _ = callHook(w, hooks, openAPIFormatHook, formatProvider.OpenAPISchemaFormat)
	if !declaresHook[typeProvider](hooks, openAPITypeHook) {
		return nil
	}
	if schema.Format == "int-or-string" {
		schema.Type = []string{node.Integer, node.String}
		schema.Format = ""
	}
	return w.marshalSchema(hooks.goType, schema)
}

// marshalSchema encodes a declared schema of t, or a part of one. After an error it
// returns trueSchema as a placeholder.
func (w *walker) marshalSchema(t reflect.Type, schema any) json.RawMessage {
	encoded, err := json.Marshal(schema)
	if err != nil {
		w.reportError(t, "", &diagnostic.Error{Cause: fmt.Errorf("its declared schema cannot be encoded as JSON: %w", err)})
		return json.RawMessage(trueSchema)
	}
	return encoded
}

// marshalHookSchema is marshalSchema for a schema that may be cyclic, on which the
// encoder would overflow the stack.
func (w *walker) marshalHookSchema(t reflect.Type, schema *jsonschema.Schema) json.RawMessage {
	remainingNodes := node.MaxNodes
	if !isWithinLimits(schema, 0, &remainingNodes) {
		cause := fmt.Sprintf("the schema that its method returns is cyclic, or exceeds %d nodes or %d levels",
			node.MaxNodes, node.MaxNesting)
		w.reportError(t, "", diagnostic.New(cause, "a CRD cannot be recursive"))
		return json.RawMessage(trueSchema)
	}
	return w.marshalSchema(t, schema)
}

// isWithinLimits reports whether schema, which is at depth, nests at most node.MaxNesting
// deep and has at most *remainingNodes nodes. It subtracts the nodes that it visits.
func isWithinLimits(schema *jsonschema.Schema, depth int, remainingNodes *int) bool {
	if schema == nil {
		return true
	}
	if depth > node.MaxNesting || *remainingNodes == 0 {
		return false
	}
	*remainingNodes--
	for _, subschema := range listSubschemas(schema) {
		if !isWithinLimits(subschema, depth+1, remainingNodes) {
			return false
		}
	}
	return true
}

// listSubschemas returns the direct subschemas of schema. Elements may be nil.
func listSubschemas(schema *jsonschema.Schema) []*jsonschema.Schema {
	subschemas := []*jsonschema.Schema{
		schema.Not, schema.If, schema.Then, schema.Else, schema.Items, schema.Contains,
		schema.AdditionalProperties, schema.PropertyNames, schema.ContentSchema,
	}
	subschemas = slices.Concat(subschemas, schema.AllOf, schema.AnyOf, schema.OneOf, schema.PrefixItems)
	subschemas = slices.AppendSeq(subschemas, maps.Values(schema.Definitions))
	subschemas = slices.AppendSeq(subschemas, maps.Values(schema.DependentSchemas))
	subschemas = slices.AppendSeq(subschemas, maps.Values(schema.PatternProperties))
	if schema.Properties != nil {
		for pair := schema.Properties.Oldest(); pair != nil; pair = pair.Next() {
			subschemas = append(subschemas, pair.Value)
		}
	}
	return subschemas
}

// applyDeclaredSchema narrows n, the node of t, by schema. The schema replaces an invalid node.
func (w *walker) applyDeclaredSchema(n *node.Node, t reflect.Type, schema json.RawMessage, origin diagnostic.Origin) *node.Node {
	if n.Err != nil {
		freeForm := node.NewFreeForm(t)
		freeForm.HasCustomCodec = n.HasCustomCodec
		freeForm.NeedsAddress = n.NeedsAddress
		freeForm.WritesNull = n.WritesNull
		n = freeForm
	}
	r := refiner{walker: w, goType: t, origin: origin, document: schema}
	return r.refineNode(n, schema)
}
