package object

import (
	"encoding"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"reflect"

	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/memo"
)

// decoderKind is a way to get the results of sigs.k8s.io/json. Each kind is slower than the one
// before it, and is correct for more types.
type decoderKind uint8

const (
	standardDecoder decoderKind = iota
	// standardDecoderWithIntegers stores an integer in an any as an int64.
	standardDecoderWithIntegers
	kubernetesDecoder
)

var (
	standardOptions = jsonv2.JoinOptions(json.DefaultOptionsV1(), jsonv2.MatchCaseInsensitiveNames(false))
	integerOptions  = jsonv2.JoinOptions(standardOptions, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFunc(unmarshalAny)))
)

func unmarshalAny(data []byte, target *any) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(data, target)
}

// unmarshalLeniently gives the result of sigs.k8s.io/json. That package has scanned the input twice when it
// calls UnmarshalJSON, so the faster standard decoder is used for the types on which the two agree.
func unmarshalLeniently(data []byte, target any) error {
	switch getDecoderKind(reflect.TypeOf(target)) {
	case standardDecoder:
		return jsonv2.Unmarshal(data, target, standardOptions)
	case standardDecoderWithIntegers:
		return jsonv2.Unmarshal(data, target, integerOptions)
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(data, target)
}

var getDecoderKind = memo.Memoize(func(goType reflect.Type) decoderKind {
	return selectDecoderKind(goType, map[reflect.Type]bool{})
})

// selectDecoderKind returns the fastest kind that is correct for goType. It skips the visited types.
func selectDecoderKind(goType reflect.Type, visited map[reflect.Type]bool) decoderKind {
	if visited[goType] {
		return standardDecoder
	}
	visited[goType] = true
	kind, receiver := goType.Kind(), reflect.PointerTo(goType)
	switch {
	case receiver.Implements(reflect.TypeFor[jsonv2.UnmarshalerFrom]()):
		return kubernetesDecoder // Only the standard decoder calls this method.
	case receiver.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return standardDecoder
	case receiver.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) && (kind == reflect.Slice || kind == reflect.Map):
		return kubernetesDecoder // The standard decoder does not clear such a value for null.
	case goType == reflect.TypeFor[any]():
		return standardDecoderWithIntegers
	case kind == reflect.Interface:
		return kubernetesDecoder // unmarshalAny does not apply to a named interface.
	case kind == reflect.Map && goType.Key().Kind() != reflect.String:
		return kubernetesDecoder // The decoders accept different spellings of a key.
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		return selectDecoderKind(goType.Elem(), visited)
	case kind == reflect.Struct:
		return selectStructDecoderKind(goType, visited)
	}
	return standardDecoder
}

func selectStructDecoderKind(structType reflect.Type, visited map[reflect.Type]bool) decoderKind {
	result := standardDecoder
	for _, field := range jsonfield.Resolve(structType, false).Written {
		// The decoders accept different spellings of a quoted number, and only the standard one knows the newer options.
		if field.Quoted || field.UnsupportedOption != "" {
			return kubernetesDecoder
		}
		result = max(result, selectDecoderKind(field.Type, visited))
	}
	return result
}
