package guard

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/internal/node"
)

// This file recognizes the guards in an emitted schema, to distinguish a value that the Go type
// cannot decode from one that only violates a declared constraint.

var integerKinds = []reflect.Kind{
	reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64,
}

// getGuardPatterns returns a lazily compiled matcher for each guard pattern.
var getGuardPatterns = sync.OnceValue(func() map[string]func() *regexp.Regexp {
	matchers := map[string]func() *regexp.Regexp{}
	for pattern := range getStringFormats() {
		matchers[pattern] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	}
	return matchers
})

// CheckDecodable returns an error if schema shows that its Go type cannot decode value, a decoded
// JSON value. It does not descend into value. A limit that a declared bound hides is left to [CheckHiddenLimits].
func CheckDecodable(schema *apiextensionsv1.JSONSchemaProps, value any) error {
	actualType := getJSONType(value)
	switch {
	case value == nil || schema.Type == "" && !schema.XIntOrString:
		return nil
	case schema.XIntOrString:
		// A pattern indicates a quantity, which decodes any number.
		if actualType != node.String && actualType != node.Integer && (actualType != node.Number || schema.Pattern == "") {
			return fmt.Errorf("expected an integer or a string, got type %s", actualType)
		}
	case actualType != schema.Type && (actualType != node.Integer || schema.Type != node.Number):
		return fmt.Errorf("expected type %s, got type %s", schema.Type, actualType)
	}
	switch value := value.(type) {
	case int64:
		return checkNumberRange(schema, float64(value))
	case float64:
		return checkNumberRange(schema, value)
	case string:
		return checkStringSyntax(schema, value)
	case map[string]any:
		return checkMapKeys(schema, value)
	}
	return nil
}

func getJSONType(value any) string {
	switch value.(type) {
	case bool:
		return node.Boolean
	case string:
		return node.String
	case int64:
		return node.Integer
	case float64:
		return node.Number
	case []any:
		return node.Array
	}
	return node.Object
}

func checkNumberRange(schema *apiextensionsv1.JSONSchemaProps, value float64) error {
	lowest, highest := inferNumberRange(schema)
	if value < lowest || value > highest {
		return fmt.Errorf("%s is outside the range of the Go type", strconv.FormatFloat(value, 'f', -1, 64))
	}
	return nil
}

// inferNumberRange returns the range of the Go type that has one of the bounds of schema as its limit.
func inferNumberRange(schema *apiextensionsv1.JSONSchemaProps) (lowest, highest float64) {
	minimum, maximum := ptr.Deref(schema.Minimum, math.Inf(-1)), ptr.Deref(schema.Maximum, math.Inf(1))
	if schema.Type == node.Number {
		if minimum == -MaxFloat32 || maximum == MaxFloat32 {
			return -MaxFloat32, MaxFloat32
		}
		return math.Inf(-1), math.Inf(1)
	}
	for _, kind := range integerKinds {
		lowest, highest = getIntegerLimits(kind)
		hasFormat := schema.XIntOrString || schema.Format == getIntegerFormat(kind)
		// The minimum 0 is no evidence: it is usually declared.
		hasLimit := maximum == highest || lowest < 0 && minimum == lowest
		if hasFormat && hasLimit && minimum >= lowest && maximum <= highest {
			return lowest, highest
		}
	}
	if schema.Format == "int32" {
		return math.MinInt32, math.MaxInt32
	}
	return math.Inf(-1), math.Inf(1)
}

func getIntegerLimits(kind reflect.Kind) (lowest, highest float64) {
	signed, bits := GetIntegerSize(kind)
	if signed {
		return -math.Ldexp(1, bits-1), math.Ldexp(1, bits-1) - 1
	}
	return 0, math.Ldexp(1, bits) - 1
}

func getIntegerFormat(kind reflect.Kind) string {
	guarded := &node.Node{}
	setIntegerRange(guarded, kind)
	return guarded.Format
}

// CheckHiddenLimits returns an error if value is a number that one of the Go types with this schema
// cannot decode. With the bounds 0 and 100, a uint8 and an int32 have the same schema.
func CheckHiddenLimits(schema *apiextensionsv1.JSONSchemaProps, value any) error {
	var number float64
	switch value := value.(type) {
	case int64:
		number = float64(value)
	case float64:
		number = value
	default:
		return nil
	}
	minimum, maximum := ptr.Deref(schema.Minimum, math.Inf(-1)), ptr.Deref(schema.Maximum, math.Inf(1))
	checkLimits := func(kind reflect.Kind, lowest, highest float64) error {
		if minimum >= lowest && maximum <= highest && (number < lowest || number > highest) {
			return fmt.Errorf("%s is outside the range of %s, which may be the Go type", strconv.FormatFloat(number, 'f', -1, 64), kind)
		}
		return nil
	}
	switch schema.Type {
	case node.Number:
		return checkLimits(reflect.Float32, -MaxFloat32, MaxFloat32)
	case node.Integer:
		maximum = min(maximum, math.MaxInt64) // A uint64 has no maximum: the API server enforces that of int64.
		for _, kind := range integerKinds {
			if schema.Format != getIntegerFormat(kind) && schema.Format != getControllerGenFormat(kind) {
				continue
			}
			lowest, highest := getIntegerLimits(kind)
			if err := checkLimits(kind, lowest, highest); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkStringSyntax(schema *apiextensionsv1.JSONSchemaProps, value string) error {
	violatesGuard := func(branch apiextensionsv1.JSONSchemaProps) bool {
		getMatcher := getGuardPatterns()[branch.Pattern]
		return getMatcher != nil && !getMatcher().MatchString(value)
	}
	// Of several patterns, all but the first are in allOf.
	violatesPattern := violatesGuard(*schema) || slices.ContainsFunc(schema.AllOf, violatesGuard)
	// The format byte rejects the empty string, which Go decodes.
	hasGuardFormat := schema.Format == "date-time" || schema.Format == "byte" && value != ""
	if violatesPattern || hasGuardFormat && !strfmt.Default.Validates(schema.Format, value) {
		// The value is left out because it may be long or secret.
		return fmt.Errorf("the string of %d bytes does not have the syntax of the Go type", len(value))
	}
	return nil
}

func checkMapKeys(schema *apiextensionsv1.JSONSchemaProps, value map[string]any) error {
	if len(schema.XValidations) == 0 || schema.AdditionalProperties == nil {
		return nil
	}
	for _, kind := range integerKinds {
		signed, bits := GetIntegerSize(kind)
		guardRule := node.NewIntegerKeysRule(signed, bits).Rule
		if !slices.ContainsFunc(schema.XValidations, func(rule apiextensionsv1.ValidationRule) bool { return rule.Rule == guardRule }) {
			continue
		}
		for key := range value {
			_, err := strconv.ParseUint(key, 10, bits)
			if signed {
				_, err = strconv.ParseInt(key, 10, bits)
			}
			if err != nil {
				return fmt.Errorf("the key %q is not a valid %s", key, kind)
			}
		}
	}
	return nil
}
