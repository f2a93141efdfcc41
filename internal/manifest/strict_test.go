package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// decodeWithSchema decodes a CRD whose root schema, in flow style, is on line 4.
func decodeWithSchema(t *testing.T, schema string) error {
	t.Helper()
	text := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n" +
		"spec: {versions: [{schema: {openAPIV3Schema: " + schema + "}}]}"
	_, err := assert.Must(ReadObjects(strings.NewReader(text)))(t)[0].DecodeCRD()
	return err
}

func TestDecodeCRD_IsStrictAtEveryDepth(t *testing.T) {
	parents := []struct{ format, path string }{
		{"{items: %s}", ".items"},
		{"{items: [{}, %s]}", ".items[1]"},
		{"{additionalItems: %s}", ".additionalItems"},
		{"{additionalProperties: %s}", ".additionalProperties"},
		{"{properties: {a: %s}}", ".properties.a"},
		{"{dependencies: {a: %s, b: [c]}}", ".dependencies.a"},
		{"{anyOf: [%s]}", ".anyOf[0]"},
		{"{not: %s}", ".not"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		format, path := "%s", ""
		for range random.IntN(5) {
			parent := parents[random.IntN(len(parents))]
			format = fmt.Sprintf(format, parent.format)
			path += parent.path
		}
		assert.NoError(t, decodeWithSchema(t, fmt.Sprintf(format, "{maxLength: 5, minimum: 1, default: {any: [thing]}, title: null}")))
		assert.ErrorContains(t, decodeWithSchema(t, fmt.Sprintf(format, "{maxLenght: 5, Type: string}")),
			"line 4: a: spec.versions[0].schema.openAPIV3Schema"+path+".maxLenght: unknown field", "maxLength",
			path+".Type: unknown field")
	}
}

func TestDecodeCRD_RejectsWrongTypes(t *testing.T) {
	for schema, expected := range map[string]string{
		"{items: string}":              "items: expected an object, got a string",
		"{additionalProperties: 'no'}": "additionalProperties: expected an object, got a string",
		"{dependencies: {a: 1}}":       "dependencies.a: expected an object, got an integer",
		"{items: {maxLength: 1.5}}":    "items.maxLength: expected an integer, got a number",
		"{required: [name, y]}":        "required[1]: expected a string, got a boolean",
		"{enum: a}":                    "enum: expected a list, got a string",
	} {
		assert.ErrorContains(t, decodeWithSchema(t, schema), expected)
	}
}

func TestDecodeCRD_NormalizesNumbersAndDefaults(t *testing.T) {
	objects := assert.Must(ReadObjects(strings.NewReader(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"spec": {"versions": [{"schema": {"openAPIV3Schema": {"maxProperties": 5.0, "default": {"b": 1.0,
		"a": 2}}}}]}}`)))(t)
	schema := GetSchema(&assert.Must(objects[0].DecodeCRD())(t).Spec.Versions[0])
	assert.Equal(t, schema.MaxProperties, new(int64(5)))
	assert.Equal(t, string(schema.Default.Raw), `{"a":2,"b":1}`)
}
