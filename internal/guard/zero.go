package guard

import (
	"math"
	"reflect"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// underflowExponents match the negative exponents with which a float is rounded to zero.
var underflowExponents = map[reflect.Kind]string{
	reflect.Float32: `\d(\.\d+)?[eE]-0*(4[6-9]|[5-9]\d|[1-9]\d{2,})`,
	reflect.Float64: `\d(\.\d+)?[eE]-0*(32[5-9]|3[3-9]\d|[4-9]\d\d|[1-9]\d{3,})|[12](\.\d+)?[eE]-0*324`,
}

// buildQuotedZeroPattern matches the strings that decode to the zero value of a scalar kind
// under the JSON option "string". For a float, it also matches a few tiny numbers in
// spellings that Go never writes.
func buildQuotedZeroPattern(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return `^false$`
	case reflect.String:
		return `^""$`
	case reflect.Float32, reflect.Float64:
		return `^-?(0(\.0+)?([eE].*)?|0\.0{30}.*|0\.\d+[eE]-\d{2,}|` + underflowExponents[kind] + `)$`
	}
	return `^-?0$`
}

// IsZeroUnset reports whether the zero value of t conventionally means that a field is
// unset, unlike false, 0 and an empty list.
func IsZeroUnset(t reflect.Type) bool {
	isBytes := t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
	return t.Kind() == reflect.String || isBytes || t == reflect.TypeFor[time.Time]()
}

// RejectZero makes n reject zero, the JSON of the zero or empty value of t, in all of its
// spellings. It reports false, and leaves n unchanged, if no keyword can express that or
// if the enum of n lists the value.
func RejectZero(n *node.Node, t reflect.Type, zero any) bool {
	switch {
	case len(n.Enum) > 0:
		return false
	case t == reflect.TypeFor[time.Time]():
		n.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: unstableTimePattern})
	case n.Type == node.String && zero == "":
		n.Length.TightenMinimum(1)
	case n.HasCustomCodec:
		return false
	case n.Type == node.String && getScalarType(t.Kind()) != "" && hasGuardPattern(n, getQuotedPattern(t)):
		n.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: buildQuotedZeroPattern(t.Kind())})
	case n.Type == node.Array && t.Kind() == reflect.Slice:
		n.ItemCount.TightenMinimum(1)
	case n.Type == node.Object && t.Kind() == reflect.Map:
		n.PropertyCount.TightenMinimum(1)
	case n.Type == node.Boolean:
		n.Enum = []string{"true"}
	case n.Type == node.Integer, n.Type == node.Number:
		rejectZeroNumber(n, t)
	default:
		return false
	}
	return true
}

func rejectZeroNumber(n *node.Node, t reflect.Type) {
	if t.Kind() == reflect.Float32 {
		// Go rounds a smaller magnitude to zero.
		const limit = math.SmallestNonzeroFloat32 / 2
		n.AddNot(apiextensionsv1.JSONSchemaProps{Minimum: new(-limit), Maximum: new(limit)})
		return
	}
	if n.Minimum.Set && n.Minimum.Value == 0 {
		n.Minimum.Exclusive = true
		return
	}
	n.AddNot(apiextensionsv1.JSONSchemaProps{Minimum: new(0.0), Maximum: new(0.0)})
}
