package dump_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRun_WritesAndChecksDirectory(t *testing.T) {
	widget, knob := buildCRD[baseSpec]("Widget"), buildCRD[baseSpec]("Knob")
	for format, expectedFiles := range map[string][]string{
		"yaml":       {"example.com_knobs.yaml", "example.com_widgets.yaml"},
		"json":       {"example.com_knobs.json", "example.com_widgets.json"},
		"helm":       {"example.com_knobs.yaml", "example.com_widgets.yaml"},
		"openapi-v2": {"openapi-v2.json"},
		"openapi-v3": {"openapi-v3.json"},
		"jsonschema": {"example.com/knob_v1.json", "example.com/widget_v1.json"},
	} {
		t.Run(format, func(t *testing.T) {
			directory := filepath.Join(t.TempDir(), "output")
			checkArgs := []string{"-format", format, "-out", directory, "-check"}
			set := newSet(widget, knob)

			stdout, _ := runCommand(t, set, exitFailure, checkArgs...)
			assert.Contains(t, stdout, "is missing")

			runCommand(t, set, exitSuccess, "-format", format, "-out", directory)
			assert.Equal(t, listFiles(t, directory), expectedFiles)

			stdout, stderr := runCommand(t, newSet(buildCRD[extendedSpec]("Widget"), knob), exitFailure, checkArgs...)
			assert.Contains(t, stdout, "\n+", "zone")
			assert.Contains(t, stderr, "is out of date")

			runCommand(t, newSet(widget), exitFailure, checkArgs...)

			path := filepath.Join(directory, expectedFiles[0])
			for _, savedText := range assert.ListSavedForms(readFile(t, path)) {
				assert.NoError(t, os.WriteFile(path, []byte(savedText), 0o600))
				runCommand(t, set, exitSuccess, checkArgs...)
			}
		})
	}
}

func TestRun_CheckIgnoresFilesOfOtherGenerators(t *testing.T) {
	directory := t.TempDir()
	widget := buildCRD[baseSpec]("Widget")
	runCommand(t, newSet(widget, buildCRD[baseSpec]("Knob")), exitSuccess, "-out", directory)
	assert.NoError(t, os.WriteFile(filepath.Join(directory, "example.org_others.yaml"), nil, 0o600))

	stdout, _ := runCommand(t, newSet(widget), exitFailure, "-out", directory, "-check")
	obsoletePath := filepath.Join(directory, "example.com_knobs.yaml")
	assert.Equal(t, stdout, obsoletePath+" is obsolete: the set has no such CRD or version\n")
}

func TestRun_DoesNotRewriteUnchangedFile(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "example.com_widgets.yaml")
	set := newSet(buildCRD[baseSpec]("Widget"))
	runCommand(t, set, exitSuccess, "-out", directory)
	expected := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	assert.NoError(t, os.Chtimes(path, expected, expected))

	runCommand(t, set, exitSuccess, "-out", directory)
	assert.Equal(t, assert.Must(os.Stat(path))(t).ModTime(), expected)
}

func TestRun_ReportsFilesOfRenamedGroup(t *testing.T) {
	oldWidget := crd.Must(crd.For[baseSpec, crd.None](crd.GVK{Group: "old.example", Version: "v1", Kind: "Widget"}, crd.Options{}))
	for format, obsoleteName := range map[string]string{
		"yaml":       "old.example_widgets.yaml",
		"json":       "old.example_widgets.json",
		"helm":       "old.example_widgets.yaml",
		"jsonschema": "old.example/widget_v1.json",
	} {
		directory := writeFiles(t, map[string]string{"webhook_in_widgets.yaml": ""})
		expected := filepath.Join(directory, obsoleteName) + " is obsolete: the set has no such CRD or version\n"
		set := newSet(buildCRD[baseSpec]("Widget"))
		runCommand(t, newSet(oldWidget), exitSuccess, "-format", format, "-out", directory)

		_, stderr := runCommand(t, set, exitSuccess, "-format", format, "-out", directory)
		assert.Equal(t, stderr, "warning: "+expected)
		stdout, _ := runCommand(t, set, exitFailure, "-format", format, "-out", directory, "-check")
		assert.Equal(t, stdout, expected)
	}
}

func TestRun_KeepsLicenseHeader(t *testing.T) {
	const header = "# Copyright.\n#\n# License.\n\n"
	widget := buildCRD[extendedSpec]("Widget")
	for _, format := range []string{"yaml", "helm"} {
		stale := header + printCRDs(t, buildCRD[baseSpec]("Widget"), "-format", format)
		directory := writeFiles(t, map[string]string{"example.com_widgets.yaml": stale})
		runCommand(t, newSet(widget), exitSuccess, "-format", format, "-out", directory)
		assert.Equal(t, readFile(t, filepath.Join(directory, "example.com_widgets.yaml")), header+printCRDs(t, widget, "-format", format))
		runCommand(t, newSet(widget), exitSuccess, "-format", format, "-out", directory, "-check")
	}
}

func TestRun_WritesNothingIfOneFileIsReadOnly(t *testing.T) {
	directory := writeFiles(t, map[string]string{"example.com_widgets.yaml": "stale: true"})
	assert.NoError(t, os.Chmod(filepath.Join(directory, "example.com_widgets.yaml"), 0o400))
	_, stderr := runCommand(t, newSet(buildCRD[baseSpec]("Knob"), buildCRD[baseSpec]("Widget")), exitFailure, "-out", directory)
	assert.Contains(t, stderr, "example.com_widgets.yaml is out of date, but read-only")
	assert.Equal(t, listFiles(t, directory), []string{"example.com_widgets.yaml"})
}
