package marker

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParseLikeControllerGen_WarnsOfIgnoredTags(t *testing.T) {
	for text, target := range map[string]Target{
		"+k8s:maxLength=5":          Field,
		"+k8s:beta=+k8s:maxItems=5": Field,
		"+k8s:optional # why":       Field,
		"+k8s:maxItems=5":           Type,
	} {
		set := ParseLikeControllerGen(target, []Comment{{Text: text}})
		errs, warnings := splitDiagnostics(set)
		assert.NoError(t, errs)
		assert.ErrorContains(t, warnings, "controller-gen ignores it")
		assert.Equal(t, set.Uses, nil)
	}
}

func TestParseLikeControllerGen_SkipsEnumAndDefaultReference(t *testing.T) {
	assert.Equal(t, ParseLikeControllerGen(Type, []Comment{{Text: "+enum"}}).Enum, nil)
	assert.Equal(t, ParseLikeControllerGen(Type, []Comment{{Text: "+k8s:enum"}}).Enum.Text, "+k8s:enum")
	assert.Equal(t, ParseLikeControllerGen(Field, []Comment{{Text: "+default=ref(A)"}}).DefaultRef, nil)
}

func TestParseLikeControllerGen_AppliesMarkerAboveCommentedCode(t *testing.T) {
	comments := []Comment{{Text: "+optional", PrecedesCommentedCode: true}}
	assert.Equal(t, formatUses(ParseLikeControllerGen(Field, comments)), []string{"optional"})
	assert.Equal(t, formatUses(Parse(Field, comments)), nil)
}
