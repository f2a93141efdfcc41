package object

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/memo"
)

// decodingMode is who calls UnmarshalJSON: Kubernetes' JSON decoder, sigs.k8s.io/json, or another.
type decodingMode uint8

const (
	decodeLeniently decodingMode = iota
	// decodeReplacing is any caller but the decoder, above all the unstructured converter.
	decodeReplacing
	// decodeRootStrictly is UnmarshalStrict of the object itself.
	decodeRootStrictly
	// decodeNestedStrictly is UnmarshalStrict of a value that holds the object, such as a list.
	decodeNestedStrictly
)

const decoderPackage = "sigs.k8s.io/json"

// frameKind is the role of a function on the call stack.
type frameKind uint8

const (
	frameOutsideDecoder frameKind = iota
	frameUnmarshalStrict
	// frameDecodeValue occurs once for each level of nesting.
	frameDecodeValue
	frameInsideDecoder
)

var getFrameKind = memo.Memoize(func(returnAddress uintptr) frameKind {
	switch function := runtime.FuncForPC(returnAddress - 1).Name(); {
	case !strings.HasPrefix(function, decoderPackage):
		return frameOutsideDecoder
	case function == decoderPackage+".UnmarshalStrict":
		return frameUnmarshalStrict
	case strings.HasSuffix(function, ".(*decodeState).value"):
		return frameDecodeValue
	}
	return frameInsideDecoder
})

// getDecodingMode inspects the callers of UnmarshalJSON. The decoder passes its options to
// no Unmarshaler, so its frames on the stack are the only sign that it is strict.
//
// Of cannot do without UnmarshalJSON: the unstructured converter has no other hook, and
// tests for the same interface as the decoder.
func getDecodingMode() decodingMode {
	const skippedFrameCount = 3 // Callers, this function and UnmarshalJSON.
	// Unwinding is slow, so the first attempt reads only as many frames as a root object needs.
	returnAddresses := make([]uintptr, 6)
	for {
		frameCount := runtime.Callers(skippedFrameCount, returnAddresses)
		mode, isConclusive := findDecodingMode(returnAddresses[:frameCount])
		if isConclusive || frameCount < len(returnAddresses) {
			return mode
		}
		returnAddresses = make([]uintptr, 2*frameCount)
	}
}

func findDecodingMode(returnAddresses []uintptr) (mode decodingMode, isConclusive bool) {
	nestingDepth := 0
	for _, returnAddress := range returnAddresses {
		switch kind := getFrameKind(returnAddress); {
		case kind == frameUnmarshalStrict && nestingDepth == 1:
			return decodeRootStrictly, true
		case kind == frameUnmarshalStrict:
			return decodeNestedStrictly, true
		case kind == frameOutsideDecoder && nestingDepth == 0:
			return decodeReplacing, true
		case kind == frameOutsideDecoder:
			return decodeLeniently, true
		case kind == frameDecodeValue:
			nestingDepth++
		}
	}
	return decodeLeniently, false
}

// strictDecoder is the part of a kjson.Decoder that its interface does not declare.
type strictDecoder interface {
	DisallowUnknownFields()
	DisallowDuplicateFields()
}

// unmarshalStrictly returns the decoder's own error type, which UnmarshalStrict turns
// into its list of strict errors.
func unmarshalStrictly(data []byte, target any, mode decodingMode) error {
	decoder := kjson.NewDecoderCaseSensitivePreserveInts(bytes.NewReader(data))
	strict, isStrict := decoder.(strictDecoder)
	if !isStrict {
		return fmt.Errorf("object.Of: this version of %s has no strict decoder, only %T", decoderPackage, decoder)
	}
	strict.DisallowUnknownFields()
	strict.DisallowDuplicateFields()
	err := decoder.Decode(target)
	if err != nil && mode == decodeNestedStrictly {
		// Any error ends the outer decoding, and its incomplete result must not pass for a usable one.
		return fmt.Errorf("strict decoding of a nested object: %w", err)
	}
	return err
}
