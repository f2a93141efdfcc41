package writeback

import (
	"encoding/json"
	"reflect"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/memo"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The JSON values in this package have the types that the API server uses: maps, slices,
// strings, int64, float64, bool and nil.

// parseJSON parses the valid JSON text of a default.
func parseJSON(text string) any {
	var value any
	_ = utiljson.Unmarshal([]byte(text), &value) // The API server reports a number that overflows.
	return value
}

func formatJSON(value any) string {
	text, _ := json.Marshal(value) // A decoded value can be encoded.
	return string(text)
}

// abbreviateJSON is formatJSON for a message.
func abbreviateJSON(value any) string {
	const maxRuneCount = 60
	runes := []rune(formatJSON(value))
	if len(runes) > maxRuneCount {
		return string(runes[:maxRuneCount]) + "…"
	}
	return string(runes)
}

// applyDefaults returns value as the API server would store it: with defaults, and without
// the nulls that are not nullable. The server's own functions link k8s.io/apiserver, which
// package schema must not; a test checks that they agree with this one.
func applyDefaults(n *node.Node, value any) any {
	switch value := value.(type) {
	case map[string]any:
		stored := make(map[string]any, len(value))
		for key, member := range value {
			if slot, isDeclared := findMemberSlot(n, key); !isDeclared {
				stored[key] = member
			} else if member != nil || slot.IsNullable() || slot.Default != "" {
				stored[key] = applySlotDefaults(slot, member)
			}
		}
		for i := range n.Properties {
			property := &n.Properties[i]
			if _, isPresent := stored[property.Name]; !isPresent && property.Default != "" {
				stored[property.Name] = getStoredDefault(property.Node)
			}
		}
		return stored
	case []any:
		if n.Element.Node == nil {
			return value
		}
		stored := make([]any, len(value))
		for i, item := range value {
			stored[i] = applySlotDefaults(n.Element, item)
		}
		return stored
	}
	return value
}

func applySlotDefaults(slot node.Slot, value any) any {
	if value == nil && !slot.IsNullable() && slot.Default != "" {
		return getStoredDefault(slot.Node)
	}
	return applyDefaults(slot.Node, value)
}

// getStoredDefault returns the default of n, with the defaults of its descendants.
func getStoredDefault(n *node.Node) any { return applyDefaults(n, parseJSON(n.Default)) }

// removeOptionalMembers returns value without the members that may be absent, at any depth.
func removeOptionalMembers(n *node.Node, value any) any {
	switch value := value.(type) {
	case map[string]any:
		remaining := map[string]any{}
		for key, member := range value {
			if property := n.FindProperty(key); property != nil && !canBeAbsent(property) {
				remaining[key] = removeOptionalMembers(property.Node, member)
			}
		}
		return remaining
	case []any:
		if n.Element.Node == nil {
			return value
		}
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = removeOptionalMembers(n.Element.Node, item)
		}
		return items
	}
	return value
}

// findMemberSlot returns the slot of the property or map value key of object.
func findMemberSlot(object *node.Node, key string) (node.Slot, bool) {
	if property := object.FindProperty(key); property != nil {
		return property.Slot, true
	}
	return object.Element, object.Element.Node != nil
}

// isPartOf reports whether part equals whole, except that its objects may lack members.
func isPartOf(part, whole any) bool {
	partMembers, isPartObject := part.(map[string]any)
	wholeMembers, isWholeObject := whole.(map[string]any)
	if !isPartObject || !isWholeObject {
		return reflect.DeepEqual(part, whole)
	}
	for key, member := range partMembers {
		if wholeMember, isPresent := wholeMembers[key]; !isPresent || !isPartOf(member, wholeMember) {
			return false
		}
	}
	return true
}

// decodesEqually reports whether two JSON values give field the same Go value.
func decodesEqually(field *jsonfield.Field, left, right any) bool {
	if reflect.DeepEqual(left, right) {
		return true
	}
	codec := jsonfield.NewCodec(field)
	left, _, leftError := codec.RoundTrip(left)
	right, _, rightError := codec.RoundTrip(right)
	return leftError == nil && rightError == nil && reflect.DeepEqual(left, right)
}

// isOmitted reports whether Go omits field after it has decoded value.
func isOmitted(field *jsonfield.Field, value any) bool {
	input := codecInput{codec: jsonfield.NewCodec(field), value: value}
	switch value {
	case nil, "", int64(0), false:
		return isZeroOmitted(input)
	}
	return input.isOmitted()
}

type codecInput struct {
	codec jsonfield.Codec
	value any
}

func (in codecInput) isOmitted() bool {
	_, isWritten, err := in.codec.RoundTrip(in.value)
	return err == nil && !isWritten
}

// isZeroOmitted caches the results for null and the zero scalars, which most fields are tested with.
var isZeroOmitted = memo.Memoize(codecInput.isOmitted)

// encodeExplicitZero returns the JSON of the zero value of field or, for a pointer, of the
// type that it points to.
func encodeExplicitZero(field *jsonfield.Field) (any, error) {
	explicit := jsonfield.Field{Type: jsonfield.Indirect(field.Type), Quoted: field.Quoted}
	value, _, err := jsonfield.NewCodec(&explicit).EncodeZero()
	return value, err
}
