package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// fieldError is an unknown field, or a value of the wrong JSON type.
type fieldError struct {
	path, message string
}

// checkCRDFields compares a decoded CRD with the Go type. A strict decoder is not enough: it
// cannot see inside items and additionalProperties, whose UnmarshalJSON methods drop
// whatever they do not recognize.
func checkCRDFields(content *unstructured.Unstructured) []fieldError {
	// A newer API server may write fields that the linked types lack.
	members := maps.Clone(content.Object)
	delete(members, "status")
	if content.GetUID() != "" || content.GetResourceVersion() != "" {
		delete(members, "metadata")
	}
	checker := fieldChecker{fieldsByStruct: map[reflect.Type]map[string]reflect.Type{}}
	checker.checkValue(members, reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](), nil)
	return checker.errs
}

type fieldChecker struct {
	fieldsByStruct map[reflect.Type]map[string]reflect.Type
	errs           []fieldError
}

func (c *fieldChecker) checkValue(value any, t reflect.Type, path *field.Path) {
	t = selectDecodedType(value, t)
	if value == nil || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return
	}
	expected, actual := describeJSONType(t), describeJSONType(reflect.TypeOf(value))
	if number, isNumber := value.(float64); isNumber && number == math.Trunc(number) {
		actual = integerType
	}
	if expected != actual && (expected != numberType || actual != integerType) {
		c.errs = append(c.errs, fieldError{path.String(), fmt.Sprintf("expected %s, got %s", expected, actual)})
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			c.checkValue(item, t.Elem(), path.Index(i))
		}
	case map[string]any:
		for name, member := range value {
			c.checkMember(name, member, t, path.Child(name))
		}
	}
}

// checkMember checks one member of an object that decodes to parent, a map or a struct.
func (c *fieldChecker) checkMember(name string, value any, parent reflect.Type, path *field.Path) {
	if parent.Kind() == reflect.Map {
		c.checkValue(value, parent.Elem(), path)
		return
	}
	fields := c.getFields(parent)
	if fieldType, isKnown := fields[name]; isKnown {
		c.checkValue(value, fieldType, path)
		return
	}
	fix := diagnostic.SuggestName(name, slices.Sorted(maps.Keys(fields)), "remove it")
	c.errs = append(c.errs, fieldError{path.String(), "unknown field; " + fix})
}

// getFields returns the types of the fields of an API struct, by JSON name.
func (c *fieldChecker) getFields(structType reflect.Type) map[string]reflect.Type {
	if fields, isCached := c.fieldsByStruct[structType]; isCached {
		return fields
	}
	fields := map[string]reflect.Type{}
	for structField := range structType.Fields() {
		name, _, _ := strings.Cut(structField.Tag.Get("json"), ",")
		if name == "" {
			maps.Copy(fields, c.getFields(structField.Type)) // An inlined struct.
			continue
		}
		fields[name] = structField.Type
	}
	c.fieldsByStruct[structType] = fields
	return fields
}

// selectDecodedType dereferences t and, if it is a union, selects the alternative for value.
func selectDecodedType(value any, t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var alternative reflect.Type
	switch t {
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]():
		alternative = reflect.TypeFor[[]apiextensionsv1.JSONSchemaProps]()
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		alternative = reflect.TypeFor[bool]()
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrStringArray]():
		alternative = reflect.TypeFor[[]string]()
	default:
		return t
	}
	if reflect.ValueOf(value).Kind() == alternative.Kind() {
		return alternative
	}
	return reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
}

const (
	integerType = "an integer"
	numberType  = "a number"
)

// describeJSONType names the JSON type that t, a type in a CRD, is encoded as.
func describeJSONType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.String || t == reflect.TypeFor[[]byte]():
		return "a string"
	case kind == reflect.Bool:
		return "a boolean"
	case kind == reflect.Float64:
		return numberType
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Map || kind == reflect.Struct:
		return "an object"
	default:
		return integerType
	}
}
