package layout

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// unchangedStatePattern matches the output of the probe if no import has a side effect.
var unchangedStatePattern = regexp.MustCompile(`^I\d{4} [^\n]* main\.go:\d+\] klog has its defaults\n$`)

// runProbe returns the output of testdata/probe, built with blank imports of importPaths.
func runProbe(t *testing.T, importPaths ...string) string {
	t.Helper()
	source := "package main\n"
	for _, path := range importPaths {
		source += fmt.Sprintf("import _ %q\n", path)
	}
	sourcePath := filepath.Join(t.TempDir(), "imports.go")
	assert.NoError(t, os.WriteFile(sourcePath, []byte(source), 0o600))
	overlay := map[string]map[string]string{"Replace": {"testdata/probe/imports.go": sourcePath}}
	overlayPath := filepath.Join(t.TempDir(), "overlay.json")
	assert.NoError(t, os.WriteFile(overlayPath, assert.Must(json.Marshal(overlay))(t), 0o600))

	output, err := exec.CommandContext(t.Context(), "go", "run", "-overlay", overlayPath, "./testdata/probe").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func TestPublicPackages_LeaveProcessStateUnchanged(t *testing.T) {
	config := &packages.Config{Mode: packages.NeedName}
	var importPaths []string
	for _, pkg := range assert.Must(packages.Load(config, module+"schema/...", module+"crd/...", module+"openapi/..."))(t) {
		// testserver links the whole API server, and is meant for test binaries.
		if !strings.Contains(pkg.PkgPath, "/internal/") && pkg.PkgPath != module+"crd/testserver" {
			importPaths = append(importPaths, pkg.PkgPath)
		}
	}
	assert.Contains(t, strings.Join(importPaths, " "), module+"crd/dump", module+"openapi")
	if output := runProbe(t, importPaths...); !unchangedStatePattern.MatchString(output) {
		t.Errorf("importing %v changes the process:\n%s", importPaths, output)
	}
}

func TestProbe_DetectsSideEffects(t *testing.T) {
	output := runProbe(t, "k8s.io/component-base/metrics/prometheus/workqueue", "k8s.io/component-base/version/verflag")
	assert.Contains(t, output, "workqueue.SetProvider has been called", "pflag is registered: version")
}
