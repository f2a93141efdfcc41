package dump_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRun_PrintsYAMLByDefault(t *testing.T) {
	widget, knob := buildCRD[baseSpec]("Widget"), buildCRD[baseSpec]("Knob")
	var expected strings.Builder
	assert.NoError(t, crd.Write(&expected, widget, knob))
	stdout, stderr := runCommand(t, newSet(widget, knob), exitSuccess)
	assert.Equal(t, stdout, expected.String())
	assert.Equal(t, stderr, "")
}

func TestRun_PrintsOneJSONDocument(t *testing.T) {
	widget, knob := buildCRD[baseSpec]("Widget"), buildCRD[baseSpec]("Knob")
	for expectedKind, defs := range map[string][]*apiextensionsv1.CustomResourceDefinition{
		"CustomResourceDefinition": {widget},
		"List":                     {widget, knob},
	} {
		stdout, _ := runCommand(t, newSet(defs...), exitSuccess, "-format", "json")
		var header struct{ Kind string }
		assert.NoError(t, json.Unmarshal([]byte(stdout), &header))
		assert.Equal(t, header.Kind, expectedKind)
		assert.Equal(t, assert.Must(crd.Read(strings.NewReader(stdout)))(t), defs)
	}
}

func TestRun_PrintsAtMostOneJSONSchema(t *testing.T) {
	widget, knob := buildCRD[baseSpec]("Widget"), buildCRD[baseSpec]("Knob")
	stdout, _ := runCommand(t, newSet(widget), exitSuccess, "-format", "jsonschema")
	assert.Contains(t, stdout, "draft-07")
	_, stderr := runCommand(t, newSet(widget, knob), exitFailure, "-format", "jsonschema")
	assert.Contains(t, stderr, "produces 2 files", "pass -out")
}

func TestRun_RejectsNamesUnsuitableForFiles(t *testing.T) {
	directory := t.TempDir()
	def := buildCRD[baseSpec]("Knob")
	def.Spec.Group = "../example.com"
	_, stderr := runCommand(t, newSet(def), exitFailure, "-out", filepath.Join(directory, "output"))
	assert.Contains(t, stderr, `spec.group "../example.com" is not valid`)

	def.Spec.Group = "example.org"
	_, stderr = runCommand(t, newSet(def), exitFailure, "-out", directory)
	assert.Contains(t, stderr, `metadata.name must be "knobs.example.org"`)
	assert.Equal(t, listFiles(t, directory), nil)
}

func TestRun_WarnsAboutClientSideApplyLimit(t *testing.T) {
	def := buildCRD[baseSpec]("Widget")
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = strings.Repeat("x", 256<<10)
	_, stderr := runCommand(t, newSet(def), exitSuccess)
	assert.Contains(t, stderr, "warning: widgets.example.com", "--server-side")
}

func TestRun_ReleaseAnnotatesEveryManifestFormat(t *testing.T) {
	def := buildCRD[baseSpec]("Widget")
	for _, format := range []string{"yaml", "json", "helm"} {
		actual := printCRDs(t, def, "-format", format, "-release", "v1.4.0")
		assert.Contains(t, actual, install.ReleaseAnnotation, "v1.4.0", install.RecordAnnotation)
	}
	assert.Equal(t, def, buildCRD[baseSpec]("Widget"))
}
