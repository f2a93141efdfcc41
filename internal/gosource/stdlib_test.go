package gosource

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestIsStandardLibrary_AcceptsEveryPackageOfTheToolchain(t *testing.T) {
	output := assert.Must(exec.CommandContext(t.Context(), "go", "list", "std").Output())(t)
	assert.Contains(t, string(output), "net/netip")
	for importPath := range strings.FieldsSeq(string(output)) {
		isImportable := !strings.Contains(importPath, "internal") && !strings.HasPrefix(importPath, "vendor/")
		if isImportable && !IsStandardLibrary(importPath) {
			t.Errorf("standardPackages lacks %s", importPath)
		}
	}
}

func TestIsStandardLibrary_RejectsModulesWithoutDot(t *testing.T) {
	for _, importPath := range []string{"myapp/api", "database", "database/api/v1", "log/api", "example.com/time", ""} {
		if IsStandardLibrary(importPath) {
			t.Errorf("%q counts as the standard library", importPath)
		}
	}
}
