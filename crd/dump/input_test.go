package dump_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRun_FromReadsFileOrDirectory(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"crds/nested/knob.YML":      printCRDs(t, buildCRD[baseSpec]("Knob")),
		"crds/kustomization.yaml":   "resources: [nested/knob.YML]",
		"crds/kustomizeconfig.yaml": "nameReference: [{fieldSpecs: [{kind: CustomResourceDefinition}]}]",
		"crds/json-patch.yaml":      "- {op: remove, path: /spec}",
		"Chart.yaml":                "apiVersion: v2\nname: operator",
		"values.yaml":               "kind: {enabled: true}\nreplicas: 1",
		"templates/service.yaml":    "kind: Service\nmetadata:\n  name: {{ .Release.Name }}-webhook",
		"openapi-v3.json":           printCRDs(t, buildCRD[baseSpec]("Knob"), "-format", "openapi-v3"),
		".git/invalid.yaml":         "a: [",
		"README.md":                 "a: [",
	})
	for _, path := range []string{directory, filepath.Join(directory, "crds/nested/knob.YML")} {
		stdout, stderr := runCommand(t, newSet(buildCRD[baseSpec]("Widget")), exitSuccess, "-from", path, "-format", "openapi-v2")
		assert.Contains(t, stdout, "com.example.v1.KnobSpec", "com.example.v1.WidgetSpec")
		assert.Equal(t, stderr, "")
	}
	_, stderr := runCommand(t, newSet(), exitFailure, "-from", filepath.Join(directory, "values.yaml"))
	assert.Contains(t, stderr, "values.yaml: line 1: the object has no kind")
}

func TestRun_FromSkipsKustomizePatchWithWarning(t *testing.T) {
	knobYAML := printCRDs(t, buildCRD[baseSpec]("Knob"))
	directory := writeFiles(t, map[string]string{
		"bases/knob.yaml": knobYAML,
		"patches/webhook.yaml": `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: knobs.example.com}
spec: {conversion: {strategy: Webhook}}`,
	})
	stdout, stderr := runCommand(t, newSet(), exitSuccess, "-from", directory)
	assert.Equal(t, stdout, knobYAML)
	assert.Contains(t, stderr, "webhook.yaml:2: skipped a patch")
}

func TestRun_FromReportsEveryUnreadableFile(t *testing.T) {
	knob := buildCRD[baseSpec]("Knob")
	directory := writeFiles(t, map[string]string{
		"chart.yaml":     printCRDs(t, knob, "-format", "helm"),
		"no-kind.yaml":   strings.Replace(printCRDs(t, knob), "\nkind:", "\nKind:", 1),
		"typos.yaml":     strings.NewReplacer("scope:", "scpoe:", "served:", "sreved:").Replace(printCRDs(t, knob)),
		"truncated.json": `{"kind": "Custom`,
	})
	_, stderr := runCommand(t, newSet(), exitFailure, "-from", directory)
	assert.Contains(t, stderr, "chart.yaml: ", "helm template", "no-kind.yaml: line 2: the object has no kind", "truncated.json: line 1: ")
	assert.Equal(t, strings.Count(stderr, "typos.yaml: line "), 2)
}

func TestRun_FromFollowsSymbolicLinksOnce(t *testing.T) {
	knobYAML := printCRDs(t, buildCRD[baseSpec]("Knob"))
	target := writeFiles(t, map[string]string{"knob.yaml": knobYAML})
	directory := t.TempDir()
	for name, linkTarget := range map[string]string{
		"directory": target,
		"file.yaml": filepath.Join(target, "knob.yaml"),
		"cycle":     ".",
		"broken":    "missing",
	} {
		assert.NoError(t, os.Symlink(linkTarget, filepath.Join(directory, name)))
	}
	stdout, _ := runCommand(t, newSet(), exitSuccess, "-from", directory)
	assert.Equal(t, stdout, knobYAML)
}

func TestRun_FromNamesBothFilesOfDuplicate(t *testing.T) {
	knobYAML := printCRDs(t, buildCRD[baseSpec]("Knob"))
	directory := writeFiles(t, map[string]string{"new/knob.yaml": knobYAML, "old/knob.yaml": knobYAML})
	_, stderr := runCommand(t, newSet(), exitFailure, "-from", directory)
	assert.Contains(t, stderr, "old/knob.yaml:2: duplicate CRD name knobs.example.com", "new/knob.yaml:2")
}

func TestRun_FromReportsInvalidAndDuplicateCRDs(t *testing.T) {
	directory := t.TempDir()
	invalid := buildCRD[baseSpec]("Knob")
	invalid.Spec.Scope = "Global"
	runCommand(t, newSet(invalid), exitSuccess, "-out", directory)

	_, stderr := runCommand(t, newSet(buildCRD[extendedSpec]("Knob")), exitFailure, "-from", directory)
	assert.Contains(t, stderr, "example.com_knobs.yaml:2: ", "Global", "duplicate CRD name knobs.example.com", "crd.Merge")
}
