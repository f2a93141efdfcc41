package gosource

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const (
	replacedImportPath = "example.com/replaced"
	replacedSource     = `// +groupName=example.com
package replaced

// +enum
type Mode string

const (
	Fast  Mode = "Fast"
	Slow  Mode = "Slow"
	Limit      = 5
)

type Short = string

// Spec is documented.
type Spec struct {
	// +kubebuilder:validation:MaxLength=5
	Name  Short
	Inner []struct {
		// Deep is nested.
		Deep int
	}
}
`
)

func writeFiles(t *testing.T, directory string, contentByPath map[string]string) {
	t.Helper()
	for path, content := range contentByPath {
		path = filepath.Join(directory, path)
		assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		assert.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

// enterReplacingModule changes to a module that replaces replacedImportPath by a directory, and
// returns a snapshot of that package.
func enterReplacingModule(t *testing.T) []byte {
	t.Helper()
	useFakeBuildInfo(t)
	t.Setenv("GOWORK", "off")
	t.Chdir(t.TempDir())
	writeFiles(t, ".", map[string]string{
		"go.mod":          "module example.com/app\nrequire example.com/replaced v1.2.0\nreplace example.com/replaced => ./replaced\n",
		"replaced/go.mod": "module example.com/replaced\n",
		"replaced/a.go":   replacedSource,
	})
	return []byte(encodeSnapshot(t, assert.Must(GoPackages().findPackage(replacedImportPath, ""))(t)))
}

func TestSnapshot_DetectsEditsInReplacedModule(t *testing.T) {
	snapshot := enterReplacingModule(t)
	for _, edit := range []struct{ old, new, expected string }{
		{"MaxLength=5", "MaxLength=6", "type Spec"},
		{"is documented", "is described", "type Spec"},
		{"is nested", "is deep", "type Spec"},
		{"Name  Short", "Name string", "type Spec"},
		{"type Short", "// +kubebuilder:validation:MaxLength=3\ntype Short", "type Short"},
		{"groupName=example", "groupName=other", "the markers of the package"},
		{"\tLimit", "\tIdle Mode = \"Idle\"\n\tLimit", "the constants of type Mode"},
		{"\tSlow", "\t// +k8s:enumExclude\n\tSlow", "the constants of type Mode"},
		{"= 5\n", "= 6\n", "constant Limit"},
	} {
		writeFiles(t, "replaced", map[string]string{"a.go": strings.Replace(replacedSource, edit.old, edit.new, 1)})
		_, err := Snapshot(snapshot).findPackage(replacedImportPath, "")
		assert.ErrorContains(t, err, "the snapshot is stale", edit.expected, snapshotFix)
	}
}

func TestSnapshot_AcceptsEditsThatChangeNoSchema(t *testing.T) {
	snapshot := enterReplacingModule(t)
	edited := "// Copyright.\n\n" + replacedSource + "\nconst other = 1\n\nfunc f() {}\n"
	for _, source := range assert.ListSavedForms(edited) {
		writeFiles(t, "replaced", map[string]string{"a.go": source})
		assert.Equal(t, assert.Must(Snapshot(snapshot).findPackage(replacedImportPath, ""))(t).Path, replacedImportPath)
	}
}

func TestSnapshot_NeedsNeitherSourceNorGoCommand(t *testing.T) {
	snapshot := enterReplacingModule(t)
	t.Chdir(t.TempDir())
	assert.Equal(t, assert.Must(Snapshot(snapshot).findPackage(replacedImportPath, ""))(t).Path, replacedImportPath)
	t.Setenv("PATH", "")
	assert.Equal(t, assert.Must(Snapshot(snapshot).findPackage(replacedImportPath, ""))(t).Path, replacedImportPath)
}

func TestSnapshot_RunsNoPackagesDriver(t *testing.T) {
	snapshot := enterReplacingModule(t)
	writeFiles(t, "replaced", map[string]string{"a.go": strings.Replace(replacedSource, "MaxLength=5", "MaxLength=6", 1)})
	t.Setenv("GOPACKAGESDRIVER", filepath.Join(t.TempDir(), "missing-driver"))
	_, err := Snapshot(snapshot).findPackage(replacedImportPath, "")
	assert.ErrorContains(t, err, "the snapshot is stale")
}
