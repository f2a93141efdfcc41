package gosource

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestLoadPackage_ReadsOnlyFilesOfThisBuild(t *testing.T) {
	files := newPackageFiles(map[string]string{
		"a.go":                     "package api\ntype Included int",
		"gen.go":                   "//go:build ignore\n\npackage api\ntype MainFile int",
		"tagged.go":                "//go:build never\n\npackage api\ntype Tagged int",
		"a_plan9.go":               "package api\ntype OtherSystem int",
		"a_test.go":                "package api\ntype Test int",
		"main.go":                  "package main\ntype OtherPackage int",
		"nested/a.go":              "package api\ntype Nested int",
		"zz_generated.deepcopy.go": "not parsed",
		"README.md":                "not parsed",
	})
	files.mainFileName = "gen.go"
	pkg := assert.Must(files.loadPackage())(t)
	assert.Equal(t, slices.Sorted(maps.Keys(pkg.Types)), []string{"Included", "MainFile"})
}

func TestLoadPackage_ReportsInvalidFiles(t *testing.T) {
	for content, expected := range map[string]string{
		"package api\ntype {": "a.go:2:",
		"package other":       "found no Go file of package api",
	} {
		_, err := newPackageFiles(map[string]string{"a.go": content}).loadPackage()
		assert.ErrorContains(t, err, expected)
	}
}

func TestLoadPackage_RejectsOversizedFile(t *testing.T) {
	directory := t.TempDir()
	path := filepath.Join(directory, "a.go")
	assert.NoError(t, os.WriteFile(path, nil, 0o600))
	assert.NoError(t, os.Truncate(path, maxFileSize+1))
	_, err := packageFiles{fsys: os.DirFS(directory), directory: "."}.loadPackage()
	assert.ErrorContains(t, err, "a.go has 67108865 bytes, which exceeds the limit of 64 MiB")
}
