package crdtest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestGolden_WritesAndComparesFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", "widget.yaml")
	def := newWidgetCRD()
	checkGolden := func(t testing.TB) { crdtest.Golden(t, file, def) }

	t.Setenv("CRDTEST_UPDATE", "")
	assert.Contains(t, assert.CaptureFailures(t, checkGolden), "CRDTEST_UPDATE=1")

	t.Setenv("CRDTEST_UPDATE", "1")
	checkGolden(t)

	t.Setenv("CRDTEST_UPDATE", "")
	for _, saved := range assert.ListSavedForms("# Generated.\n" + string(assert.Must(os.ReadFile(file))(t))) {
		assert.NoError(t, os.WriteFile(file, []byte(saved), 0o600))
		checkGolden(t)
	}
	def.Spec.Scope = "Cluster"
	assert.Contains(t, assert.CaptureFailures(t, checkGolden), "is stale", "\n-  scope: Namespaced\n+  scope: Cluster\n")
}

func TestGolden_UpdateKeepsHeaderAndRespectsReadOnly(t *testing.T) {
	t.Setenv("CRDTEST_UPDATE", "1")
	file := filepath.Join(t.TempDir(), "widget.yaml")
	checkGolden := func(t testing.TB) { crdtest.Golden(t, file, newWidgetCRD()) }
	assert.NoError(t, os.WriteFile(file, []byte("# License.\nstale: true\n"), 0o400))
	assert.Contains(t, assert.CaptureFailures(t, checkGolden), "read-only")

	assert.NoError(t, os.Chmod(file, 0o600))
	checkGolden(t)
	assert.Contains(t, string(assert.Must(os.ReadFile(file))(t)), "# License.\n---\napiVersion: ")
}
