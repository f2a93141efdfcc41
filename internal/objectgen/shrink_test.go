package objectgen

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestShrink_KeepsObjectAcceptedAndFailing(t *testing.T) {
	def := newCRDWithSpec(t, `{type: object, required: [count], properties: {
		count: {type: integer, minimum: 2}, mode: {type: string, default: fast}, note: {type: string}, other: {type: string},
		items: {type: array, items: {type: string}}}, `+formatRules("!has(self.items) || has(self.note)")+`}`)
	object := &unstructured.Unstructured{Object: assert.ParseYAML[map[string]any](t, `{metadata: {name: test},
		spec: {count: 12345, mode: slow, note: long, other: a, items: [a, b, failing, c]}}`)}
	original := object.DeepCopy()

	created, stored := assert.Must(New(def, "", 0))(t).Shrink(object, func(candidate *unstructured.Unstructured) bool {
		return strings.Contains(jsonvalue.Encode(candidate.Object), "failing")
	})
	assert.MatchesYAML(t, created.Object["spec"], `{count: 2, note: "", items: [failing]}`)
	assert.MatchesYAML(t, stored.Object["spec"], `{count: 2, note: "", items: [failing], mode: fast}`)
	assert.Equal(t, object, original)
}
