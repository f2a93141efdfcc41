package derive

import (
	"encoding"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/memo"
	"github.com/crdreflect/crdreflect/internal/node"
)

// marshalerSet lists the encoding methods of a type, with either kind of receiver.
type marshalerSet struct {
	marshalJSON   bool
	marshalJSONTo bool
	unmarshalJSON bool
	// marshalText is set for MarshalText and for AppendText.
	marshalText   bool
	unmarshalText bool
}

var findMarshalers = memo.Memoize(func(t reflect.Type) marshalerSet {
	return marshalerSet{
		marshalJSON:   hasMethods[json.Marshaler](t),
		marshalJSONTo: hasMethods[jsonv2.MarshalerTo](t),
		unmarshalJSON: hasMethods[json.Unmarshaler](t),
		marshalText:   hasMethods[encoding.TextMarshaler](t) || hasMethods[encoding.TextAppender](t),
		unmarshalText: hasMethods[encoding.TextUnmarshaler](t),
	}
})

func (m marshalerSet) canMarshal() bool { return m.marshalJSON || m.marshalJSONTo || m.marshalText }

// marshalsJSONByValue reports whether t itself, and not only *t, is a JSON marshaler.
func marshalsJSONByValue(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[jsonv2.MarshalerTo]())
}

// marshalsTextByValue reports whether t itself, and not only *t, is a text marshaler.
func marshalsTextByValue(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextAppender]())
}

// buildMarshalerNode returns the node of a type whose methods define its JSON encoding.
// It returns nil if t has the default encoding of its kind.
func (w *walker) buildMarshalerNode(t reflect.Type) *node.Node {
	methods := findMarshalers(t)
	// A string type decodes a JSON string without any method.
	isString := t.Kind() == reflect.String
	switch {
	case methods.marshalJSONTo && !methods.marshalJSON && !methods.unmarshalJSON:
		return newMissingMethodNode(t, "MarshalJSONTo", "UnmarshalJSON", "and Kubernetes' decoder does not call UnmarshalJSONFrom")
	case methods.marshalJSON || methods.marshalJSONTo:
		return w.buildJSONMarshalerNode(t)
	case methods.marshalText && (methods.unmarshalText || methods.unmarshalJSON || isString):
		return w.buildTextMarshalerNode(t)
	case methods.marshalText:
		return newMissingMethodNode(t, "MarshalText", "UnmarshalText", "so it cannot decode its own encoding")
	case methods.unmarshalText && !methods.unmarshalJSON && !isString:
		return newMissingMethodNode(t, "UnmarshalText", "MarshalText", "so it cannot decode its own encoding")
	}
	return nil
}

func newMissingMethodNode(t reflect.Type, presentMethod, missingMethod, consequence string) *node.Node {
	cause := fmt.Sprintf("%s has %s and no %s, %s", diagnostic.FormatType(t), presentMethod, missingMethod, consequence)
	return node.NewInvalid(t, cause, "add the method "+missingMethod)
}

// buildJSONMarshalerNode returns an invalid node unless the marshaler is promoted, since
// reflection cannot tell what MarshalJSON writes. A later layer may declare the schema.
func (w *walker) buildJSONMarshalerNode(t reflect.Type) *node.Node {
	if n := w.buildPromotedMarshalerNode(t, lookupMarshalJSON); n != nil {
		return n
	}
	n := node.NewInvalid(t, diagnostic.FormatType(t)+" has a MarshalJSON method and declares no schema",
		`give it a JSONSchema or OpenAPISchemaType method, tag the field jsonschema:"type=…" or "schemaless", `+
			"or use schema.ReplaceType")
	n.HasCustomCodec = true
	n.NeedsAddress = !marshalsJSONByValue(t)
	n.WritesNull = t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	return n
}

func (w *walker) buildTextMarshalerNode(t reflect.Type) *node.Node {
	if n := w.buildPromotedMarshalerNode(t, lookupMarshalText); n != nil {
		return n
	}
	n := node.New(t, node.String)
	n.HasCustomCodec = true
	n.NeedsAddress = !marshalsTextByValue(t)
	return n
}

// buildPromotedMarshalerNode returns the node of the embedded type whose marshaler is
// promoted to t. It returns nil if t declares the marshaler, or embeds an interface for it.
func (w *walker) buildPromotedMarshalerNode(t reflect.Type, lookupMarshaler methodLookup) *node.Node {
	embedded, isPromoted := findPromotingField(t, lookupMarshaler)
	if !isPromoted || embedded.Type.Kind() == reflect.Interface {
		return nil
	}
	declaresUnmarshaler := hasMethods[json.Unmarshaler](t) && declaresMethod(t, lookupUnmarshalJSON)
	if embedded.Type.Kind() == reflect.Pointer && !declaresUnmarshaler {
		cause := fmt.Sprintf("%s gets its marshaler from the embedded %s, which is nil during decoding",
			diagnostic.FormatType(t), diagnostic.FormatType(embedded.Type))
		return node.NewInvalid(t, cause, "embed the type itself, not a pointer")
	}
	if embedded.Type.PkgPath() == objectPackage && countJSONFields(t) > countJSONFields(embedded.Type) {
		cause := diagnostic.FormatType(t) + " gets its marshaler from the embedded object.Of, which omits the other fields"
		return node.NewInvalid(t, cause, "declare the root struct explicitly, with TypeMeta and ObjectMeta")
	}
	return w.buildNode(embedded.Type, typeExpr{}).Clone()
}

func countJSONFields(structType reflect.Type) int {
	return len(jsonfield.Resolve(structType, false).Written)
}
