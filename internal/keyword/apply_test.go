package keyword_test

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestApply_DoesNotModifyArguments(t *testing.T) {
	list := node.New(reflect.TypeFor[[]string](), node.Array)
	list.Element.Node = newStringNode()
	tag := formatTag("maxItems=2,uniqueItems,enum=a,enum=b,items.pattern=^a,immutable")
	uses, _ := keyword.ParseTag(tag, diagnostic.FromTag)
	expectedUses, _ := keyword.ParseTag(tag, diagnostic.FromTag)

	assert.Equal(t, mustApply(t, list, nil, false, uses...).Items.Schema.Pattern, "^a")

	assert.MatchesYAML(t, node.Emit(list, node.EmitOptions{}), `{type: array, items: {type: string}}`)
	assert.Equal(t, uses, expectedUses)
}

func TestApply_SkipsInvalidKeywordAndReportsItsPosition(t *testing.T) {
	invalid := keyword.NewUse(diagnostic.FromMarker, keyword.Required)
	invalid.Position = "a.go:3"
	uses := []keyword.Use{invalid, keyword.NewUse(diagnostic.FromTag, "title", "T")}

	result, diagnostics := keyword.Apply(newStringNode(), nil, uses, false)

	assert.Equal(t, result.Title, "T")
	assert.Equal(t, len(diagnostics), 1)
	assert.Equal(t, diagnostics[0].Origin, diagnostic.FromMarker)
	assert.ErrorContains(t, diagnostics[0].Error, "a.go:3: required applies to a struct field")
}

func TestApply_AppliesPrefixedKeywordsToElements(t *testing.T) {
	checkSchema[[]string](t, "maxLength=3", `{type: array, items: {type: string, maxLength: 3}}`)
	checkSchema[map[string][]string](t, "values.minItems=1,values.items.maxLength=5",
		`{type: object, additionalProperties: {type: array, minItems: 1, items: {type: string, maxLength: 5}}}`)
	checkSchema[map[string]any](t, "values.type=string", `{type: object, additionalProperties: {type: string, nullable: true}}`)
}

func TestApply_RejectsKeywordOfAnotherType(t *testing.T) {
	checkError[int](t, "minLength=1", "minLength applies to a string, but the value is an integer")
	checkError[map[string]string](t, "minLength=1", `jsonschema:"values.minLength=…"`)
	checkError[[]pair](t, "minProperties=1", "write items.minProperties")
	checkError[string](t, "items.minLength=1", "items.minLength does not apply to a string")
	checkError[[]string](t, "values.minLength=1", "values.minLength does not apply to a list")
}
