package diagnostic

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestSuggestName(t *testing.T) {
	knownNames := []string{"maximum", "minimum", "pattern"}
	for name, expected := range map[string]string{
		"minimun":  `did you mean "minimum"?`,
		"PATTERN":  `did you mean "pattern"?`,
		"pat":      `did you mean "pattern"?`,
		"readOnly": "default",
		"":         "default",
	} {
		assert.Equal(t, SuggestName(name, knownNames, "default"), expected)
	}
	assert.Equal(t, SuggestName("minimun", nil, "default"), "default")
}

func TestRankByDistance_BreaksTiesByName(t *testing.T) {
	assert.Equal(t, RankByDistance("aa", []string{"zzzz", "ac", "ab", "aa"}, 3), []string{"aa", "ab", "ac"})
	assert.Equal(t, RankByDistance("aa", []string{"ab"}, 3), []string{"ab"})
}
