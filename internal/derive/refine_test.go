package derive

import (
	"encoding/json"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// refineFreeForm narrows a free-form node by the JSON Schema declaredYAML.
func refineFreeForm(t *testing.T, declaredYAML string) (*apiextensionsv1.JSONSchemaProps, error) {
	t.Helper()
	w := newWalker(Options{})
	declared := assert.ParseYAML[json.RawMessage](t, declaredYAML)
	n := w.applyDeclaredSchema(node.NewFreeForm(nil), reflect.TypeFor[valueMarshaler](), declared, diagnostic.FromMethod)
	return node.Emit(n, node.EmitOptions{}), diagnostic.Join(w.errs)
}

func TestRefineNode_ConvertsToStructuralSchema(t *testing.T) {
	for declared, expected := range map[string]string{
		`{type: [string, "null"]}`:                             `{type: string, nullable: true}`,
		`{type: string, oneOf: [{const: a}, {const: b}]}`:      `{type: string, enum: [a, b]}`,
		`{allOf: [{type: string}, {maxLength: 3}]}`:            `{type: string, maxLength: 3}`,
		`{type: string, not: {const: a}}`:                      `{type: string, not: {enum: [a]}}`,
		`{type: array, items: {type: boolean}}`:                `{type: array, items: {type: boolean}}`,
		`{additionalProperties: {type: string}}`:               `{type: object, additionalProperties: {type: string}}`,
		`{$ref: "#/$defs/a~1b", $defs: {a/b: {type: string}}}`: `{type: string}`,
	} {
		t.Run(declared, func(t *testing.T) {
			assert.MatchesYAML(t, assert.Must(refineFreeForm(t, declared))(t), expected)
		})
	}
}

func TestRefineNode_ReportsWhatACRDCannotExpress(t *testing.T) {
	for declared, expected := range map[string]string{
		`{$ref: "#"}`:                          "recursive through #",
		`{$ref: "#/$defs/a"}`:                  "which it does not contain",
		`{type: string, not: {type: boolean}}`: "a union with the type boolean",
		`{properties: {a: true}, additionalProperties: {type: string}}`: "both properties and a schema",
	} {
		_, err := refineFreeForm(t, declared)
		assert.ErrorContains(t, err, expected)
	}
}
