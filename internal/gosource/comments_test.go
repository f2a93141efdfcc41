package gosource

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestExtractDescription_FollowsControllerGen(t *testing.T) {
	for comment, expected := range map[string]string{
		"// One.\n//\n// Two.":                  "One.\n\nTwo.",
		"// One.\n// +optional\n// Two.":        "One.\nTwo.",
		"// One.\n// TODO: later\n// Two.":      "One.\nTwo.",
		"// One.\n// ---\n// Two.":              "One.",
		"// ```\n// ---\n// TODO\n// ```":       "```\n---\nTODO\n```",
		"// ~~~\n// ---\n// ~~~\n// ---\n// No": "~~~\n---\n~~~",
		"/* One.\n   Two. */":                   "One.\nTwo.",
		"// +optional":                          "",
	} {
		assert.Equal(t, loadSource(t, comment+"\ntype T int").Types["T"][0].Doc, expected)
	}
}

func TestFormatPosition_IgnoresLineDirectives(t *testing.T) {
	assert.Equal(t, loadSource(t, "//line other.go:100\ntype T int").Types["T"][0].Position, "a.go:3")
}
