package openapi

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/schema"
)

// portableFormats mean the same in Kubernetes and in JSON Schema. Any other format is
// either unknown to JSON Schema or, like duration, defined differently there.
var portableFormats = []string{"date", "date-time", "email", "hostname", "ipv4", "ipv6"}

// JSONSchema returns a JSON Schema (draft 7) that validates manifests of one version of
// def, for tools such as yaml-language-server and kubeconform. An empty version selects
// the storage version.
//
// The schema requires the exact apiVersion and kind, rejects the unknown fields and
// nulls that the API server would prune, and does not require a field that has a default.
// It cannot express CEL rules or the uniqueness of list map keys.
func JSONSchema(def *apiextensionsv1.CustomResourceDefinition, version string) (*jsonschema.Schema, error) {
	kind, err := newVersionedKind(def, version)
	if err != nil {
		return nil, err
	}
	objectMeta, err := buildObjectMetaSchema()
	if err != nil {
		return nil, err
	}
	root := *manifest.GetSchema(kind.Version)
	root.XEmbeddedResource = true
	root.Nullable = false

	converter := jsonSchemaConverter{objectMeta: objectMeta, rejectUnknownFields: true}
	result := converter.convertSchema(&root)
	result.Version = "http://json-schema.org/draft-07/schema#"
	result.Properties.Value("apiVersion").Const = def.Spec.Group + "/" + kind.Version.Name
	result.Properties.Value("kind").Const = def.Spec.Names.Kind
	return result, nil
}

// JSONSchemaFile returns the relative path at which kubeconform looks for the schema of
// one version of def, given a -schema-location that ends in
// {{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json. An empty version selects
// the storage version.
func JSONSchemaFile(def *apiextensionsv1.CustomResourceDefinition, version string) (string, error) {
	selected, err := manifest.FindVersion(def, version)
	if err != nil {
		return "", err
	}
	return def.Spec.Group + "/" + strings.ToLower(def.Spec.Names.Kind) + "_" + selected.Name + ".json", nil
}

// buildObjectMetaSchema returns the schema of metadata. Every field is nullable, because
// the API server decodes metadata into a Go struct, where null is equivalent to absent.
func buildObjectMetaSchema() (*apiextensionsv1.JSONSchemaProps, error) {
	objectMeta, err := schema.ForType(reflect.TypeFor[metav1.ObjectMeta](), schema.Options{})
	if err != nil {
		return nil, err
	}
	schemapath.Transform(objectMeta, "", func(path string, field *apiextensionsv1.JSONSchemaProps) bool {
		if path == "" {
			return true
		}
		field.Nullable = true
		return false
	})
	return objectMeta, nil
}

// jsonSchemaConverter converts a CRD schema to JSON Schema.
type jsonSchemaConverter struct {
	objectMeta *apiextensionsv1.JSONSchemaProps
	// rejectUnknownFields is false where the API server does not prune: inside allOf, anyOf,
	// oneOf and not, and in the items of a list that preserves unknown fields.
	rejectUnknownFields bool
}

func (c jsonSchemaConverter) convertSchema(source *apiextensionsv1.JSONSchemaProps) *jsonschema.Schema {
	if source.XEmbeddedResource {
		source = c.addResourceProperties(*source)
	}
	result := convertValueKeywords(source)
	c.convertCombinators(source, result)
	c.convertChildren(source, result)
	return convertTypeUnion(source, result)
}

// addResourceProperties returns resource with apiVersion, kind and metadata, which the
// API server accepts on every resource. What resource itself declares takes precedence.
func (c jsonSchemaConverter) addResourceProperties(resource apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	properties := map[string]apiextensionsv1.JSONSchemaProps{}
	for _, name := range []string{"apiVersion", "kind"} {
		properties[name] = apiextensionsv1.JSONSchemaProps{Type: node.String, Description: metav1.TypeMeta{}.SwaggerDoc()[name]}
		if !slices.Contains(resource.Required, name) {
			resource.Required = append(slices.Clip(resource.Required), name)
		}
	}
	maps.Copy(properties, resource.Properties)

	metadata := c.objectMeta.DeepCopy()
	maps.Copy(metadata.Properties, resource.Properties["metadata"].Properties)
	properties["metadata"] = *metadata

	resource.Properties = properties
	return &resource
}

// convertValueKeywords converts the keywords of source that hold no subschema.
func convertValueKeywords(source *apiextensionsv1.JSONSchemaProps) *jsonschema.Schema {
	result := &jsonschema.Schema{
		Type:          source.Type,
		Title:         source.Title,
		Description:   source.Description,
		Pattern:       source.Pattern,
		Default:       decodeValue(source.Default),
		MultipleOf:    convertNumber(source.MultipleOf),
		MinLength:     convertCount(source.MinLength),
		MaxLength:     convertCount(source.MaxLength),
		MinItems:      convertCount(source.MinItems),
		MaxItems:      convertCount(source.MaxItems),
		MinProperties: convertCount(source.MinProperties),
		MaxProperties: convertCount(source.MaxProperties),
		UniqueItems:   source.XListType != nil && *source.XListType == "set",
	}
	if slices.Contains(portableFormats, source.Format) {
		result.Format = source.Format
	}
	// In draft 7 an exclusive bound is a number, not a flag on minimum or maximum.
	if source.ExclusiveMinimum {
		result.ExclusiveMinimum = convertNumber(source.Minimum)
	} else {
		result.Minimum = convertNumber(source.Minimum)
	}
	if source.ExclusiveMaximum {
		result.ExclusiveMaximum = convertNumber(source.Maximum)
	} else {
		result.Maximum = convertNumber(source.Maximum)
	}
	for i := range source.Enum {
		result.Enum = append(result.Enum, decodeValue(&source.Enum[i]))
	}
	if source.Example != nil {
		result.Examples = []any{decodeValue(source.Example)}
	}
	for _, name := range source.Required {
		if source.Properties[name].Default == nil {
			result.Required = append(result.Required, name)
		}
	}
	return result
}

// convertCombinators sets allOf, anyOf, oneOf and not in result.
func (c jsonSchemaConverter) convertCombinators(source *apiextensionsv1.JSONSchemaProps, result *jsonschema.Schema) {
	branchConverter := jsonSchemaConverter{objectMeta: c.objectMeta}
	result.AllOf = branchConverter.convertSchemas(source.AllOf)
	result.AnyOf = branchConverter.convertSchemas(source.AnyOf)
	result.OneOf = branchConverter.convertSchemas(source.OneOf)
	if source.Not != nil {
		result.Not = branchConverter.convertSchema(source.Not)
	}
}

func (c jsonSchemaConverter) convertSchemas(sources []apiextensionsv1.JSONSchemaProps) []*jsonschema.Schema {
	var results []*jsonschema.Schema
	for i := range sources {
		results = append(results, c.convertSchema(&sources[i]))
	}
	return results
}

// convertChildren sets properties, items and additionalProperties in result.
func (c jsonSchemaConverter) convertChildren(source *apiextensionsv1.JSONSchemaProps, result *jsonschema.Schema) {
	isPruned := c.rejectUnknownFields && !schemapath.PreservesUnknownFields(source)
	allowsAnyProperty := source.AdditionalProperties != nil && source.AdditionalProperties.Allows
	if source.Type == node.Object && isPruned && !allowsAnyProperty {
		result.AdditionalProperties = jsonschema.FalseSchema
	}
	if len(source.Properties) > 0 {
		result.Properties = jsonschema.NewProperties()
	}
	element := schemapath.GetElement(source)
	for step, child := range schemapath.IterateChildren(source) {
		switch {
		case child != element:
			// Older kubectl releases write creationTimestamp: null into every template.
			if step == "creationTimestamp" && !slices.Contains(source.Required, step) {
				child.Nullable = true
			}
			result.Properties.Set(step, c.convertSchema(child))
		case source.Items != nil:
			itemConverter := jsonSchemaConverter{objectMeta: c.objectMeta, rejectUnknownFields: isPruned}
			result.Items = itemConverter.convertSchema(child)
		default:
			result.AdditionalProperties = c.convertSchema(child)
		}
	}
}

// convertTypeUnion expresses nullable and x-kubernetes-int-or-string as a list of types.
// It returns result, or a schema that wraps it.
func convertTypeUnion(source *apiextensionsv1.JSONSchemaProps, result *jsonschema.Schema) *jsonschema.Schema {
	types := []string{source.Type}
	if source.XIntOrString {
		types = []string{node.Integer, node.String}
		// The conventional anyOf: [{type: integer}, {type: string}] would repeat the list.
		if len(source.AnyOf) == 2 && source.AnyOf[0].Type != "" {
			result.AnyOf = nil
		}
	}
	// The API server validates null against enum, which rejects it, and against no other keyword.
	acceptsNull := source.Nullable && len(source.Enum) == 0
	hasCombinators := result.Not != nil || len(result.AllOf)+len(result.AnyOf)+len(result.OneOf) > 0
	if acceptsNull && !hasCombinators && types[0] != "" {
		types = append(types, "null")
	}
	if len(types) > 1 {
		result.Type = ""
		result.Extras = map[string]any{"type": types}
	}
	if acceptsNull && hasCombinators {
		// JSON Schema applies combinators to null too, so null needs a branch outside them.
		return &jsonschema.Schema{Description: result.Description, AnyOf: []*jsonschema.Schema{result, {Type: "null"}}}
	}
	return result
}

func convertNumber(value *float64) json.Number {
	if value == nil {
		return ""
	}
	return json.Number(strconv.FormatFloat(*value, 'f', -1, 64))
}

func convertCount(value *int64) *uint64 {
	if value == nil {
		return nil
	}
	return new(uint64(max(0, *value)))
}

func decodeValue(value *apiextensionsv1.JSON) any {
	if value == nil {
		return nil
	}
	var decoded any
	// This cannot fail: newVersionedKind has decoded the same bytes.
	_ = kjson.UnmarshalCaseSensitivePreserveInts(value.Raw, &decoded)
	return decoded
}
