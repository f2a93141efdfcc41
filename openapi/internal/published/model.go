package published

import (
	"slices"

	openapiv2 "k8s.io/apiextensions-apiserver/pkg/controller/openapi/v2"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdreflect/crdreflect/internal/node"
)

// embeddedProperty is the only property that the placeholder kind declares. It is an
// embedded resource, so a template shows what the server adds to one.
const embeddedProperty = "embedded"

// buildV2Model returns the model of kind, given that of the placeholder kind.
func buildV2Model(kind Kind, template spec.Schema) spec.Schema {
	if kind.Schema == nil {
		return buildV3Model(kind, template) // The versions differ only in how they convert a schema.
	}
	// v2 cannot declare fields beside unknown ones: kubectl would reject the unknown ones.
	if kind.Schema.XPreserveUnknownFields || kind.CRD.Spec.PreserveUnknownFields {
		return spec.Schema{Type: []string{node.Object}, Extensions: template.Extensions}
	}
	converted := openapiv2.ToStructuralOpenAPIV2(kind.Schema.DeepCopy().Unfold())
	return addImplicitFields(converted.ToKubeOpenAPI(), template, func(schema *spec.Schema) bool {
		preservesUnknownFields, _ := schema.Extensions.GetBool("x-kubernetes-preserve-unknown-fields")
		return isEmbeddedResource(schema) && !preservesUnknownFields
	})
}

// buildV3Model returns the model of kind, given that of the placeholder kind.
func buildV3Model(kind Kind, template spec.Schema) spec.Schema {
	if kind.Schema == nil {
		delete(template.Properties, embeddedProperty)
		return template
	}
	return addImplicitFields(kind.Schema.DeepCopy().Unfold().ToKubeOpenAPI(), template, isEmbeddedResource)
}

func isEmbeddedResource(schema *spec.Schema) bool {
	isEmbedded, _ := schema.Extensions.GetBool("x-kubernetes-embedded-resource")
	return isEmbedded
}

// addImplicitFields declares apiVersion, kind and metadata in root and in each schema that
// isResource selects, and adds the extensions of template to root.
func addImplicitFields(root *spec.Schema, template spec.Schema, isResource func(*spec.Schema) bool) spec.Schema {
	for name, property := range template.Properties {
		if name != embeddedProperty {
			root.SetProperty(name, property)
		}
	}
	for name, value := range template.Extensions {
		root.AddExtension(name, value)
	}
	completeEmbeddedResources(root, template.Properties[embeddedProperty], isResource)
	return *root
}

// completeEmbeddedResources adds the properties and required names of template to each schema,
// at or below schema, that isResource selects.
func completeEmbeddedResources(schema *spec.Schema, template spec.Schema, isResource func(*spec.Schema) bool) {
	for name, property := range schema.Properties {
		completeEmbeddedResources(&property, template, isResource)
		schema.Properties[name] = property
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		completeEmbeddedResources(schema.Items.Schema, template, isResource)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		completeEmbeddedResources(schema.AdditionalProperties.Schema, template, isResource)
	}
	if !isResource(schema) {
		return
	}
	for name, property := range template.Properties {
		schema.SetProperty(name, property)
	}
	for _, name := range template.Required {
		if !slices.Contains(schema.Required, name) {
			schema.Required = append(schema.Required, name)
		}
	}
}
