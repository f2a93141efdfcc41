package manifest

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
)

// maxExactInteger bounds the integers that a float64 represents exactly.
const maxExactInteger = 1 << 53

// Tree is a CRD as unstructured JSON values, without the fields that the API server populates.
type Tree map[string]any

// NewTree converts def, which must have passed [CheckNesting].
func NewTree(def *apiextensionsv1.CustomResourceDefinition) (Tree, error) {
	tree, err := convertCRD(def)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be encoded as JSON: %w", def.Name, err)
	}
	return tree, nil
}

// MarshalJSON returns the [Tree] of def as compact JSON with sorted keys.
func MarshalJSON(def *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	tree, err := NewTree(def)
	if err != nil {
		return nil, err
	}
	return json.Marshal(tree)
}

// convertCRD converts the schemas of def with convertSchema, and all else through JSON.
func convertCRD(def *apiextensionsv1.CustomResourceDefinition) (Tree, error) {
	withoutSchemas := CopyWithoutServerFields(def)
	withoutSchemas.Spec.Versions = slices.Clone(def.Spec.Versions)
	for i := range withoutSchemas.Spec.Versions {
		withoutSchemas.Spec.Versions[i].Schema = nil
	}
	if len(def.Spec.Versions) == 0 {
		withoutSchemas.Spec.Versions = nil // Empty and nil lists both encode as null.
	}
	converted, err := convertThroughJSON(withoutSchemas)
	if err != nil {
		return nil, err
	}
	tree := converted.(map[string]any)
	delete(tree, "status")

	versionTrees, _ := tree["spec"].(map[string]any)["versions"].([]any)
	for i, version := range def.Spec.Versions {
		if version.Schema == nil {
			continue
		}
		validation := map[string]any{}
		if root := version.Schema.OpenAPIV3Schema; root != nil {
			validation["openAPIV3Schema"], err = convertSchema(root)
			if err != nil {
				return nil, err
			}
		}
		versionTrees[i].(map[string]any)["schema"] = validation
	}
	return tree, nil
}

var getSchemaFields = sync.OnceValue(func() []jsonfield.Field {
	return jsonfield.Resolve(reflect.TypeFor[apiextensionsv1.JSONSchemaProps](), false).Written
})

// convertSchema returns the same value as convertThroughJSON, in linear time. Encoding a
// schema as JSON takes O(size × depth), because items and additionalProperties have
// MarshalJSON methods whose output is scanned again at every enclosing level.
func convertSchema(schema *apiextensionsv1.JSONSchemaProps) (map[string]any, error) {
	keywords := map[string]any{}
	schemaValue := reflect.ValueOf(schema).Elem()
	fields := getSchemaFields()
	for i := range fields {
		field := &fields[i]
		fieldValue := schemaValue.Field(field.Index)
		if isEmptyValue(fieldValue) {
			continue // Every field of JSONSchemaProps is omitempty.
		}
		converted, err := convertKeyword(fieldValue.Interface())
		if err != nil {
			return nil, err
		}
		keywords[field.Name] = converted
	}
	return keywords, nil
}

func isEmptyValue(value reflect.Value) bool {
	if value.Kind() == reflect.Slice || value.Kind() == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero()
}

// convertKeyword converts the non-empty value of one field of JSONSchemaProps.
func convertKeyword(value any) (any, error) {
	switch value := value.(type) {
	case bool:
		return value, nil
	case string:
		return replaceInvalidUTF8(value), nil
	case *string:
		return replaceInvalidUTF8(*value), nil
	case []string:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = replaceInvalidUTF8(item)
		}
		return items, nil
	case *int64:
		return *value, nil
	case *float64:
		if *value == math.Trunc(*value) && math.Abs(*value) < maxExactInteger {
			return int64(*value), nil
		}
	case map[string]apiextensionsv1.JSONSchemaProps:
		return convertProperties(value)
	case *apiextensionsv1.JSONSchemaPropsOrArray:
		if value.Schema != nil && len(value.JSONSchemas) == 0 {
			return convertSchema(value.Schema)
		}
	case *apiextensionsv1.JSONSchemaPropsOrBool:
		if value.Schema != nil {
			return convertSchema(value.Schema)
		}
	}
	return convertThroughJSON(value)
}

func convertProperties(properties map[string]apiextensionsv1.JSONSchemaProps) (map[string]any, error) {
	converted := make(map[string]any, len(properties))
	var property apiextensionsv1.JSONSchemaProps // Declared once, because it escapes to the heap.
	for name := range properties {
		property = properties[name]
		keywords, err := convertSchema(&property)
		if err != nil {
			return nil, err
		}
		converted[name] = keywords
	}
	return converted, nil
}

func replaceInvalidUTF8(text string) string {
	if utf8.ValidString(text) {
		return text // ToValidUTF8 is far slower on long text.
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// convertThroughJSON encodes value as JSON and decodes the result, with integers as int64.
func convertThroughJSON(value any) (any, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var decoded any
	err = kjson.UnmarshalCaseSensitivePreserveInts(encoded, &decoded)
	return decoded, err
}
