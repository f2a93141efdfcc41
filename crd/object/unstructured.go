package object

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
)

// ToUnstructuredWithError returns the object's JSON as a map[string]any. It exists for
// runtime.DefaultUnstructuredConverter, which would otherwise decode that JSON more slowly.
func (o *Of[Spec, Status]) ToUnstructuredWithError() (any, error) {
	data, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	// The encoder has validated data.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return readUnstructured(decoder)
}

// readUnstructured reads one value. As in all unstructured content, a number is an int64
// if it is written as one, and otherwise a float64.
func readUnstructured(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case jsontext.KindBeginObject:
		return readMembers(decoder)
	case jsontext.KindBeginArray:
		return readItems(decoder)
	case jsontext.KindString:
		return token.String(), nil
	case jsontext.KindTrue, jsontext.KindFalse:
		return token.Bool(), nil
	case jsontext.KindNumber:
		number := json.Number(token.String())
		if integer, err := number.Int64(); err == nil {
			return integer, nil
		}
		return number.Float64()
	}
	return nil, nil
}

func readMembers(decoder *jsontext.Decoder) (map[string]any, error) {
	members := map[string]any{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == jsontext.KindEndObject {
			return members, err
		}
		name := token.String()
		members[name], err = readUnstructured(decoder)
		if err != nil {
			return nil, err
		}
	}
}

func readItems(decoder *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for decoder.PeekKind() != jsontext.KindEndArray {
		item, err := readUnstructured(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return items, err
}
