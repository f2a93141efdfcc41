package manifest

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMarshalYAMLDocument_MatchesYAMLLibrary(t *testing.T) {
	tree := assert.Must(NewTree(newSampleCRD(t)))(t)
	expected := "---\n" + strings.Replace(string(assert.Must(yaml.Marshal(tree))(t)), "1e+30", "1.0e+30", 1)
	assert.Equal(t, string(assert.Must(tree.MarshalYAMLDocument())(t)), expected)
}

func TestMarshalYAMLDocument_QuotesMergeKey(t *testing.T) {
	tree := Tree{"list": []any{map[string]any{"<<": map[string]any{"a": "b"}}}, "<<\x00": "c"}
	actual := assert.Must(tree.MarshalYAMLDocument())(t)
	assert.Equal(t, string(actual), `---
"<<\0": c
list:
- "<<":
    a: b
`)
	assert.Equal(t, assert.ParseYAML[Tree](t, string(actual)), tree)
}

// PyYAML, a YAML 1.1 parser, rejects each of the quoted strings without its quotes, or
// reads it as another type.
func TestMarshalYAMLDocument_QuotesWhatYAML11Resolves(t *testing.T) {
	for _, text := range []string{
		"=", "<<", "yes", "Off", "~", "1:30", "1_000", "0x_", "0b_", "0xFFFFFFFFFFFFFFFFF", "1.0e+999", strings.Repeat("9", 40),
		"2024-13-01", "2024-01-01T10:00:00", "2001-12-14 21:59:43.10 -5",
	} {
		actual := assert.Must(Tree{text: map[string]any{"a": text}}.MarshalYAMLDocument())(t)
		assert.Equal(t, string(actual), fmt.Sprintf("---\n%q:\n  a: %[1]q\n", text))
	}
	for _, text := range []string{"==", "=~", "<", "10.0.0.1", "1Gi", "2024-01", "v1"} {
		assert.Equal(t, string(assert.Must(Tree{text: text}.MarshalYAMLDocument())(t)), fmt.Sprintf("---\n%s: %[1]s\n", text))
	}
}

func TestMarshalYAMLDocument_WritesFloatsWithDecimalPoint(t *testing.T) {
	tree := Tree{"a": []any{0.00001, -1e21, 1.5e-7, 0.5}}
	assert.Equal(t, string(assert.Must(tree.MarshalYAMLDocument())(t)), "---\na:\n- 1.0e-05\n- -1.0e+21\n- 1.5e-07\n- 0.5\n")
}
