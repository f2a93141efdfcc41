package keyword_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestApply_ConstrainsSubfieldThatHasNoGoField(t *testing.T) {
	const name = `a."b"`
	object := node.New(nil, node.Object)
	object.Properties = []node.Property{{Name: name, Node: newStringNode()}}
	uses := []keyword.Use{
		keyword.NewUse(diagnostic.FromMarker, keyword.KubernetesFormat, "k8s-short-name"),
		keyword.NewUse(diagnostic.FromMarker, keyword.NonEmpty),
		keyword.NewUse(diagnostic.FromMarker, keyword.Required),
	}
	for i := range uses {
		uses[i].ElementPrefix = keyword.FormatSubfieldPrefix(name)
	}
	actual := mustApply(t, object, nil, false, uses...)
	assert.Equal(t, actual.Required, []string{name})
	assert.Equal(t, actual.Properties[name].MaxLength, new(int64(63)))
	assert.Equal(t, object.Properties[0].Required, false)
}
