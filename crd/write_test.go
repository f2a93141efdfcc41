package crd_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func writeToString(t testing.TB, defs ...*apiextensionsv1.CustomResourceDefinition) string {
	t.Helper()
	var output strings.Builder
	assert.NoError(t, crd.Write(&output, defs...))
	return output.String()
}

func TestWrite_MatchesYAMLLibraryWithoutServerFields(t *testing.T) {
	def := buildCRD[struct {
		Template corev1.PodTemplateSpec
		Ratio    float32 `jsonschema:"minimum=0.5"`
	}](t, crd.Options{})
	withoutStatus, _, _ := strings.Cut(string(assert.Must(yaml.Marshal(def))(t)), "\nstatus:\n")
	expected := "---\n" + withoutStatus + "\n"

	def.ResourceVersion = "7"
	def.CreationTimestamp = metav1.Now()
	def.Status.StoredVersions = []string{"v1"}
	assert.Equal(t, writeToString(t, def), expected)
	assert.Equal(t, writeToString(t, def, def), expected+expected)
}

func TestWrite_OrdersKeysDeterministically(t *testing.T) {
	sortedNames := []string{"_p", "P", "p", "p-", "p1", "p1x", "p01", "p2", "p10", "pé"}
	properties := map[string]apiextensionsv1.JSONSchemaProps{}
	for _, name := range sortedNames {
		properties[name] = apiextensionsv1.JSONSchemaProps{}
	}
	def := buildCRD[fooSpec](t, crd.Options{})
	def.Spec.Versions[0].Schema.OpenAPIV3Schema = &apiextensionsv1.JSONSchemaProps{Properties: properties}
	for range 20 {
		assert.Contains(t, writeToString(t, def), strings.Join(sortedNames, ": {}\n          "))
	}
}

func TestWrite_RoundTripsYAMLSyntaxInStrings(t *testing.T) {
	fragments := []string{
		"a", "é", "😀", strings.Repeat("word ", 20),
		" ", "  ", "\n", "\n\n", "\t", "\r", "\u2028", "a\nb\u2028", "\u0085", "\uFEFF", "\x00",
		"---", "...", "#", ": ", "- ", "'", `"`, `\`, "{", "&a", "*a", "|", "<<", "=",
		"yes", "null", "~", "1e3", "0x1", "2024-01-01", "1:2",
	}
	random := rand.New(rand.NewPCG(1, 1))
	def := buildCRD[fooSpec](t, crd.Options{})
	for range 1000 {
		var text string
		for range 1 + random.IntN(5) {
			text += fragments[random.IntN(len(fragments))]
		}
		properties := map[string]apiextensionsv1.JSONSchemaProps{text: {Pattern: text}, "zz": {Description: text}}
		def.Spec.Versions[0].Schema.OpenAPIV3Schema = &apiextensionsv1.JSONSchemaProps{
			Properties: map[string]apiextensionsv1.JSONSchemaProps{text: {Description: text, Properties: properties}},
			AllOf:      []apiextensionsv1.JSONSchemaProps{{Properties: properties}},
		}
		document := writeToString(t, def)
		actual, err := readFromString(document)
		if err != nil || len(actual) != 1 || len(crd.Compare(def, actual[0])) > 0 {
			t.Fatalf("%q does not survive a round trip (error: %v):\n%s", text, err, document)
		}
	}
}

func TestWrite_WritesNothingOnError(t *testing.T) {
	valid := buildCRD[fooSpec](t, crd.Options{})
	invalid := valid.DeepCopy()
	invalid.Spec.Versions[0].Schema.OpenAPIV3Schema.Default = &apiextensionsv1.JSON{Raw: []byte("{")}

	var output strings.Builder
	assert.ErrorContains(t, crd.Write(&output, valid, nil), "defs[1] is nil")
	assert.ErrorContains(t, crd.Write(&output, valid, invalid), "widgets.example.com cannot be encoded as JSON")
	assert.Equal(t, output.String(), "")
}
