package marker

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParse_AppliesPrecedenceInEitherOrder(t *testing.T) {
	for _, testCase := range []struct {
		lower, higher string
		expected      []string
	}{
		{"+required", "+k8s:optional", []string{"optional"}},
		{"+required", "+optional", []string{"optional"}},
		{"+optional", "+kubebuilder:validation:Required", []string{"required"}},
		{"+kubebuilder:validation:Required", "+kubebuilder:validation:Optional", []string{"optional"}},
		{"+default=1", "+kubebuilder:default=2", []string{"default=2"}},
		{"+default=ref(One)", "+kubebuilder:default=2", []string{"default=2"}},
	} {
		t.Run(testCase.higher+" over "+testCase.lower, func(t *testing.T) {
			for _, set := range []*Set{parseLines(Field, testCase.lower, testCase.higher), parseLines(Field, testCase.higher, testCase.lower)} {
				assert.Equal(t, formatUses(set), testCase.expected)
				assert.Equal(t, set.DefaultRef, nil)
			}
		})
	}
}

func TestParse_KeepsNonEmptyOfOverriddenK8sRequired(t *testing.T) {
	assert.Equal(t, formatUses(parseLines(Field, "+k8s:required", "+optional")), []string{"nonEmpty", "optional"})
}

func TestParse_PrefersK8sEnum(t *testing.T) {
	assert.Equal(t, parseLines(Type, "+enum", "+k8s:enum").Enum.Text, "+k8s:enum")
	assert.Equal(t, parseLines(Type, "+k8s:enum", "+enum").Enum.Text, "+k8s:enum")
}
