package schema_test

import (
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func mustDerive[T any](t testing.TB, opts schema.Options) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	return assert.Must(schema.For[T](opts))(t)
}

func getSchemaError[T any](opts schema.Options) error {
	_, err := schema.For[T](opts)
	return err
}

// newStructWithField returns a struct type with one field F, whose JSON name is f
// unless tag has a json key.
func newStructWithField(t reflect.Type, tag string) reflect.Type {
	if _, hasJSONTag := reflect.StructTag(tag).Lookup("json"); !hasJSONTag {
		tag = `json:"f" ` + tag
	}
	return reflect.StructOf([]reflect.StructField{{Name: "F", Type: t, Tag: reflect.StructTag(tag)}})
}

// fieldCase is one struct field, with its expected schema in YAML or a substring of its expected error.
type fieldCase struct {
	goType   reflect.Type
	tag      string
	expected string
}

func newFieldCase[T any](tag, expected string) fieldCase {
	return fieldCase{goType: reflect.TypeFor[T](), tag: tag, expected: expected}
}

func checkSchemas(t *testing.T, opts schema.Options, cases ...fieldCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.goType.String()+" "+c.tag, func(t *testing.T) {
			actual := assert.Must(schema.ForType(newStructWithField(c.goType, c.tag), opts))(t)
			assert.MatchesYAML(t, actual.Properties["f"], c.expected)
		})
	}
}

func checkErrors(t *testing.T, cases ...fieldCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.goType.String()+" "+c.tag, func(t *testing.T) {
			_, err := schema.ForType(newStructWithField(c.goType, c.tag), schema.Options{})
			assert.ErrorContains(t, err, c.expected)
		})
	}
}
