package schema_test

import (
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/crdreflect/crdreflect/schema"
)

type (
	yearString          struct{ undeclaredMarshaler }
	positiveInt8        int8
	nullableIntOrString struct{ undeclaredMarshaler }
	referenceSchema     struct{ undeclaredMarshaler }
	cyclicSchema        struct{}
	panickingSchema     struct{}
	aliasedSchema       struct{ undeclaredMarshaler }
	openAPIIntOrString  struct{ undeclaredMarshaler }
	enumByte            uint8
	extendedSchema      struct {
		Name string `json:"name" jsonschema:"maxLength=9"`
		Size int    `json:"size"`
	}
	documentedStruct struct {
		A string `json:"a"`
		B string `json:"b"`
	}
	replacedProperty struct {
		A undeclaredMarshaler `json:"a"`
	}
)

func (yearString) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Pattern: `^\d{4}$`}
}
func (positiveInt8) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Minimum: "1"}
}

func (*nullableIntOrString) JSONSchema() *jsonschema.Schema {
	branches := []*jsonschema.Schema{{Type: "integer"}, {Type: "string", MaxLength: new(uint64(3))}, {Type: "null"}}
	return &jsonschema.Schema{OneOf: branches}
}

func (referenceSchema) JSONSchema() *jsonschema.Schema {
	properties := jsonschema.NewProperties()
	properties.Set("kind", &jsonschema.Schema{Ref: "#/$defs/k"})
	return &jsonschema.Schema{
		Type: "object", Properties: properties, Required: []string{"kind"}, AdditionalProperties: jsonschema.FalseSchema,
		Definitions: jsonschema.Definitions{"k": {Type: "string", Const: "only"}},
	}
}

func (cyclicSchema) JSONSchema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "array"}
	s.Items = s
	return s
}

func (panickingSchema) JSONSchema() *jsonschema.Schema { panic("no") }
func (aliasedSchema) JSONSchemaAlias() any             { return []bool{} }
func (openAPIIntOrString) OpenAPISchemaType() []string { return []string{"string"} }
func (openAPIIntOrString) OpenAPISchemaFormat() string { return "int-or-string" }
func (enumByte) Enum() []enumByte                      { return []enumByte{1, 2} }
func (replacedProperty) JSONSchemaProperty(string) any { return "" }

func (extendedSchema) JSONSchemaExtend(s *jsonschema.Schema) {
	name := s.Properties.Value("name")
	name.MinLength = new(uint64(2))
	name.Description = "A name."
	s.Required = []string{"name"}
}

func (documentedStruct) SwaggerDoc() map[string]string {
	return map[string]string{"": "Type.", "a": "From SwaggerDoc."}
}
func (documentedStruct) GetFieldDocString(name string) string {
	return map[string]string{"B": "From invopop."}[name]
}

func TestFor_CallsSchemaMethods(t *testing.T) {
	const fields = `required: [a, b], properties: {
		a: {type: string, description: From SwaggerDoc.},
		b: {type: string, description: From invopop.}}`
	checkSchemas(t, schema.Options{},
		newFieldCase[yearString](`jsonschema:"pattern=^2"`, `{type: string, pattern: '^\d{4}$', allOf: [{pattern: ^2}]}`),
		newFieldCase[positiveInt8]("", `{type: integer, format: int32, minimum: 1, maximum: 127}`),
		newFieldCase[nullableIntOrString](omitEmptyTag,
			`{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], maxLength: 3, nullable: true}`),
		newFieldCase[referenceSchema]("", `{type: object, required: [kind], properties: {kind: {type: string, enum: [only]}}}`),
		newFieldCase[aliasedSchema](`json:"f,omitzero"`, `{type: array, items: {type: boolean}}`),
		newFieldCase[[]undeclaredMarshaler](`json:"f,omitempty" jsonschema:"preserveUnknownFields"`,
			`{type: array, x-kubernetes-preserve-unknown-fields: true, items: {x-kubernetes-preserve-unknown-fields: true}}`),
		newFieldCase[openAPIIntOrString]("", `{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}`),
		newFieldCase[enumByte](`jsonschema:"enum=2;3"`, `{type: integer, format: int32, minimum: 0, maximum: 255, enum: [2]}`),
		newFieldCase[replacedProperty]("", `{type: object, required: [a], properties: {a: {type: string}}}`),
		newFieldCase[extendedSchema]("", `{type: object, required: [name], properties: {
			name: {type: string, minLength: 2, maxLength: 9, description: A name.},
			size: {type: integer, format: int64}}}`),
		newFieldCase[documentedStruct]("", `{type: object, description: Type., `+fields+`}`),
		// Promoted hooks do not apply to the outer type.
		newFieldCase[struct{ documentedStruct }]("", `{type: object, `+fields+`}`),
		newFieldCase[struct{ panickingSchema }]("", `{type: object}`),
	)
	checkErrors(t,
		newFieldCase[cyclicSchema]("", "the schema that its method returns is cyclic"),
		newFieldCase[panickingSchema]("", "its JSONSchema method panicked on the zero value: no"),
	)
}
