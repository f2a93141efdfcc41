package guard_test

import (
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRejectZero_AddsKeywordForType(t *testing.T) {
	for _, c := range []struct {
		n        node.Node
		zero     any
		expected string
	}{
		{node.Node{Type: node.String}, "", `{type: string, minLength: 1}`},
		{node.Node{Type: node.Array}, []any{}, `{type: array, minItems: 1}`},
		{node.Node{Type: node.Object}, map[string]any{}, `{type: object, minProperties: 1}`},
		{node.Node{Type: node.Boolean}, false, `{type: boolean, enum: [true]}`},
		{node.Node{Type: node.Integer}, 0, `{type: integer, not: {minimum: 0, maximum: 0}}`},
		{node.Node{Type: node.Integer, Minimum: node.NewInclusiveBound(0)}, 0, `{type: integer, minimum: 0, exclusiveMinimum: true}`},
	} {
		assert.Equal(t, guard.RejectZero(&c.n, reflect.TypeOf(c.zero), c.zero), true)
		assert.MatchesYAML(t, node.Emit(&c.n, node.EmitOptions{}), c.expected)
	}
}

func TestRejectZero_ReportsWhatItCannotExpress(t *testing.T) {
	duration := reflect.TypeFor[metav1.Duration]()
	assert.Equal(t, guard.RejectZero(guard.NewWellKnown(duration, guard.MetaPackage, "Duration"), duration, "0s"), false)
	assert.Equal(t, guard.RejectZero(node.New(nil, node.Object), reflect.TypeFor[struct{}](), map[string]any{}), false)
	assert.Equal(t, guard.RejectZero(&node.Node{Type: node.Integer, Enum: []string{"0"}}, reflect.TypeFor[int](), 0), false)
}
