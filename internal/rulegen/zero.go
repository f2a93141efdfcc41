package rulegen

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

// zeroHandling says how Go treats a field that is absent, and one that has its zero value.
type zeroHandling uint8

const (
	// zeroIsDistinct keeps the two apart, as a pointer does.
	zeroIsDistinct zeroHandling = iota
	// zeroIsOmitted encodes both as absent.
	zeroIsOmitted
	// zeroIsWritten encodes both as the zero value.
	zeroIsWritten
)

func getZeroHandling(property *node.Property) zeroHandling {
	field := property.Field
	if field == nil {
		return zeroIsDistinct
	}
	kind := field.Type.Kind()
	isCollection := kind == reflect.Slice || kind == reflect.Map
	switch {
	case kind == reflect.Pointer && field.OmitZero && field.HasIsZeroMethod():
		return zeroIsOmitted
	case kind == reflect.Pointer, kind == reflect.Interface:
		return zeroIsDistinct
	case isCollection && field.OmitEmpty && property.Type != "":
		return zeroIsOmitted
	case property.WritesNull:
		return zeroIsDistinct
	case field.Type == reflect.TypeFor[json.Number]() && (field.OmitEmpty || field.OmitZero):
		// Its zero value is the empty string, to which no number decodes.
		return zeroIsDistinct
	case field.OmitZero, field.OmitEmpty && kind != reflect.Struct && kind != reflect.Array:
		return zeroIsOmitted
	}
	return zeroIsWritten
}

// isOmittable reports whether Go may omit property when it is zero, by itself or with its parent.
func isOmittable(property *node.Property, isParentOmittable bool) bool {
	handling := getZeroHandling(property)
	return handling == zeroIsOmitted || handling == zeroIsWritten && isParentOmittable
}

// isAlwaysPresent reports whether every stored parent has a non-null value for property.
func isAlwaysPresent(property *node.Property) bool {
	return (property.Required || property.Default != "") && !property.IsNullable()
}

// formatIsZeroField returns the condition that property, which is present in parent, has a
// value that Go does not tell from an absent field.
func (w *writer) formatIsZeroField(parent string, property *node.Property) condition {
	if property.IsPlaceholder {
		return always
	}
	if getZeroHandling(property) == zeroIsDistinct {
		return never
	}
	return w.formatIsZero(property.Node, jsonfield.Indirect(property.Field.Type), w.selectProperty(parent, property))
}

// formatIsZero returns the condition that value, of the schema n, decodes to a zero or
// empty goType.
func (w *writer) formatIsZero(n *node.Node, goType reflect.Type, value string) condition {
	switch {
	case n.IsScalar():
		return formatIsZeroScalar(n, goType, value)
	case n.Type == "" || n.ItemCount.Min > 0 && goType.Kind() != reflect.Array || n.PropertyCount.Min > 0 && len(n.Properties) == 0:
		return never
	case goType.Kind() == reflect.Array && n.Element.Node != nil:
		return w.formatIsZeroArray(n, goType, value)
	case n.Element.Node != nil:
		return condition("size(" + value + ") == 0")
	case n.IsOpenObject():
		return condition("size(dyn(" + value + ")) == 0")
	}
	result := always
	for i := range n.Properties {
		property := &n.Properties[i]
		isZero := w.formatIsZeroField(value, property)
		if isZero == never && isAlwaysPresent(property) {
			return never
		}
		result = w.limitSize(and(result, or(not(w.formatHas(value, property)), isZero)))
	}
	return result
}

func (w *writer) formatIsZeroArray(n *node.Node, goType reflect.Type, value string) condition {
	isZero := never
	if !preservesNullElements(n) {
		isZero = w.formatIsZero(n.Element.Node, goType.Elem(), "x")
	}
	if n.Element.IsNullable() {
		isZero = or(formatIsNull("x"), isZero)
	}
	if isZero == never {
		return never
	}
	return condition(fmt.Sprintf("%s.all(x, %s)", value, isZero))
}

func formatIsZeroScalar(n *node.Node, goType reflect.Type, value string) condition {
	literal, isAccepted := formatZeroLiteral(n, goType)
	if !isAccepted {
		return never
	}
	switch {
	case n.Encoding == node.QuantityEncoding:
		canonical, _ := formatCanonicalScalar(n, value)
		return condition(canonical + " == [quantity('0')]")
	case goType.Kind() == reflect.Float32 && (!n.HasCustomCodec || n.Encoding == node.QuotedFloat32Encoding):
		return condition(formatFloat32Rounding(value) + " == [0.0]")
	case n.Encoding == node.DurationEncoding, n.Encoding == node.QuotedIntEncoding, n.Encoding == node.QuotedFloat64Encoding:
		canonical, _ := formatCanonicalScalar(n, value)
		canonicalZero, _ := formatCanonicalScalar(n, literal)
		return condition(canonical + " == " + canonicalZero)
	}
	return condition(value + " == " + literal)
}

// formatZeroLiteral returns the CEL literal of the zero or empty goType, whose schema is the
// scalar n. It returns false if no stored value can be zero.
func formatZeroLiteral(n *node.Node, goType reflect.Type) (string, bool) {
	zero := encodeZero(n, goType)
	if zero == nil || !mayAcceptZero(n, zero) {
		return "", false
	}
	text, isString := zero.(string)
	switch {
	case !isString && n.Type == node.Number:
		return fmt.Sprintf("double(%v)", zero), true
	case !isString:
		return fmt.Sprint(zero), true
	case n.Format == "date-time":
		return "timestamp(" + node.QuoteCEL(text) + ")", true
	case n.Format == "duration":
		return "duration(" + node.QuoteCEL(text) + ")", true
	}
	return node.QuoteCEL(text), true
}

func mayAcceptZero(n *node.Node, zero any) bool {
	if guard.TakesValueBounds(n) && len(n.Enum) == 0 {
		// A pattern may accept another spelling of zero.
		return guard.IsZeroInValueBounds(n)
	}
	return writeback.MayAccept(n, zero)
}

// encodeZero returns the JSON value that Go writes for the zero or empty goType. It returns
// nil if that is null, or if the type's marshaler fails.
func encodeZero(n *node.Node, goType reflect.Type) any {
	if n.Encoding == node.Base64Encoding {
		return ""
	}
	field := jsonfield.Field{Type: goType, Quoted: n.Encoding.IsQuoted()}
	zero, _, _ := jsonfield.NewCodec(&field).EncodeZero()
	return zero
}
