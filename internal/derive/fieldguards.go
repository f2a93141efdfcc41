package derive

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
)

// addFieldGuards handles the values that a non-pointer field cannot decode. Package
// writeback handles those that it does not encode again.
func (w *walker) addFieldGuards(property *node.Property, field *jsonfield.Field) {
	if field.Type.Kind() == reflect.Pointer {
		return
	}
	if property.Nullable == node.True && property.HasCustomCodec && !canDecodeNull(field.Type) {
		cause := fmt.Sprintf("nullable accepts null, which %s cannot decode", diagnostic.FormatType(field.Type))
		w.reportError(field.DeclaringType, field.GoName, diagnostic.New(cause, "make the field a pointer"))
	}
	if field.OmitEmpty && guard.IsBytes(property.Node) && property.Format == "" {
		// The format byte rejects the empty string, which omitempty never encodes.
		property.Node = property.Clone()
		property.Format = "byte"
	}
}

func canDecodeNull(t reflect.Type) bool {
	decodeError, panicError := callRecovering(func() error {
		return json.Unmarshal([]byte("null"), reflect.New(t).Interface())
	})
	return decodeError == nil && panicError == nil
}
