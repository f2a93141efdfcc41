package parity

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	v1 "github.com/crdreflect/crdreflect/internal/parity/kubebuilder/api/v1"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// The test runs the first stage of docs/migrating.md.
func TestLikeControllerGen_MigratesMultiVersionProject(t *testing.T) {
	basesDirectory := t.TempDir()
	runCommand(t, findControllerGen(t), "crd", "paths=./kubebuilder/api/...", "output:crd:dir="+basesDirectory)
	expected := readOnlyCRD(t, basesDirectory)

	script := filepath.Join(t.TempDir(), "crds")
	runCommand(t, "go", "build", "-ldflags=-s -w", "-o", script, "./kubebuilder/hack/crds")
	runCommand(t, script, "-compat", basesDirectory)
	runCommand(t, script, "-out", basesDirectory)
	actual := readOnlyCRD(t, basesDirectory)

	assert.Equal(t, actual.Annotations, nil)
	assert.Equal(t, len(actual.Spec.Versions), 2)
	for i := range actual.Spec.Versions {
		expectedVersion, actualVersion := &expected.Spec.Versions[i], &actual.Spec.Versions[i]
		compareNodes(t, actualVersion.Name+" ", expectedVersion.Schema.OpenAPIV3Schema, actualVersion.Schema.OpenAPIV3Schema)
		expectedVersion.Schema, actualVersion.Schema = nil, nil
	}
	assert.Equal(t, actual.Name, expected.Name)
	assert.Equal(t, actual.Spec, expected.Spec)
}

func readOnlyCRD(t *testing.T, directory string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	entries := assert.Must(os.ReadDir(directory))(t)
	if len(entries) != 1 {
		t.Fatalf("expected one file in %s, got %v", directory, entries)
	}
	content := assert.Must(os.ReadFile(filepath.Join(directory, entries[0].Name())))(t)
	return assert.Must(crd.Read(bytes.NewReader(content)))(t)[0]
}

func TestMigratedDeepCopy_CopiesTheWholeList(t *testing.T) {
	original := &v1.CronJobList{Items: []v1.CronJob{{Spec: v1.CronJobSpec{Arguments: []string{"a"}}}}}
	copiedList := original.DeepCopyObject().(*v1.CronJobList)
	copiedItem := original.Items[0].DeepCopy()
	original.Items[0].Spec.Arguments[0] = "b"
	assert.Equal(t, copiedList.Items[0].Spec.Arguments, []string{"a"})
	assert.Equal(t, copiedItem.Spec.Arguments, []string{"a"})
}
