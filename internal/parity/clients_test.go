//go:build clients

// These tests need Java, Debian's libgoogle-gson-java, and npm ci in the directory clients.

package parity

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testkind"
	"github.com/crdreflect/crdreflect/openapi"
)

const (
	modules   = "clients/node_modules/"
	generator = modules + "@openapitools/openapi-generator-cli/bin/openapi-generator.jar"
)

func writeDocument[Document any](t *testing.T, dir string, document Document) string {
	t.Helper()
	file := filepath.Join(dir, "openapi.json")
	assert.NoError(t, os.WriteFile(file, assert.Must(json.Marshal(document))(t), 0o600))
	return file
}

func TestV2_JavaModelRoundTrips(t *testing.T) {
	dir := t.TempDir()
	document := writeDocument(t, dir, assert.Must(openapi.V2(openapi.Options{}, testkind.NewGadgetCRD("v1")))(t))
	runCommand(
		t,
		"java",
		"--add-opens=java.base/java.util=ALL-UNNAMED",
		"-Dmodels",
		"-DmodelTests=false",
		"-DmodelDocs=false",
		"-jar",
		generator,
		"generate",
		"-g",
		"java",
		"-i",
		document,
		"-o",
		dir,
		"-p",
		"dateLibrary=java8,hideGenerationTimestamp=true",
	)
	sources := assert.Must(filepath.Glob(dir + "/src/main/java/org/openapitools/client/model/*.java"))(t)
	classPath := strings.Join([]string{dir, "/usr/share/java/gson.jar", generator}, string(os.PathListSeparator))
	runCommand(
		t,
		"javac",
		append([]string{"-proc:none", "-encoding", "UTF-8", "-cp", classPath, "-d", dir, "clients/RoundTrip.java"}, sources...)...)

	const gadget = `{"apiVersion": "example.com/v1", "kind": "Gadget", "metadata": {"name": "a"},
		"spec": {"image": "a", "mode": "Merge", "limit": {"max": 1, "surge": "25%"}, "ports": [80, "http", "80"], "extra": {"a": [1]}}}`
	java := exec.CommandContext(t.Context(), "java", "--add-opens=java.base/java.time=ALL-UNNAMED", "-cp", classPath, "RoundTrip")
	java.Stdin, java.Stderr = strings.NewReader(gadget), t.Output()
	written := assert.Must(java.Output())(t)
	assert.MatchesYAML(t, json.RawMessage(written), strings.Replace(gadget, `"max": 1`, `"max": 2`, 1))
	assert.Contains(t, string(written), `[80,"http","80"]`)
}

func TestV3_TypeScriptTypesCompile(t *testing.T) {
	dir := t.TempDir()
	document := writeDocument(t, dir, assert.Must(openapi.V3(openapi.Options{}, testkind.NewGadgetCRD("v1")))(t))
	runCommand(t, "node", modules+"openapi-typescript/bin/cli.js", document, "-o", filepath.Join(dir, "gadget.ts"))
	use := filepath.Join(dir, "use.ts")
	assert.NoError(t, os.WriteFile(use, assert.Must(os.ReadFile("clients/use.ts"))(t), 0o600))
	runCommand(t, "node", modules+"typescript-latest/bin/tsc", "--noEmit", "--strict", use)
}
