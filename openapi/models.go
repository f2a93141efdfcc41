package openapi

import (
	"maps"
	"slices"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdreflect/crdreflect/internal/node"
)

const (
	embeddedResourceExtension      = "x-kubernetes-embedded-resource"
	intOrStringExtension           = "x-kubernetes-int-or-string"
	preserveUnknownFieldsExtension = "x-kubernetes-preserve-unknown-fields"
)

// addClientModels replaces the empty model that the published document has for each kind,
// and adds a named model for each object nested in it, as client generators require.
func addClientModels(models spec.Definitions, kinds []versionedKind, version openAPIVersion) {
	rootSchemas := make([]spec.Schema, len(kinds))
	var paths []modelPath
	for i, kind := range kinds {
		rootSchemas[i] = *kind.Schema.ToKubeOpenAPI()
		paths = appendModelPaths(paths, &rootSchemas[i], modelPath{kind.GetModelName()})
	}
	namesByPath := assignModelNames(paths, slices.Collect(maps.Keys(models)))

	for i, kind := range kinds {
		name := kind.GetModelName()
		emptyModel := models[name]
		extractor := modelExtractor{
			version:            version,
			models:             models,
			namesByPath:        namesByPath,
			resourceProperties: emptyModel.Properties,
		}
		model := extractor.extractModels(rootSchemas[i], modelPath{name})
		for extension, value := range emptyModel.Extensions {
			model.AddExtension(extension, value)
		}
		models[name] = model
	}
}

// appendModelPaths appends the path of each schema, at or below path, that needs a named model.
func appendModelPaths(paths []modelPath, schema *spec.Schema, path modelPath) []modelPath {
	if needsNamedModel(schema, path) {
		paths = append(paths, path)
	}
	mapChildren(*schema, func(step string, child spec.Schema) spec.Schema {
		isObjectMeta := step == "metadata" && isResource(schema, path)
		if !isObjectMeta {
			paths = appendModelPaths(paths, &child, path.appendStep(step))
		}
		return child
	})
	return paths
}

// needsNamedModel reports whether schema is a nested object that becomes a model. A
// free-form embedded resource does not, because a generated class would drop its content.
func needsNamedModel(schema *spec.Schema, path modelPath) bool {
	if path.isRoot() {
		return false
	}
	if len(schema.Properties) > 0 {
		return true
	}
	return isResource(schema, path) && !hasExtension(schema, preserveUnknownFieldsExtension)
}

// isResource reports whether schema implicitly has apiVersion, kind and metadata.
func isResource(schema *spec.Schema, path modelPath) bool {
	return path.isRoot() || hasExtension(schema, embeddedResourceExtension)
}

// hasExtension reports whether the boolean extension name is true in schema.
func hasExtension(schema *spec.Schema, name string) bool {
	value, _ := schema.Extensions.GetBool(name)
	return value
}

// modelExtractor moves the nested objects of one kind into named models.
type modelExtractor struct {
	version     openAPIVersion
	models      spec.Definitions
	namesByPath map[string]string
	// resourceProperties are apiVersion, kind and metadata, as the API server declares them.
	resourceProperties map[string]spec.Schema
}

// extractModels adds the models at and below path to e.models. It returns what replaces
// schema in its parent: a $ref if schema became a model, and otherwise the adapted schema.
func (e modelExtractor) extractModels(schema spec.Schema, path modelPath) spec.Schema {
	isNamed := needsNamedModel(&schema, path)
	if isResource(&schema, path) {
		delete(schema.Properties, "metadata")
	}
	schema = mapChildren(schema, func(step string, child spec.Schema) spec.Schema {
		return e.extractModels(child, path.appendStep(step))
	})
	if path.isRoot() || isNamed && isResource(&schema, path) {
		for name, property := range e.resourceProperties {
			schema.SetProperty(name, property)
		}
	}
	adaptKeywords(&schema, e.version)
	if !isNamed {
		return schema
	}
	// Exactly one field references the model, so it can carry that field's description and nullable.
	name := e.namesByPath[path.formatKey()]
	e.models[name] = schema
	return *spec.RefSchema(e.version.getRefPrefix() + name)
}

// adaptKeywords rewrites the keywords of schema that client generators mishandle.
func adaptKeywords(schema *spec.Schema, version openAPIVersion) {
	// In a CRD these keywords only validate values, but generators interpret them as inheritance.
	schema.AllOf, schema.AnyOf, schema.OneOf, schema.Not = nil, nil, nil, nil

	schema.Required = slices.DeleteFunc(slices.Clone(schema.Required), func(name string) bool {
		_, isDeclared := schema.Properties[name]
		return !isDeclared
	})

	// For any default other than a scalar in v3, generators emit code that does not compile.
	isObject := schema.Type.Contains(node.Object)
	isScalar := len(schema.Type) > 0 && !isObject && !schema.Type.Contains(node.Array)
	if version == openAPIV2 || !isScalar {
		schema.Default = nil
	}

	declaresNoFields := len(schema.Properties) == 0 && schema.AdditionalProperties == nil
	if isObject && declaresNoFields && hasExtension(schema, preserveUnknownFieldsExtension) {
		schema.AdditionalProperties = &spec.SchemaOrBool{Allows: true}
	}

	if hasExtension(schema, intOrStringExtension) {
		if version == openAPIV2 {
			// v2 has no unions. The type stays empty: with type string, a client would send 80 as "80".
			schema.Format = "int-or-string"
		} else {
			schema.AnyOf = []spec.Schema{*new(spec.Schema).Typed(node.Integer, ""), *spec.StringProperty()}
		}
	}

	if schema.Nullable && version == openAPIV2 {
		schema.Nullable = false
		schema.AddExtension("x-nullable", true)
	}

	if names := assignEnumNames(schema.Enum); names != nil {
		schema.AddExtension("x-enum-varnames", names)
	}
}
