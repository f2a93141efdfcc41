// Package guard builds the schemas of scalars and well-known types. A guard is a bound,
// a pattern or a rule that rejects the values that the Go type cannot decode.
//
// The constructors in controllergen.go return controller-gen's schemas, which have no guards.
package guard

import (
	"encoding/json"
	"math"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/node"
)

// MaxFloat32 is the largest float32 as Go encodes it, which is slightly above
// math.MaxFloat32.
const MaxFloat32 = 3.4028235e38

// NewScalar returns the node for a type whose kind is bool, string or a real number,
// and nil for any other type.
func NewScalar(t reflect.Type) *node.Node {
	schemaType := getScalarType(t.Kind())
	if schemaType == "" {
		return nil
	}
	n := node.New(t, schemaType)
	switch {
	case schemaType == node.Integer:
		setIntegerRange(n, t.Kind())
	case t.Kind() == reflect.Float32:
		n.Minimum = node.NewInclusiveBound(-MaxFloat32)
		n.Maximum = node.NewInclusiveBound(MaxFloat32)
	}
	return n
}

// getScalarType returns the schema type for kind, or "" if kind is not a scalar.
func getScalarType(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return node.Boolean
	case reflect.String:
		return node.String
	case reflect.Float32, reflect.Float64:
		return node.Number
	}
	if _, bits := GetIntegerSize(kind); bits > 0 {
		return node.Integer
	}
	return ""
}

// setIntegerRange sets the format and the bounds of n to those of kind. The server
// itself limits every integer to the range of int64.
func setIntegerRange(n *node.Node, kind reflect.Kind) {
	signed, bits := GetIntegerSize(kind)
	valueBits := bits
	if signed {
		valueBits--
	}
	n.Format = "int64"
	if valueBits < 32 {
		n.Format = "int32"
	}
	if !signed {
		n.Minimum = node.NewInclusiveBound(0)
	}
	if bits == 64 {
		return
	}
	limit := math.Ldexp(1, valueBits)
	n.Maximum = node.NewInclusiveBound(limit - 1)
	if signed {
		n.Minimum = node.NewInclusiveBound(-limit)
	}
}

// GetIntegerSize returns the signedness and width of an integer kind. For any other
// kind, bits is 0. int and uint count as 64 bits, so that a CRD does not depend on
// the architecture.
func GetIntegerSize(kind reflect.Kind) (signed bool, bits int) {
	switch kind {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return true, 8 << (kind - reflect.Int8)
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return false, 8 << (kind - reflect.Uint8)
	case reflect.Int:
		return true, 64
	case reflect.Uint, reflect.Uintptr:
		return false, 64
	}
	return false, 0
}

// NewQuoted returns the node for a scalar field that has the JSON option "string". Its
// GoType is nil, because t does not decode the quoted form without that option.
func NewQuoted(t reflect.Type) *node.Node {
	n := newPatternString(nil, getQuotedPattern(t))
	n.Encoding = getQuotedEncoding(t)
	return n
}

func getQuotedPattern(t reflect.Type) string {
	signed, bits := GetIntegerSize(t.Kind())
	switch {
	case bits > 0:
		return buildIntegerPattern(signed, bits)
	case t == reflect.TypeFor[json.Number]():
		return jsonNumberPattern
	case t.Kind() == reflect.String:
		return jsonStringPattern
	case t.Kind() == reflect.Bool:
		return jsonBoolPattern
	}
	return buildFloatPattern(t.Bits())
}

// NewBytes returns the node for a byte slice. It has a pattern instead of the format
// byte, which rejects the empty string that Go encodes for an empty slice.
func NewBytes(t reflect.Type) *node.Node {
	n := newPatternString(t, base64Pattern)
	n.Encoding = node.Base64Encoding
	n.WritesNull = true
	return n
}

// IsBytes reports whether n has the guard that NewBytes sets.
func IsBytes(n *node.Node) bool {
	return hasGuardPattern(n, base64Pattern)
}

// ReplaceByteFormat replaces the format byte of n, if it has it, with constraints that accept the
// same strings. Up to Kubernetes 1.34, CEL fails on such a field if it contains + or /, even in has().
func ReplaceByteFormat(n *node.Node) {
	if n.Format != "byte" {
		return
	}
	n.Format = ""
	n.AddPattern(base64Pattern)
	n.Length.TightenMinimum(1)
}

// NarrowDateTimeFormat makes a plain string with the format date-time reject what CEL cannot
// parse, such as a lower-case T.
func NarrowDateTimeFormat(n *node.Node) {
	if n.Format == "date-time" && !n.HasCustomCodec {
		n.AddPattern(timePattern)
	}
}

// NewMapKeyRule returns the rule that guards the keys of a map, or nil if keyType is
// not an integer.
func NewMapKeyRule(keyType reflect.Type) *node.Rule {
	signed, bits := GetIntegerSize(keyType.Kind())
	if bits == 0 {
		return nil
	}
	return &node.Rule{ValidationRule: node.NewIntegerKeysRule(signed, bits)}
}

func newPatternString(t reflect.Type, pattern string) *node.Node {
	n := node.New(t, node.String)
	n.AddPattern(pattern)
	return n
}

// hasGuardPattern checks only the first pattern, because the others come from keywords.
func hasGuardPattern(n *node.Node, pattern string) bool {
	return len(n.Patterns) > 0 && n.Patterns[0] == pattern
}
