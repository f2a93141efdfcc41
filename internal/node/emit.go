package node

import (
	"cmp"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// EmitOptions configure Emit.
type EmitOptions struct {
	// Exact rewrites the keywords that the API server would evaluate incorrectly.
	Exact bool
	// Trim, if not nil, shortens a description. owner is the Go type whose declaration
	// has the description.
	Trim func(description string, owner reflect.Type) string
}

// Emit converts the graph at root to a tree. The tree shares no memory with the graph,
// and no two of its nodes share any, so the caller may modify it.
func Emit(root *Node, opts EmitOptions) *apiextensionsv1.JSONSchemaProps {
	return new(opts.emitSlot(Slot{Node: root}, "", root.GoType))
}

// emitSlot returns the schema of slot. fieldDoc is the description of the field, if
// slot is a property, and owner is the nearest enclosing Go type.
func (o EmitOptions) emitSlot(slot Slot, fieldDoc string, owner reflect.Type) apiextensionsv1.JSONSchemaProps {
	n := slot.Node
	schema := apiextensionsv1.JSONSchemaProps{
		Type:                   n.Type,
		Format:                 n.Format,
		Description:            cmp.Or(fieldDoc, n.Description),
		Nullable:               slot.IsNullable(),
		Minimum:                newPointerIf(n.Minimum.Set, n.Minimum.Value),
		Maximum:                newPointerIf(n.Maximum.Set, n.Maximum.Value),
		ExclusiveMinimum:       n.Minimum.Exclusive,
		ExclusiveMaximum:       n.Maximum.Exclusive,
		XEmbeddedResource:      n.EmbeddedResource,
		XIntOrString:           n.IntOrString,
		XPreserveUnknownFields: newPointerIf(n.PreserveUnknown || n.Err != nil, true),
	}
	if o.Trim != nil && schema.Description != "" && !n.HasVerbatimDescription {
		if fieldDoc == "" && n.GoType != nil && n.GoType.PkgPath() != "" {
			owner = n.GoType
		}
		schema.Description = o.Trim(schema.Description, owner)
	}
	schema.Properties = o.emitProperties(n.Properties)
	schema.Required = listRequiredNames(n.Properties)
	if n.Element.Node != nil {
		element := new(o.emitSlot(n.Element, "", owner))
		if n.Type == Array {
			schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: element}
		} else {
			schema.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: element}
		}
	}
	emitValueKeywords(&schema, &n.Details)
	emitExtensions(&schema, &n.Details)
	emitSubschemas(&schema, &n.Details)
	if o.Exact {
		rewriteInexactKeywords(&schema)
	}
	return schema
}

func (o EmitOptions) emitProperties(properties []Property) map[string]apiextensionsv1.JSONSchemaProps {
	if len(properties) == 0 {
		return nil
	}
	schemas := make(map[string]apiextensionsv1.JSONSchemaProps, len(properties))
	for _, property := range properties {
		schemas[property.Name] = o.emitSlot(property.Slot, property.Doc, property.DeclaringType)
	}
	return schemas
}

func listRequiredNames(properties []Property) []string {
	var names []string
	for _, property := range properties {
		if property.Required {
			names = append(names, property.Name)
		}
	}
	slices.Sort(names)
	return names
}

func emitValueKeywords(schema *apiextensionsv1.JSONSchemaProps, details *Details) {
	schema.Title = details.Title
	schema.ExternalDocs = details.ExternalDocs.DeepCopy()
	schema.Default = emitJSON(details.Default)
	schema.Example = emitJSON(details.Example)
	for _, value := range details.Enum {
		schema.Enum = append(schema.Enum, apiextensionsv1.JSON{Raw: []byte(value)})
	}
	schema.MultipleOf = newPointerIf(details.MultipleOf != 0, details.MultipleOf)
	schema.MinLength, schema.MaxLength = emitSizeRange(details.Length)
	schema.MinItems, schema.MaxItems = emitSizeRange(details.ItemCount)
	schema.MinProperties, schema.MaxProperties = emitSizeRange(details.PropertyCount)
}

func emitExtensions(schema *apiextensionsv1.JSONSchemaProps, details *Details) {
	schema.XListType = newPointerIf(details.ListType != "", details.ListType)
	schema.XMapType = newPointerIf(details.MapType != "", details.MapType)
	schema.XListMapKeys = slices.Clone(details.ListMapKeys)
	for _, rule := range details.Rules {
		schema.XValidations = append(schema.XValidations, *rule.DeepCopy())
	}
	if details.KeyGuard != nil {
		schema.XValidations = append(schema.XValidations, *details.KeyGuard.DeepCopy())
	}
}

// emitSubschemas sets allOf, anyOf, oneOf and not. It also sets the patterns, since
// all but the first go into allOf.
func emitSubschemas(schema *apiextensionsv1.JSONSchemaProps, details *Details) {
	schema.AllOf = copySchemas(details.AllOf)
	schema.AnyOf = copySchemas(details.AnyOf)
	schema.OneOf = copySchemas(details.OneOf)
	for i, pattern := range details.Patterns {
		if i == 0 {
			schema.Pattern = pattern
		} else {
			schema.AllOf = append(schema.AllOf, apiextensionsv1.JSONSchemaProps{Pattern: pattern})
		}
	}
	for i := range details.Not {
		addNotSchema(schema, details.Not[i].DeepCopy())
	}
}

// addNotSchema makes schema reject the values that match rejected, in addition to
// those that its "not" already rejects.
func addNotSchema(schema, rejected *apiextensionsv1.JSONSchemaProps) {
	if schema.Not != nil {
		rejected = &apiextensionsv1.JSONSchemaProps{AnyOf: []apiextensionsv1.JSONSchemaProps{*schema.Not, *rejected}}
	}
	schema.Not = rejected
}

func emitSizeRange(sizes SizeRange) (minimum, maximum *int64) {
	return newPointerIf(sizes.HasMin, sizes.Min), newPointerIf(sizes.HasMax, sizes.Max)
}

func emitJSON(text string) *apiextensionsv1.JSON {
	if text == "" {
		return nil
	}
	return &apiextensionsv1.JSON{Raw: []byte(text)}
}

func copySchemas(schemas []apiextensionsv1.JSONSchemaProps) []apiextensionsv1.JSONSchemaProps {
	if len(schemas) == 0 {
		return nil
	}
	copies := make([]apiextensionsv1.JSONSchemaProps, len(schemas))
	for i := range schemas {
		schemas[i].DeepCopyInto(&copies[i])
	}
	return copies
}

// newPointerIf returns a pointer to a copy of value if isSet is true, and nil otherwise.
func newPointerIf[T any](isSet bool, value T) *T {
	if !isSet {
		return nil
	}
	return new(value)
}
