package openapi

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

// The steps to list items and map values. The NUL byte distinguishes them from property
// names, and the word becomes part of a model name. The hash suffix of a model name
// covers these bytes, so changing them renames classes in generated clients.
const (
	itemStep  = "\x00Item"
	valueStep = "\x00Value"
)

// modelPath locates a schema: the model name of its kind, followed by one step per
// level. A step is a property name, itemStep or valueStep.
type modelPath []string

func (p modelPath) appendStep(step string) modelPath {
	return append(slices.Clip(p), step)
}

func (p modelPath) isRoot() bool {
	return len(p) == 1
}

// formatKey returns p as a map key, which is also the input of the hash suffix.
func (p modelPath) formatKey() string {
	return strings.Join(p, "\x01")
}

// mapChildren returns a copy of schema in which each direct child is replaced by the
// result of transform. It is the traversal of kube-openapi's schema type, which
// package schemapath does not cover.
func mapChildren(schema spec.Schema, transform func(step string, child spec.Schema) spec.Schema) spec.Schema {
	schema.Properties = maps.Clone(schema.Properties)
	for name, child := range schema.Properties {
		schema.Properties[name] = transform(name, child)
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		items := transform(itemStep, *schema.Items.Schema)
		schema.Items = &spec.SchemaOrArray{Schema: &items}
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		values := transform(valueStep, *schema.AdditionalProperties.Schema)
		schema.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: &values}
	}
	return schema
}
