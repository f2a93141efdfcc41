package node_test

import (
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestEmit_CombinesRepeatedKeywords(t *testing.T) {
	n := node.New(nil, node.String)
	for _, pattern := range []string{"a", "b"} {
		n.AddPattern(pattern)
		n.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: "not-" + pattern})
		n.AddUnion(true, []apiextensionsv1.JSONSchemaProps{{Pattern: "one-" + pattern}})
	}
	assert.MatchesYAML(t, node.Emit(n, node.EmitOptions{}), `
type: string
pattern: a
oneOf: [{pattern: one-a}]
allOf: [{oneOf: [{pattern: one-b}]}, {pattern: b}]
not: {anyOf: [{pattern: not-a}, {pattern: not-b}]}`)
}

func TestEmit_SharesNoMemory(t *testing.T) {
	shared := &node.Node{Type: node.Integer, Minimum: node.NewInclusiveBound(1)}
	shared.AddUnion(false, []apiextensionsv1.JSONSchemaProps{{Maximum: new(5.0)}})
	root := newObject(newProperty("left", shared), newProperty("right", shared))
	emitted := node.Emit(root, node.EmitOptions{})
	expected := emitted.DeepCopy()

	*emitted.Properties["left"].Minimum = 0
	*emitted.Properties["left"].AnyOf[0].Maximum = 0
	assert.Equal(t, emitted.Properties["right"], expected.Properties["right"])
	assert.Equal(t, node.Emit(root, node.EmitOptions{}), expected)
}

func TestEmit_TrimsDescriptionsUnlessVerbatim(t *testing.T) {
	documented := newProperty("a", &node.Node{Type: node.String, Description: "type"})
	documented.Doc = "field"
	documented.Required = true
	root := newObject(documented)
	root.Description = "root"
	root.HasVerbatimDescription = true
	trim := func(description string, _ reflect.Type) string { return strings.ToUpper(description) }
	assert.MatchesYAML(t, node.Emit(root, node.EmitOptions{Trim: trim}),
		`{type: object, description: root, required: [a], properties: {a: {type: string, description: FIELD}}}`)
}
