package parity

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/schema"
)

var goPackages = schema.GoPackages()

func runCommand(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), name, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", name, args, err, out, &stderr)
	}
	return out
}

// findControllerGen returns the path of the built tool.
func findControllerGen(t testing.TB) string {
	t.Helper()
	return strings.TrimSpace(string(runCommand(t, "go", "tool", "-n", "controller-gen")))
}

// runControllerGen returns controller-gen's CRDs by name.
func runControllerGen(t testing.TB, pkg, options string) map[string]*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	defs, err := crd.Read(
		bytes.NewReader(runCommand(t, findControllerGen(t), "crd:allowDangerousTypes=true"+options, "paths="+pkg, "output:stdout")),
	)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, def := range defs {
		byName[def.Name] = def
	}
	return byName
}

// readUpstreamCommentLines has every comment line of Kubernetes' own types.
var readUpstreamCommentLines = sync.OnceValues(func() (map[string]bool, error) {
	dirs, err := exec.Command(
		"go",
		"list",
		"-f",
		"{{.Dir}}",
		"k8s.io/api/...",
		"k8s.io/apimachinery/pkg/apis/meta/v1",
		"k8s.io/apimachinery/pkg/runtime",
	).Output()
	lines := map[string]bool{}
	for dir := range strings.Lines(string(dirs)) {
		files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(dir), "types.go"))
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			for line := range strings.Lines(string(text)) {
				if comment, found := strings.CutPrefix(strings.TrimSpace(line), "//"); found {
					lines[strings.TrimSpace(comment)] = true
				}
			}
		}
	}
	return lines, err
})
