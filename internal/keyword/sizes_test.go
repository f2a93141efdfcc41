package keyword_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestSizes_RejectNullOnlyForPositiveMinimum(t *testing.T) {
	checkSchema[*string](t, "minLength=0,maxLength=1", `{type: string, minLength: 0, maxLength: 1, nullable: true}`)
	checkSchema[*string](t, "minLength=1", `{type: string, minLength: 1}`)
}

func TestSizes_RejectInvalidValues(t *testing.T) {
	checkError[string](t, "minLength=-1", `minLength must be a non-negative integer, got "-1"`)
	checkError[[]string](t, "minItems=3,maxItems=2", "minItems 3 exceeds maxItems 2")
	checkError[[2]string](t, "maxItems=1", "minItems 2 exceeds maxItems 1")
}

func TestNonEmpty_SkipsPointers(t *testing.T) {
	assert.MatchesYAML(t, applyNonEmpty[*string](t, newStringNode(), false), `{type: string}`)
}
