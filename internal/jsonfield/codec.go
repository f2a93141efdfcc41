package jsonfield

import (
	"encoding/json"
	"fmt"
	"reflect"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdreflect/crdreflect/internal/memo"
)

// Codec decodes and encodes one field as a Kubernetes client does, with the options of its
// json tag. Its JSON values are maps, slices, strings, int64, float64, bool and nil.
type Codec struct {
	fieldType                   reflect.Type
	omitEmpty, omitZero, quoted bool
}

const holderKey = "value"

// NewCodec returns the codec of a field that has the type and the options of f.
func NewCodec(f *Field) Codec {
	return Codec{fieldType: f.Type, omitEmpty: f.OmitEmpty, omitZero: f.OmitZero, quoted: f.Quoted}
}

// getHolderType returns a struct with only the field of c, under the key holderKey.
var getHolderType = memo.Memoize(func(c Codec) reflect.Type {
	options := ""
	if c.omitEmpty {
		options += ",omitempty"
	}
	if c.omitZero {
		options += ",omitzero"
	}
	if c.quoted {
		options += ",string"
	}
	tag := reflect.StructTag(`json:"` + holderKey + options + `"`)
	return reflect.StructOf([]reflect.StructField{{Name: "Value", Type: c.fieldType, Tag: tag}})
})

// EncodeZero returns the encoding of the zero value. isWritten is false if it is omitted.
// The encoding is cached, so the caller must not modify it.
func (c Codec) EncodeZero() (encoded any, isWritten bool, err error) {
	zero := getZeroEncoding(c)
	return zero.encoded, zero.isWritten, zero.err
}

type zeroEncoding struct {
	encoded   any
	isWritten bool
	err       error
}

var getZeroEncoding = memo.Memoize(func(c Codec) zeroEncoding {
	encoded, isWritten, err := c.roundTripObject(nil)
	return zeroEncoding{encoded: encoded, isWritten: isWritten, err: err}
})

// RoundTrip decodes value into the field and encodes the field again. isWritten is false
// if it is then omitted.
func (c Codec) RoundTrip(value any) (encoded any, isWritten bool, err error) {
	return c.roundTripObject(map[string]any{holderKey: value})
}

// roundTripObject decodes nothing if input is nil, since the decoder's first use of a type
// analyzes all types below it.
func (c Codec) roundTripObject(input map[string]any) (encoded any, isWritten bool, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("a marshaler panicked: %v", recovered)
		}
	}()
	holder := reflect.New(getHolderType(c)).Interface()
	if input != nil {
		if err := convertThroughJSON(input, holder); err != nil {
			return nil, false, err
		}
	}
	var output map[string]any
	if err := convertThroughJSON(holder, &output); err != nil {
		return nil, false, err
	}
	encoded, isWritten = output[holderKey]
	return encoded, isWritten, nil
}

func convertThroughJSON(source, target any) error {
	text, err := json.Marshal(source)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(text, target)
}
