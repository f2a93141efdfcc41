package dump_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRun_CompatAcceptsSafeChanges(t *testing.T) {
	directory := t.TempDir()
	runCommand(t, newSet(buildCRD[baseSpec]("Widget")), exitSuccess, "-out", directory)

	set := newSet(buildCRD[extendedSpec]("Widget"), buildCRD[baseSpec]("Knob"))
	stdout, _ := runCommand(t, set, exitSuccess, "-compat", directory)
	assert.Contains(t, stdout, "widgets.example.com: Safe: v1 spec.size: maximum", "knobs.example.com: Safe")
}

func TestRun_CompatRejectsUnsafeChanges(t *testing.T) {
	directory := t.TempDir()
	runCommand(t, newSet(buildCRD[extendedSpec]("Widget"), buildCRD[baseSpec]("Knob")), exitSuccess, "-out", directory)

	set := newSet(buildCRD[baseSpec]("Widget"))
	stdout, stderr := runCommand(t, set, exitFailure, "-compat", directory)
	assert.Contains(t, stdout, "Breaking: v1 spec.size", "Destructive: v1 spec.zone", "knobs.example.com: Destructive")
	assert.Contains(t, stderr, "that are Breaking: 1; if they are intended, pass -allow-breaking", "that are Destructive: 2")

	_, stderr = runCommand(t, set, exitFailure, "-compat", directory, "-out", directory, "-check")
	assert.Contains(t, stderr, "that are Destructive: 2", "is out of date")
}

func TestRun_AllowBreakingStillRejectsLoss(t *testing.T) {
	directory := t.TempDir()
	runCommand(t, newSet(buildCRD[extendedSpec]("Widget")), exitSuccess, "-out", directory)

	set := newSet(buildCRD[baseSpec]("Widget"))
	_, stderr := runCommand(t, set, exitFailure, "-compat", directory, "-allow-breaking")
	assert.Contains(t, stderr, "that are Destructive: 1")

	set.AllowLoss(install.Loss{Path: "spec.zone"})
	runCommand(t, set, exitFailure, "-compat", directory)
	stdout, _ := runCommand(t, set, exitSuccess, "-compat", directory, "-allow-breaking")
	assert.Contains(t, stdout, "Breaking: v1 spec.size")
}

func TestRun_CompatCountsManyDocumentationChanges(t *testing.T) {
	for fieldCount, expectedLineCount := range map[int]int{10: 11, 11: 2} {
		baseline, current := buildCRD[baseSpec]("Widget"), buildCRD[baseSpec]("Widget")
		baselineFields := baseline.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
		currentFields := current.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
		for i := range fieldCount {
			name := fmt.Sprint("field", i)
			baselineFields[name] = apiextensionsv1.JSONSchemaProps{Type: "string"}
			currentFields[name] = apiextensionsv1.JSONSchemaProps{Type: "string", Description: "New."}
		}
		delete(currentFields, "size")
		directory := writeFiles(t, map[string]string{"widget.yaml": printCRDs(t, baseline)})

		stdout, _ := runCommand(t, newSet(current), exitFailure, "-compat", directory)
		assert.Contains(t, stdout, "Destructive: v1 spec.size")
		assert.Equal(t, strings.Count(stdout, "\n"), expectedLineCount)
		assert.Equal(t, strings.Contains(stdout, "Safe: 11 changes to descriptions"), fieldCount == 11)
	}
}

func TestRun_CompatRejectsEmptyBaseline(t *testing.T) {
	_, stderr := runCommand(t, newSet(buildCRD[baseSpec]("Widget")), exitFailure, "-compat", t.TempDir())
	assert.Contains(t, stderr, "contains no CRD")
}

func TestRun_CompatComparesSubdirectories(t *testing.T) {
	widget := buildCRD[baseSpec]("Widget")
	directory := writeFiles(t, map[string]string{
		"widget.yaml":      printCRDs(t, widget),
		"nested/knob.yaml": printCRDs(t, buildCRD[extendedSpec]("Knob")),
		"values.yaml":      "replicas: 1",
	})
	stdout, _ := runCommand(t, newSet(widget, buildCRD[baseSpec]("Knob")), exitFailure, "-compat", directory)
	assert.Contains(t, stdout, "knobs.example.com: Destructive: v1 spec.zone")
}

func TestRun_CompatHonorsDeclaredLossUntilSpent(t *testing.T) {
	type zonelessSpec struct {
		Size int `json:"size" jsonschema:"maximum=20"`
	}
	directory := t.TempDir()
	previous := newSet(buildCRD[extendedSpec]("Widget"))
	runCommand(t, previous, exitSuccess, "-out", directory, "-release", "1.0.0")

	current := newSet(buildCRD[zonelessSpec]("Widget"))
	_, stderr := runCommand(t, current, exitFailure, "-compat", directory)
	assert.Contains(t, stderr, `{CRD: "widgets.example.com", Path: "spec.zone"}`)

	loss := install.Loss{CRD: "widgets.example.com", Path: "spec.zone"}
	current.AllowLoss(loss)
	stdout, _ := runCommand(t, current, exitSuccess, "-compat", directory)
	assert.Contains(t, stdout, "Destructive: v1 spec.zone", "(declared loss)")
	assert.Equal(t, strings.Count(stdout, "\n"), 1) // The release annotations are not changes.

	previous.AllowLoss(loss)
	runCommand(t, previous, exitSuccess, "-out", directory, "-release", "1.1.0")
	_, stderr = runCommand(t, current, exitFailure, "-compat", directory)
	assert.Contains(t, stderr, `Path: "spec.zone", Revision: 1}`)
}

func TestRun_CompatRejectsRemovalOfStorageVersion(t *testing.T) {
	directory := t.TempDir()
	def := buildCRD[baseSpec]("Widget")
	runCommand(t, newSet(def), exitSuccess, "-out", directory)

	def.Spec.Versions[0].Name = "v2"
	set := newSet(def)
	set.AllowLoss(install.Loss{Version: "v1"})
	_, stderr := runCommand(t, set, exitFailure, "-compat", directory)
	assert.Contains(t, stderr, "widgets.example.com: ", "install.Migrate")
}
