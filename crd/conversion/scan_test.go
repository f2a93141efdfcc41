package conversion

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const scannedSchema = `
type: object
properties:
  a: {type: string}
  'b"': {type: array, items: {type: object, properties: {a: {type: string}}}}
  map: {type: object, additionalProperties: {type: object, properties: {a: {type: string}}}}
  free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: object}}}
  list: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
  embedded: {type: object, x-kubernetes-embedded-resource: true, properties: {metadata: {type: object}, a: {type: string}}}`

func TestHasNewerFields_AgreesWithPruning(t *testing.T) {
	root, _ := buildFieldTree(new(assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t, scannedSchema)))
	for _, members := range []string{
		`"a":"x"`, `"x":"a"`, `"a" : "\\", "x" : 1`, `"a":"\"x\":{["`, `"\u0061":"x"`, `"metadata":{"name":"x"}`,
		`"b\"":[{"a":"x"},{}]`, `"b\"":[{"a":"x"},{"x":1}]`, `"b\"":[],"a":""`, `"b\"":[{}],"x":1`,
		`"map":{"x":{"a":""},"y":{}}`, `"map":{"x":{},"y":{"x":1}}`, `"list":[{"x":1}]`,
		`"free":{"x":{"a":{"x":1}},"y":["a"]}`, `"free":{"x":[{}],"a":{"x":1}}`,
		`"embedded":{"kind":"K","metadata":{"labels":{"x":""}}}`, `"embedded":{"kind":"K","x":1}`,
	} {
		text := []byte("{" + members + "}")
		decoded := assert.Must(newValue(text).decodeUnstructured())(t)
		pruning.Prune(decoded, root.getValidator().structural, true)
		expected := !areEqual(encodeValue(decoded), newValue(text))
		parsed := assert.Must(parseJSON(text, completeShape, &arena{}))(t)
		if hasNewerFields(newValue(text), root) != expected || hasNewerFields(parsed, root) != expected {
			t.Errorf("hasNewerFields(%s) is not %t", text, expected)
		}
	}
}

func FuzzHasNewerFields(f *testing.F) {
	root, _ := buildFieldTree(new(assert.ParseYAML[apiextensionsv1.JSONSchemaProps](f, scannedSchema)))
	f.Add([]byte(`{"a":"\\","b\"":[{"a":""},1],"map":{"x":{"y":[]}},"free":{"x":1}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if parsed, err := parseJSON(text, completeShape, &arena{}); err == nil {
			assert.Equal(t, hasNewerFields(newValue(parsed.text), root), hasNewerFields(parsed, root))
		}
	})
}
