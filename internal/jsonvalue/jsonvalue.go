// Package jsonvalue addresses, edits and compares decoded JSON: nil, bool, int64, float64,
// string, []any and map[string]any. No function modifies its arguments; a result shares
// the parts that did not change.
package jsonvalue

import (
	"encoding/json"
	"fmt"
	"reflect"

	kjson "sigs.k8s.io/json"
)

type absentValue struct{}

// Absent is the value at a location that does not exist.
var Absent any = absentValue{}

// Parse decodes JSON text as the API server does.
func Parse(data []byte) (any, error) {
	var value any
	err := kjson.UnmarshalCaseSensitivePreserveInts(data, &value)
	return value, err
}

// Encode returns the JSON text of value, with sorted keys.
func Encode(value any) string {
	data, _ := json.Marshal(value) // Decoded JSON can always be encoded.
	return string(data)
}

// Format returns the JSON text of value for a message, truncated after maxLength characters.
func Format(value any, maxLength int) string {
	text := Encode(value)
	if truncated := fmt.Sprintf("%.*s", maxLength, text); truncated != text {
		return truncated + "…"
	}
	return text
}

// IsEmpty reports whether value is null, false, 0, "", [] or {}.
func IsEmpty(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return reflect.ValueOf(value).IsZero()
}
