package dump_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

type baseSpec struct {
	Size int `json:"size" jsonschema:"maximum=10"`
}

// extendedSpec is a Safe change from baseSpec.
type extendedSpec struct {
	Size int    `json:"size" jsonschema:"maximum=20"`
	Zone string `json:"zone,omitempty"`
}

func newGVK(kind string) crd.GVK {
	return crd.GVK{Group: "example.com", Version: "v1", Kind: kind}
}

func buildCRD[Spec any](kind string) *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.For[Spec, crd.None](newGVK(kind), crd.Options{}))
}

func newSet(defs ...*apiextensionsv1.CustomResourceDefinition) *dump.Set {
	var set dump.Set
	for _, def := range defs {
		set.Add(def, nil)
	}
	return &set
}

func runCommand(t *testing.T, set *dump.Set, expectedCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var stdoutBuffer, stderrBuffer strings.Builder
	if actualCode := set.Run(args, &stdoutBuffer, &stderrBuffer); actualCode != expectedCode {
		t.Fatalf("Run(%q) = %d, expected %d:\n%s", args, actualCode, expectedCode, &stderrBuffer)
	}
	return stdoutBuffer.String(), stderrBuffer.String()
}

// writeFiles creates the files, by slash-separated name, in a new directory and returns that.
func writeFiles(t *testing.T, contents map[string]string) string {
	t.Helper()
	directory := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(directory, name)
		assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		assert.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return directory
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	return string(assert.Must(os.ReadFile(path))(t))
}

// printCRDs returns the standard output of a successful run.
func printCRDs(t *testing.T, def *apiextensionsv1.CustomResourceDefinition, args ...string) string {
	t.Helper()
	stdout, _ := runCommand(t, newSet(def), exitSuccess, args...)
	return stdout
}

// listFiles returns the slash-separated paths of all files below directory.
func listFiles(t *testing.T, directory string) []string {
	t.Helper()
	var names []string
	assert.NoError(t, fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}
