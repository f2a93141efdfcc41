package derive

import (
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

type (
	blankFieldSpec struct {
		_   struct{} `cel:"self.min > 0"`
		Min int      `json:"min"`
	}
	ruleFieldSpec struct {
		Rules struct{} `json:"-" cel:"self.min > 0"`
		Small struct{} `json:"-" cel:"self.min < 9"`
		Min   int      `json:"min"`
	}
	handWrittenRoot[Spec any] struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`
		Spec              Spec `json:"spec"`
	}
	embeddingRoot struct {
		object.Of[blankFieldSpec, struct{}]
	}
)

// checkStructLevelRules checks the rule count of the spec, and that the unstructured converter handles Root.
func checkStructLevelRules[Root any](t *testing.T, expectedRuleCount int) {
	t.Helper()
	result := BuildKindSchema(reflect.TypeFor[Root](), "Sample", Options{}, writeback.KindOptions{})
	assert.NoError(t, diagnostic.Join(result.Errors))
	assert.Equal(t, len(result.Root.FindProperty("spec").Rules), expectedRuleCount)

	var root Root
	spec := map[string]any{"min": int64(1)}
	assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"spec": spec}, &root))
	assert.Equal[any](t, assert.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(&root))(t)["spec"], spec)
}

func TestStructLevelTags_WorkWithUnstructuredConverter(t *testing.T) {
	checkStructLevelRules[handWrittenRoot[ruleFieldSpec]](t, 2)
	checkStructLevelRules[object.Of[ruleFieldSpec, struct{}]](t, 2)
	checkStructLevelRules[object.Of[blankFieldSpec, struct{}]](t, 1)
	checkStructLevelRules[embeddingRoot](t, 1)
}

func TestStructLevelTags_RejectBlankFieldUnderHandWrittenRoot(t *testing.T) {
	result := BuildKindSchema(reflect.TypeFor[handWrittenRoot[blankFieldSpec]](), "Sample", Options{}, writeback.KindOptions{})
	assert.ErrorContains(t, diagnostic.Join(result.Errors), "blankFieldSpec._ (spec)", "Rules struct{} `json:\"-\" cel:\"self.min > 0\"`")
}
