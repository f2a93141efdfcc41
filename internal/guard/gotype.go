package guard

import (
	"encoding"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/node"
)

// NarrowToGoType returns n with the guards that depend on its keywords. It returns n itself
// if it needs none.
func NarrowToGoType(n *node.Node) *node.Node {
	switch {
	case n.GoType == nil || n.HasCustomCodec || n.Err != nil:
		return n
	case n.IsFreeForm():
		return narrowFreeForm(n, true)
	case n.GoType.Kind() == reflect.Float32 && n.Type == node.Number:
		return narrowFloat32Bounds(limitToExactMultiples(n))
	case n.GoType.Kind() == reflect.Float64:
		return limitToExactMultiples(n)
	}
	return n
}

// narrowFreeForm gives a schemaless value the one JSON type that its Go type decodes. With
// includesItems, it does the same for the items of a list.
func narrowFreeForm(n *node.Node, includesItems bool) *node.Node {
	t := n.GoType
	pointer := reflect.PointerTo(t)
	if pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[json.Marshaler]()) || t == reflect.TypeFor[json.Number]() {
		return n
	}
	narrowed := n.Clone()
	switch kind := t.Kind(); {
	case kind == reflect.Struct, kind == reflect.Map:
		narrowed.Type = node.Object
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		// Go decodes both a base64 string and a list of numbers.
		return n
	case kind == reflect.Slice, kind == reflect.Array:
		narrowed.Type = node.Array
		narrowed.Element = node.Slot{Node: newFreeFormItem(t.Elem(), includesItems), MayBeNull: true}
	case getScalarType(kind) != "":
		scalar := NewScalar(t)
		narrowed.Type = scalar.Type
		narrowed.Minimum, narrowed.Maximum = scalar.Minimum, scalar.Maximum
	default:
		return n
	}
	return narrowed
}

func newFreeFormItem(t reflect.Type, isTyped bool) *node.Node {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	item := node.NewFreeForm(t)
	if isTyped {
		return narrowFreeForm(item, false)
	}
	return item
}

// limitToExactMultiples bounds a float with multipleOf to the range in which Go does not
// round a multiple to a number that is none.
func limitToExactMultiples(n *node.Node) *node.Node {
	if n.MultipleOf == 0 {
		return n
	}
	factorText := strconv.FormatFloat(n.MultipleOf, 'f', -1, 64)
	_, decimals, _ := strings.Cut(factorText, ".")
	var limit float64
	switch {
	case strings.TrimLeft(factorText, "0.") == "1":
		// Rounding to fewer digits keeps a multiple of 1, 0.1 or 0.01.
		return n
	case n.GoType.Kind() == reflect.Float32 && decimals != "":
		const exactDigitCount = 6
		limit = math.Pow10(exactDigitCount - len(decimals))
	case n.GoType.Kind() == reflect.Float32:
		limit = 1 << 24
	case math.Mod(1, n.MultipleOf) == 0:
		// A float64 rounds only integers, and every integer is a multiple.
		return n
	default:
		limit = 1 << 53
	}
	n = n.Clone()
	n.Minimum.TightenMinimum(node.NewInclusiveBound(-limit))
	n.Maximum.TightenMaximum(node.NewInclusiveBound(limit))
	return n
}

// narrowFloat32Bounds moves each bound inwards to a value that Go writes back unchanged.
// Otherwise Go would round 0.999999999 to 1, which exclusiveMaximum=1 rejects.
func narrowFloat32Bounds(n *node.Node) *node.Node {
	minimum := roundBoundInwards(n.Minimum, math.MaxFloat32)
	maximum := roundBoundInwards(n.Maximum, -math.MaxFloat32)
	if minimum == n.Minimum && maximum == n.Maximum {
		return n
	}
	n = n.Clone()
	n.Minimum, n.Maximum = minimum, maximum
	return n
}

func roundBoundInwards(bound node.Bound, inwards float32) node.Bound {
	if !bound.Set {
		return bound
	}
	nearest := float32(bound.Value)
	encoded := encodeFloat32(nearest)
	isInside := encoded != bound.Value && (encoded > bound.Value) == (inwards > 0)
	if isInside || encoded == bound.Value && !bound.Exclusive {
		return bound
	}
	return node.NewInclusiveBound(encodeFloat32(math.Nextafter32(nearest, inwards)))
}

// encodeFloat32 returns the number that Go encodes for value: its shortest decimal form.
func encodeFloat32(value float32) float64 {
	encoded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', -1, 32), 64) // The text is a valid number.
	return encoded
}
