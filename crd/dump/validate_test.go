package dump_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type validatedSpec struct {
	Min    int               `json:"min,omitempty"`
	Size   int               `json:"size" jsonschema:"maximum=10"`
	Mode   string            `json:"mode" jsonschema:"default=fast"`
	Labels map[string]string `json:"labels,omitempty"`
	Ports  []struct {
		Name string `json:"name" jsonschema:"maxLength=8" cel:"self != 'admin'" celMessage:"is reserved"`
	} `json:"ports,omitempty" jsonschema:"maxItems=8"`
}

const validWidget = `apiVersion: example.com/v1
kind: Widget
metadata:
  name: sample
spec:
  size: 1
`

// runValidation validates text as the file widget.yaml in the current directory, and expects that to fail.
func runValidation(t *testing.T, text string) (stdout, stderr string) {
	t.Helper()
	t.Chdir(writeFiles(t, map[string]string{"widget.yaml": text}))
	return runCommand(t, newSet(buildCRD[validatedSpec]("Widget")), exitFailure, "-validate", "widget.yaml")
}

func TestRun_ValidateReportsFileLineAndField(t *testing.T) {
	const text = validWidget + `---
# Comment.
apiVersion: example.com/v1
kind: Widget
metadata:
  name: first
spec:
  size: 11
  sise: 2
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: other}}
  - apiVersion: example.com/v1
    kind: Widget
    metadata: {name: second}
    spec:
      size: 1
      ports:
        - name: http

        - name: admin
`
	for form, savedText := range assert.ListSavedForms(text) {
		if form == "blank lines around" {
			continue // It changes the line numbers.
		}
		stdout, stderr := runValidation(t, savedText)
		assert.Equal(t, stdout, `widget.yaml:14: Widget first: spec.size: Invalid value: 11: spec.size in body should be less than or equal to 10
widget.yaml:15: Widget first: spec.sise: unknown field
widget.yaml:29: Widget second: spec.ports[1].name: Invalid value: "admin": is reserved
`)
		assert.Equal(t, stderr, "invalid objects: 2 of 3\n")
	}
}

func TestRun_ValidateLocatesEachKindOfError(t *testing.T) {
	for _, testCase := range []struct{ old, replacement, expected string }{
		{"size: 1", "min: 1", "widget.yaml:5: Widget sample: spec.size: Required value"},
		{"size: 1", "size: one", "widget.yaml:6: Widget sample: spec.size: Invalid value"},
		{"size: 1", "size: 1\n  labels:\n    a.b/c: on", "widget.yaml:8: Widget sample: spec.labels.a.b/c: Invalid value"},
		{"name: sample", "name: Sample", "widget.yaml:4: Widget Sample: metadata.name: Invalid value"},
		{"name: sample", "name: sample\n  lables: {}", "widget.yaml:5: Widget sample: metadata.lables: unknown field"},
		{"kind: Widget", "kind: Widgit", `widget.yaml:2: Widgit: kind: example.com has no kind "Widgit"; did you mean`},
		{"/v1", "/v2", `widget.yaml:1: Widget: apiVersion: version "v2" is not served; the served versions are v1`},
		{"apiVersion: example.com/v1\n", "", "widget.yaml:1: Widget: apiVersion: Required value"},
		{"kind: Widget\n", "", "widget.yaml: line 1: the object has no kind"},
		{"size: 1", "size: 1\n  size: 2", `widget.yaml: line 7: duplicate key "size"`},
		{"example.com", "exmaple.com", "widget.yaml contains no object of the API groups example.com"},
		{"example.com", "exmaple.com", `warning: widget.yaml:1: skipped a Widget whose apiVersion "exmaple.com/v1"`},
	} {
		stdout, stderr := runValidation(t, strings.Replace(validWidget, testCase.old, testCase.replacement, 1))
		assert.Contains(t, stdout+stderr, testCase.expected)
	}
}

func TestRun_ValidatePrintsCauseBeforeSkippedRules(t *testing.T) {
	stdout, _ := runValidation(t, strings.Replace(validWidget, "size: 1", "size: one", 1))
	firstLine, rest, _ := strings.Cut(stdout, "\n")
	assert.Contains(t, firstLine, "spec.size: Invalid value")
	assert.Contains(t, rest, "widget.yaml:1: Widget sample: Invalid value: null: some validation rules were not checked")
}

func TestRun_ValidateLocatesErrorsInJSON(t *testing.T) {
	stdout, _ := runValidation(t, `
{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": {"size": 1}}
{
	"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "b"},
	"spec": {"size": 11}
}`)
	assert.Contains(t, stdout, "widget.yaml:5: Widget b: spec.size")
}

func TestRun_ValidateAcceptsDirectory(t *testing.T) {
	const serverMetadata = "  resourceVersion: '7'\n  uid: a\n  creationTimestamp: 2026-01-01T00:00:00Z\nspec:"
	directory := writeFiles(t, map[string]string{
		"widget.yaml":            validWidget + "---\napiVersion: v1\nkind: Namespace\n",
		"exported/widget.yaml":   strings.Replace(validWidget, "spec:", serverMetadata, 1),
		"kustomization.yaml":     "resources: [widget.yaml]",
		"templates/service.yaml": "kind: Service\nspec: {{ .Values.spec }}",
	})
	def := buildCRD[validatedSpec]("Widget")
	def.Spec.Versions[0].Deprecated = true
	stdout, stderr := runCommand(t, newSet(def), exitSuccess, "-validate", directory)
	assert.Equal(t, stdout, "valid objects: 2; other documents skipped: 2\n")
	assert.Contains(t, stderr, "widget.yaml:1: example.com/v1 Widget is deprecated")

	template := strings.Replace(validWidget, "size: 1", "size: {{ .Values.size }}", 1)
	assert.NoError(t, os.WriteFile(filepath.Join(directory, "templates/widget.yaml"), []byte(template), 0o600))
	_, stderr = runCommand(t, newSet(def), exitFailure, "-validate", directory)
	assert.Contains(t, stderr, "templates/widget.yaml: line 6: ", "helm template")
}
