package writeback

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// convertSchema returns the value validations of schema in the form that the server's validator
// takes. The server's own conversion links k8s.io/apiserver, which package schema must not, and one
// through JSON takes many times as long as the validation.
func convertSchema(schema *apiextensionsv1.JSONSchemaProps) *spec.Schema {
	if schema == nil {
		return nil
	}
	converted := &spec.Schema{
		Format:           schema.Format,
		Nullable:         schema.Nullable,
		Minimum:          schema.Minimum,
		Maximum:          schema.Maximum,
		ExclusiveMinimum: schema.ExclusiveMinimum,
		ExclusiveMaximum: schema.ExclusiveMaximum,
		MultipleOf:       schema.MultipleOf,
		MinLength:        schema.MinLength,
		MaxLength:        schema.MaxLength,
		Pattern:          schema.Pattern,
		MinItems:         schema.MinItems,
		MaxItems:         schema.MaxItems,
		UniqueItems:      schema.UniqueItems,
		MinProperties:    schema.MinProperties,
		MaxProperties:    schema.MaxProperties,
		Required:         schema.Required,
		Not:              convertSchema(schema.Not),
		AllOf:            convertSchemas(schema.AllOf),
		AnyOf:            convertSchemas(schema.AnyOf),
		OneOf:            convertSchemas(schema.OneOf),
	}
	if schema.Type != "" {
		converted.Type = spec.StringOrArray{schema.Type}
	}
	for _, value := range schema.Enum {
		converted.Enum = append(converted.Enum, parseWithFloats(value.Raw))
	}
	if schema.Items != nil {
		converted.Items = &spec.SchemaOrArray{Schema: convertSchema(schema.Items.Schema)}
	}
	for name, property := range schema.Properties {
		converted.SetProperty(name, *convertSchema(&property))
	}
	return converted
}

func convertSchemas(schemas []apiextensionsv1.JSONSchemaProps) []spec.Schema {
	var converted []spec.Schema
	for i := range schemas {
		converted = append(converted, *convertSchema(&schemas[i]))
	}
	return converted
}

// parseWithFloats parses valid JSON text. Each number is a float64, so that equal numbers have the same type.
func parseWithFloats(text []byte) any {
	var value any
	_ = json.Unmarshal(text, &value) // The API server reports a number that overflows.
	return value
}
