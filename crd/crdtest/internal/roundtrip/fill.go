package roundtrip

import (
	"encoding"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/crdreflect/crdreflect/internal/objectgen"
)

// maxFillDepth is the depth at which filling starts. Each level of nesting takes one or two from it.
const maxFillDepth = 40

// filler sets Go values to random contents.
type filler struct {
	random   *rand.Rand
	rootType reflect.Type
	// decodableValues caches, for a type, the boundary values that it decodes.
	decodableValues map[reflect.Type][]any
}

// fillValue leaves some parts zero, with a probability that grows with their depth, so
// that the value of a recursive type is finite.
func (f *filler) fillValue(value reflect.Value, remainingDepth int) {
	// The exported fields of an unexported embedded struct can be set.
	if remainingDepth <= 0 || !value.CanSet() && value.Kind() != reflect.Struct {
		return
	}
	if remainingDepth < maxFillDepth && f.random.IntN(8+remainingDepth) < 6 {
		return
	}
	if f.prefersDecoder(value) {
		f.decodeBoundaryValue(value)
		return
	}
	switch value.Kind() {
	case reflect.Struct:
		for structField, fieldValue := range value.Fields() {
			if structField.IsExported() || structField.Anonymous {
				f.fillValue(fieldValue, remainingDepth-1)
			}
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		f.fillValue(value.Elem(), remainingDepth-1)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		f.fillValue(value.Index(0), remainingDepth-2)
	case reflect.Array:
		for i := range value.Len() {
			f.fillValue(value.Index(i), remainingDepth-1)
		}
	case reflect.Map:
		f.fillMap(value, remainingDepth-2)
	default:
		f.decodeBoundaryValue(value)
	}
}

func (f *filler) fillMap(value reflect.Value, remainingDepth int) {
	key := reflect.New(value.Type().Key()).Elem()
	if key.Kind() == reflect.String {
		key.SetString("key")
	}
	element := reflect.New(value.Type().Elem()).Elem()
	f.fillValue(element, remainingDepth)
	value.Set(reflect.MakeMap(value.Type()))
	value.SetMapIndex(key, element)
}

// prefersDecoder reports whether to fill value through its own decoder. Such a type may not
// be able to encode every combination of its fields.
func (f *filler) prefersDecoder(value reflect.Value) bool {
	if !value.CanInterface() || value.Type() == f.rootType {
		return false
	}
	switch value.Addr().Interface().(type) {
	case json.Unmarshaler, encoding.TextUnmarshaler:
		// A user's struct is also filled field by field, since its decoder may accept only objects.
		isUserStruct := value.Kind() == reflect.Struct && !strings.HasPrefix(value.Type().PkgPath(), "k8s.io/")
		return !isUserStruct || f.random.IntN(2) == 0
	}
	return false
}

func (f *filler) decodeBoundaryValue(value reflect.Value) {
	candidates, isCached := f.decodableValues[value.Type()]
	if !isCached {
		for _, candidate := range objectgen.ListBoundaryValues() {
			if candidate != nil && decodeValue(candidate, reflect.New(value.Type()).Interface()) == nil {
				candidates = append(candidates, candidate)
			}
		}
		f.decodableValues[value.Type()] = candidates
	}
	if len(candidates) > 0 {
		// This candidate has been decoded before.
		_ = decodeValue(candidates[f.random.IntN(len(candidates))], value.Addr().Interface())
	}
}
