package roundtrip

import (
	"encoding/json"
	"fmt"
	"reflect"

	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

// codec converts between decoded JSON and the Go type of the object, as Kubernetes' clients
// do. A panic in a user's method is returned as an error.
type codec struct {
	objectType reflect.Type
}

// decodeObject returns a pointer to the Go value.
func (c codec) decodeObject(content any) (any, error) {
	typed := reflect.New(c.objectType).Interface()
	return typed, decodeValue(content, typed)
}

// convertThroughGo returns what Go encodes after it has decoded content.
func (c codec) convertThroughGo(content any) (map[string]any, error) {
	typed, err := c.decodeObject(content)
	if err != nil {
		return nil, fmt.Errorf("cannot decode: %w", err)
	}
	encoded, err := encodeObject(typed)
	if err != nil {
		return nil, fmt.Errorf("cannot encode: %w", err)
	}
	return encoded, nil
}

// checkIsolated converts an object that contains only value, at location.
func (c codec) checkIsolated(location jsonvalue.Location, value any) error {
	_, err := c.convertThroughGo(location.Isolate(value))
	return err
}

func decodeValue(value, target any) (err error) {
	defer recoverAsError(&err)
	return kjson.UnmarshalCaseSensitivePreserveInts([]byte(jsonvalue.Encode(value)), target)
}

func encodeObject(typed any) (content map[string]any, err error) {
	defer recoverAsError(&err)
	data, err := json.Marshal(typed)
	if err != nil {
		return nil, err
	}
	parsed, err := jsonvalue.Parse(data)
	if err != nil {
		return nil, err
	}
	content, isObject := parsed.(map[string]any)
	if !isObject {
		return nil, fmt.Errorf("%s is not a JSON object", jsonvalue.Format(parsed, maxValueLength))
	}
	return content, nil
}

func recoverAsError(err *error) {
	if recovered := recover(); recovered != nil {
		*err = fmt.Errorf("panic: %v", recovered)
	}
}
