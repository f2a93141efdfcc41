package schema_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const (
	modulePath = "github.com/crdreflect/crdreflect"

	apiSource = `package api

import "embed"

//go:embed api.go
var Source embed.FS

type BadTag struct {
	Size int ` + "`json:\"size\" jsonschema:\"minimun=1\"`" + `
}

type BadMarker struct {
	// +kubebuilder:validation:Minimun=1
	Size int
}
`

	// The program prints the severity of each problem. Clearing runtime.modinfo yields
	// what a build without the go command has.
	programSource = `package main

import (
	"fmt"
	"os"
	_ "unsafe"

	thirdparty "github.com/invopop/jsonschema/examples"

	"database/api"
	separate "example.com/separate"
	"github.com/crdreflect/crdreflect/schema"
)

//go:linkname modinfo runtime.modinfo
var modinfo string

func printSeverity[T any](name string, sources ...schema.Source) {
	severity := "none"
	if _, err := schema.For[T](schema.Options{Sources: sources, Warn: func(error) { severity = "warning" }}); err != nil {
		severity = "error"
	}
	fmt.Printf("%s=%s\n", name, severity)
}

func main() {
	if os.Getenv("CLEAR_BUILD_INFO") != "" {
		modinfo = ""
	}
	printSeverity[api.BadTag]("mainTag")
	printSeverity[api.BadMarker]("mainMarker", schema.Embedded[api.BadMarker](api.Source))
	printSeverity[separate.BadTag]("separateTag")
	printSeverity[separate.BadMarker]("separateMarker", schema.GoPackages())
	printSeverity[thirdparty.User]("thirdPartyTag")
}
`
)

// writeProject writes the module "database", and a second module in its directory "separate".
// It returns the directory. goModSuffix is appended to the requirements of crdreflect.
func writeProject(t *testing.T, goModSuffix string) string {
	t.Helper()
	root := assert.Must(filepath.Abs(".."))(t)
	goMod := string(assert.Must(os.ReadFile("../go.mod"))(t))
	goMod = strings.Replace(goMod, "module "+modulePath, "module database", 1)
	goMod += "require " + modulePath + " v0.0.0\nreplace " + modulePath + " => " + root + "\n" + goModSuffix

	directory := t.TempDir()
	for path, content := range map[string]string{
		"go.mod":          goMod,
		"go.sum":          string(assert.Must(os.ReadFile("../go.sum"))(t)),
		"main.go":         programSource,
		"main_test.go":    "package main\n\nimport \"testing\"\n\nfunc TestMain(*testing.M) { main() }\n",
		"api/api.go":      apiSource,
		"separate/go.mod": "module example.com/separate\n\ngo 1.27.0\n",
		"separate/api.go": apiSource,
	} {
		path = filepath.Join(directory, path)
		assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		assert.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return directory
}

func runInDirectory(t *testing.T, directory, name string, args ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir = directory
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	return strings.Fields(string(output))
}

func TestFor_ReportsErrorsOnlyInFirstPartyModules(t *testing.T) {
	const (
		linkerFlags = "-ldflags=-s -w -checklinkname=0"
		replacement = "require example.com/separate v0.0.0\nreplace example.com/separate => ./separate\n"
	)
	expected := []string{"mainTag=error", "mainMarker=error", "separateTag=error", "separateMarker=error", "thirdPartyTag=warning"}
	t.Setenv("GOWORK", "")

	replacing := writeProject(t, replacement)
	runInDirectory(t, replacing, "go", "build", linkerFlags, "-o", "program")
	t.Run("replaced by a directory", func(t *testing.T) {
		assert.Equal(t, runInDirectory(t, replacing, "./program"), expected)
	})
	t.Run("no build information", func(t *testing.T) {
		t.Setenv("CLEAR_BUILD_INFO", "1")
		assert.Equal(t, runInDirectory(t, replacing, "./program"),
			[]string{"mainTag=error", "mainMarker=error", "separateTag=error", "separateMarker=warning", "thirdPartyTag=error"})
	})
	t.Run("test binary", func(t *testing.T) {
		runInDirectory(t, replacing, "go", "test", "-c", "-vet=off", linkerFlags, "-o", "program.test")
		assert.Equal(t, runInDirectory(t, replacing, "./program.test"), expected)
	})
	t.Run("workspace and go run with a file name", func(t *testing.T) {
		workspace := writeProject(t, "")
		runInDirectory(t, workspace, "go", "work", "init", ".", "separate")
		assert.Equal(t, runInDirectory(t, workspace, "go", "run", linkerFlags, "main.go"), expected)
	})
}
