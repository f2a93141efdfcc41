package schema

import (
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/derive"
)

// Override changes the schema of a type or a field without editing its declaration.
// Create one with [OverrideType], [OverrideField], [OmitField] or [ReplaceType].
type Override = derive.Override

// OverrideType applies a struct tag, such as `jsonschema:"maxLength=63"`, to T
// wherever it occurs.
func OverrideType[T any](tag string) Override {
	return derive.NewTagOverride(reflect.TypeFor[T](), "", tag)
}

// OverrideField applies a struct tag to the field of T with that Go name. Its
// keywords replace the same keywords in the field's own tags and markers.
func OverrideField[T any](field, tag string) Override {
	return derive.NewTagOverride(reflect.TypeFor[T](), field, tag)
}

// OmitField leaves the field of T with that Go name out of the schema, wherever T occurs.
// Use it for a field of a third-party type that your API does not support. The API server
// then treats the field as unknown: it rejects it under strict field validation, and
// otherwise prunes it.
//
// If Go encodes the field even when it is unset, the schema keeps a placeholder that
// accepts only that encoding, so that Go clients can still write T.
func OmitField[T any](field string) Override {
	return derive.NewOmitOverride(reflect.TypeFor[T](), field)
}

// ReplaceType declares the schema of T, as a JSONSchema method would. T's markers
// are not read. Where the declared type is the one that Go encodes, the guards of
// the Go type and its fields stay.
func ReplaceType[T any](schema apiextensionsv1.JSONSchemaProps) Override {
	return derive.NewSchemaOverride(reflect.TypeFor[T](), &schema)
}
