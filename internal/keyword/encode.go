package keyword

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// encodedValue is the argument of a keyword as JSON.
type encodedValue struct {
	// declared is the text for the schema.
	declared string
	// canonical is what Go writes after decoding declared. It differs only for a custom codec.
	canonical string
}

// encodeValue converts value to JSON, and checks it against the schema type and the Go type of n.
func (t *target) encodeValue(n *node.Node, value Value, use *Use) (encodedValue, *diagnostic.Error) {
	text := value.Text
	if value.Form != JSON {
		text = convertToJSON(n, value)
	} else if t.dialect.skipsJSONValueCheck || use.Origin == diagnostic.FromUpstream {
		return encodedValue{declared: text, canonical: text}, nil
	}
	if !detectJSONType(text).intersects(getAcceptedTypes(n)) {
		cause := fmt.Sprintf("the %s value %s is not %s", use.Name, value.Text, getNodeTypes(n))
		return encodedValue{}, diagnostic.New(cause, suggestValueFix(n, value))
	}
	if goType := quotedTypesByEncoding[n.Encoding]; goType != nil {
		return encodeQuoted(goType, text, use)
	}
	if !needsRoundTrip(n) {
		return encodedValue{declared: text, canonical: text}, nil
	}
	canonical, err := roundTripJSON(n.GoType, text)
	if err != nil {
		cause := fmt.Sprintf("%s cannot hold the %s value %s: %v", diagnostic.FormatType(n.GoType), use.Name, value.Text, err)
		return encodedValue{}, diagnostic.New(cause, "")
	}
	if !n.HasCustomCodec {
		text = canonical
	}
	return encodedValue{declared: text, canonical: canonical}, nil
}

// quotedTypesByEncoding has a Go type for each encoding of the JSON option "string" that has several spellings.
var quotedTypesByEncoding = map[node.Encoding]reflect.Type{
	node.QuotedIntEncoding:     reflect.TypeFor[int64](),
	node.QuotedFloat32Encoding: reflect.TypeFor[float32](),
	node.QuotedFloat64Encoding: reflect.TypeFor[float64](),
	node.QuotedStringEncoding:  reflect.TypeFor[string](),
}

// encodeQuoted returns what Go writes for a goType with the JSON option "string". text is a
// JSON string that holds the value. The value of a string may lack its inner quotes.
func encodeQuoted(goType reflect.Type, text string, use *Use) (encodedValue, *diagnostic.Error) {
	var inner string
	_ = json.Unmarshal([]byte(text), &inner) // The caller has checked the JSON type.
	if goType.Kind() == reflect.String && detectJSONType(inner) != stringType {
		inner = text
	}
	canonical, err := roundTripJSON(goType, inner)
	if err != nil {
		return encodedValue{}, diagnostic.New(fmt.Sprintf("the field cannot hold the %s value %s: %v", use.Name, inner, err), "")
	}
	return encodedValue{declared: QuoteJSON(canonical), canonical: QuoteJSON(canonical)}, nil
}

// needsRoundTrip reports whether the Go type of n may reject or reformat a value of the right JSON type.
func needsRoundTrip(n *node.Node) bool {
	return n.GoType != nil && (n.HasCustomCodec || n.IsScalar() && n.Type != node.String)
}

func suggestValueFix(n *node.Node, value Value) string {
	types := getNodeTypes(n)
	switch {
	case types == stringType:
		return "quote it"
	case !types.intersects(scalarTypes) && value.Form != JSON:
		return "write it as JSON"
	}
	return ""
}

// convertToJSON converts a Bare or Quoted value to JSON for n. If n accepts no strings
// and the text is not JSON, it returns the text, which the caller rejects.
func convertToJSON(n *node.Node, value Value) string {
	text := convertDurationText(n, value.Text)
	if getNodeTypes(n).intersects(stringType) {
		isOtherAcceptedType := n.Type != node.String && detectJSONType(text).intersects(getAcceptedTypes(n)&^stringType)
		if value.Form == Quoted || guard.IsQuantity(n) || !isOtherAcceptedType {
			return QuoteJSON(value.Text)
		}
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return text
	}
	return compact.String()
}

// convertDurationText converts text such as 5s to nanoseconds if the Go type of n is
// time.Duration. It returns any other text unchanged.
func convertDurationText(n *node.Node, text string) string {
	if n.GoType != reflect.TypeFor[time.Duration]() {
		return text
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return text
	}
	return strconv.FormatInt(duration.Nanoseconds(), 10)
}

// QuoteJSON returns text as a JSON string.
func QuoteJSON(text string) string {
	encoded, _ := json.Marshal(text) // Encoding a string cannot fail.
	return string(encoded)
}

// roundTripJSON decodes text into a goType and encodes it again.
func roundTripJSON(goType reflect.Type, text string) (canonical string, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("its codec panicked: %v", recovered)
		}
	}()
	value := reflect.New(goType).Interface()
	if err := json.Unmarshal([]byte(text), value); err != nil {
		return "", err
	}
	encoded, err := json.Marshal(value)
	return string(encoded), err
}
