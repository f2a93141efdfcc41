package object

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// withoutMethods is Of with the default JSON encoding of a struct.
type withoutMethods[Spec, Status any] Of[Spec, Status]

// withoutSpec is the encoding of an object whose Spec is crd.None: its CRD declares no spec.
type withoutSpec[Status any] struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   Status            `json:"status,omitzero"`
}

// getEncodable returns a pointer, so that marshalers with pointer receivers are called.
func (o *Of[Spec, Status]) getEncodable() any {
	if reflect.TypeFor[Spec]() == reflect.TypeFor[struct{}]() {
		return &withoutSpec[Status]{TypeMeta: o.TypeMeta, Metadata: o.ObjectMeta, Status: o.Status}
	}
	return (*withoutMethods[Spec, Status])(o)
}

// MarshalJSON implements json.Marshaler. runtime.DefaultUnstructuredConverter calls it
// instead of its own reflection, which does not support every type that JSON does.
func (o Of[Spec, Status]) MarshalJSON() ([]byte, error) { return json.Marshal(o.getEncodable()) }

// MarshalJSONTo lets encoding/json encode the object in one pass, with the caller's options.
func (o *Of[Spec, Status]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return jsonv2.MarshalEncode(encoder, o.getEncodable())
}

// UnmarshalJSON implements json.Unmarshaler, for the same reason as [Of.MarshalJSON]. It
// decodes as Kubernetes does: names are case-sensitive, and an integer in an interface
// is an int64. A strict decoder still gets the unknown and duplicate fields.
func (o *Of[Spec, Status]) UnmarshalJSON(data []byte) error {
	target := (*withoutMethods[Spec, Status])(o)
	switch mode := getDecodingMode(); mode {
	case decodeRootStrictly, decodeNestedStrictly:
		return unmarshalStrictly(data, target, mode)
	case decodeReplacing:
		// FromUnstructured clears the fields that its input lacks, and CreateOrPatch relies on that.
		*o = Of[Spec, Status]{}
	}
	return unmarshalLeniently(data, target)
}

// UnmarshalJSONFrom lets encoding/json decode the object with the caller's options, such
// as DisallowUnknownFields.
func (o *Of[Spec, Status]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	return jsonv2.UnmarshalDecode(decoder, (*withoutMethods[Spec, Status])(o))
}
