package crd

import (
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// This file covers the fields that the API server stores although no schema declares them.
// Each gets a synthetic schema, so that it can be compared with a declared one.

var (
	// anyValueSchema describes a value under x-kubernetes-preserve-unknown-fields.
	anyValueSchema = &apiextensionsv1.JSONSchemaProps{Nullable: true, XPreserveUnknownFields: new(true)}
	// prunedValueSchema describes a value under additionalProperties: true. It may have any
	// type, but the server empties every object in it.
	prunedValueSchema = &apiextensionsv1.JSONSchemaProps{Nullable: true}

	// implicitFieldSchemas describe the fields of the root and of an embedded resource.
	implicitFieldSchemas = map[string]*apiextensionsv1.JSONSchemaProps{
		"apiVersion": {Type: node.String},
		"kind":       {Type: node.String},
		"metadata":   {Type: node.Object, XPreserveUnknownFields: new(true)},
	}

	stringMapSchema = apiextensionsv1.JSONSchemaProps{
		Type:                 node.Object,
		AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &apiextensionsv1.JSONSchemaProps{Type: node.String}},
	}
	// objectMetaSchemas describe the fields of ObjectMeta that CRDs commonly declare.
	objectMetaSchemas = map[string]apiextensionsv1.JSONSchemaProps{
		"name":         {Type: node.String},
		"generateName": {Type: node.String},
		"namespace":    {Type: node.String},
		"labels":       stringMapSchema,
		"annotations":  stringMapSchema,
		"finalizers": {
			Type:  node.Array,
			Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &apiextensionsv1.JSONSchemaProps{Type: node.String}},
		},
	}
)

// getMapValueSchema returns the schema of the values of a map, or nil if schema is not a map.
func getMapValueSchema(schema *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	additional := schema.AdditionalProperties
	switch {
	case additional == nil:
		return nil
	case additional.Schema == nil && additional.Allows:
		return prunedValueSchema
	}
	return additional.Schema
}

// getItemSchema returns the schema by which the server stores the items of a list.
func getItemSchema(list *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	isDeclared := list.Items != nil && list.Items.Schema != nil
	preserves := schemapath.PreservesUnknownFields(list)
	switch {
	case !isDeclared && preserves:
		return anyValueSchema
	case !isDeclared:
		return prunedValueSchema
	}
	items := list.Items.Schema
	if preserves && (items.Type == node.Object || items.Type == node.Array) {
		// Items inherit x-kubernetes-preserve-unknown-fields from their list.
		items = new(*items)
		items.XPreserveUnknownFields = list.XPreserveUnknownFields
	}
	return items
}

// getUndeclaredFieldSchema returns the schema by which the server stores a field that is not
// among the properties of parent, or nil if it stores none.
func (c *comparison) getUndeclaredFieldSchema(parent *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	switch {
	case parent.AdditionalProperties != nil:
		return getMapValueSchema(parent)
	case schemapath.PreservesUnknownFields(parent), c.isPruningDisabled:
		return anyValueSchema
	}
	return nil
}

// findFieldSchema returns the schema by which the server stores the field name of parent,
// or nil if it does not store that field.
func (c *comparison) findFieldSchema(parent *apiextensionsv1.JSONSchemaProps, name string) *apiextensionsv1.JSONSchemaProps {
	if property, isDeclared := parent.Properties[name]; isDeclared {
		return &property
	}
	if implicit := implicitFieldSchemas[name]; implicit != nil && parent.XEmbeddedResource {
		return implicit
	}
	return c.getUndeclaredFieldSchema(parent)
}

func rejectsUnknownFields(schema *apiextensionsv1.JSONSchemaProps) bool {
	return schema.AdditionalProperties != nil && getMapValueSchema(schema) == nil
}

// compareUnknownFields compares x-kubernetes-preserve-unknown-fields and additionalProperties: false.
func (c *comparison) compareUnknownFields(from, to *apiextensionsv1.JSONSchemaProps) {
	storedUnknownFields := acceptsType(from, node.Object) && c.getUndeclaredFieldSchema(from) != nil
	switch {
	case schemapath.PreservesUnknownFields(from) == schemapath.PreservesUnknownFields(to):
	case schemapath.PreservesUnknownFields(to):
		c.addChange(UnknownFieldsPreserved, Safe, "unknown fields are now kept")
	case !storedUnknownFields || from.AdditionalProperties != nil:
		// If list items inherited the extension, compareItems reports the loss.
		c.addChange(UnknownFieldsPruned, Safe, "x-kubernetes-preserve-unknown-fields is removed, and kept no field of this node")
	case getMapValueSchema(to) != nil:
		c.addChange(UnknownFieldsMovedToMap, Breaking, "unknown fields become the values of a map")
	default:
		c.addChange(UnknownFieldsPruned, Destructive, "unknown fields are no longer kept")
	}

	switch {
	case rejectsUnknownFields(from) == rejectsUnknownFields(to):
	case rejectsUnknownFields(from):
		c.addChange(UnknownFieldsAllowed, Safe, "additionalProperties: false is removed")
	case storedUnknownFields:
		c.addChange(UnknownFieldsRejected, Destructive, "additionalProperties: false is added, so stored unknown fields are pruned or rejected")
	default:
		c.addChange(UnknownFieldsRejected, Breaking, "additionalProperties: false is added, so unknown fields are rejected instead of pruned")
	}
}

func (c *comparison) compareEmbeddedResource(from, to *apiextensionsv1.JSONSchemaProps) {
	if from.XEmbeddedResource == to.XEmbeddedResource {
		return
	}
	severity := Breaking
	switch {
	case len(c.pathSteps) == 0:
		severity = Safe // The root is a resource with or without the extension.
	case c.mayPruneImplicitFields(from, to):
		severity = Destructive
	}
	compareValue(c, EmbeddedResourceChanged, severity, "embeddedResource", from.XEmbeddedResource, to.XEmbeddedResource)
}

// mayPruneImplicitFields reports whether toggling x-kubernetes-embedded-resource may prune.
// With it, metadata is pruned to ObjectMeta; without it, to what the schema declares.
func (c *comparison) mayPruneImplicitFields(from, to *apiextensionsv1.JSONSchemaProps) bool {
	if to.XEmbeddedResource {
		return c.findFieldSchema(from, "metadata") != nil
	}
	mayPrune := false
	for name, implicit := range implicitFieldSchemas {
		c.visitChild(name, func() {
			field := c.findFieldSchema(to, name)
			mayPrune = mayPrune || field == nil || c.getSeverity(implicit, field) == Destructive
		})
	}
	return mayPrune
}

// findTypeMetaSchema returns the declared or implicit schema of a resource's apiVersion or kind.
func findTypeMetaSchema(resource *apiextensionsv1.JSONSchemaProps, name string) *apiextensionsv1.JSONSchemaProps {
	if property, isDeclared := resource.Properties[name]; isDeclared {
		return &property
	}
	return implicitFieldSchemas[name]
}

func (c *comparison) reportImplicitField(from, to *apiextensionsv1.JSONSchemaProps) {
	if c.getSeverity(from, to) == Safe {
		c.addChange(ImplicitFieldChanged, Safe, "the server's own field is declared on one side only")
		return
	}
	c.addChange(ImplicitFieldChanged, Breaking, "the server's own field is declared on one side only, with a constraint or a default")
}

// compareMetadataSchemas compares only the constraints on a resource's metadata, because the
// API server stores all of ObjectMeta whether or not the schema declares it.
func (c *comparison) compareMetadataSchemas(from, to apiextensionsv1.JSONSchemaProps) {
	for _, schema := range []*apiextensionsv1.JSONSchemaProps{&from, &to} {
		properties := maps.Clone(objectMetaSchemas)
		maps.Copy(properties, schema.Properties)
		schema.Type = node.Object
		schema.Properties = properties
	}
	wasPruningDisabled, firstIndex := c.isPruningDisabled, len(c.changes)
	c.isPruningDisabled = true
	c.compareSchemas(&from, &to)
	c.isPruningDisabled = wasPruningDisabled
	// ObjectMeta also fixes the types, so that even a changed type loses nothing.
	for i := firstIndex; i < len(c.changes); i++ {
		c.changes[i].Severity = min(c.changes[i].Severity, Breaking)
	}
}
