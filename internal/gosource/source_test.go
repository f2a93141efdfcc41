package gosource

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var (
	localType       = reflect.TypeFor[Package]()
	localImportPath = localType.PkgPath()
)

func TestFindPackage_QueriesGoCommandLast(t *testing.T) {
	pkg := assert.Must(FindPackage([]Source{GoPackages(), TagsOnly(localType)}, localImportPath, ""))(t)
	assert.Equal(t, pkg.HasComments(), false)
}

func TestFindPackage_ReturnsNilForUncoveredPackage(t *testing.T) {
	if pkg := assert.Must(FindPackage([]Source{TagsOnly(localType)}, "example.com/other", ""))(t); pkg != nil {
		t.Errorf("expected no package, got %s", pkg.Path)
	}
}

func TestFindPackage_RejectsInvalidSources(t *testing.T) {
	for expected, sources := range map[string][]Source{
		"schema.Options.Sources[1] is nil":               {GoPackages(), nil},
		"schema.Embedded[gosource.Package]: fsys is nil": {Embedded(localType, nil)},
		"is int, which no package declares":              {TagsOnly(reflect.TypeFor[int]())},
	} {
		_, err := FindPackage(sources, localImportPath, "")
		assert.ErrorContains(t, err, expected)
	}
}

func TestEmbedded_PrefersLongestImportPathSuffix(t *testing.T) {
	contentByName := map[string]string{}
	for _, name := range []string{"a.go", "gosource/a.go", "internal/gosource/a.go"} {
		contentByName[name] = "package gosource\n// " + name + "\ntype T int"
		pkg := assert.Must(Embedded(localType, newFileSystem(contentByName)).findPackage(localImportPath, ""))(t)
		assert.Equal(t, pkg.Types["T"][0].Doc, name)
	}
}

func TestGoPackages_LoadsEachPackageOnce(t *testing.T) {
	source := GoPackages()
	first := assert.Must(source.findPackage(localImportPath, ""))(t)
	assert.Contains(t, first.Types["Field"][0].Doc, "Field is a struct field.")
	if second := assert.Must(source.findPackage(localImportPath, ""))(t); second != first {
		t.Error("the second call parsed the package again")
	}

	dependency := assert.Must(source.findPackage("k8s.io/apimachinery/pkg/types", ""))(t)
	assert.Contains(t, dependency.Version, "v0.")
}

func TestGoPackages_ReportsMissingPackage(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	_, err := GoPackages().findPackage(localImportPath+"/missing", "")
	assert.ErrorContains(t, err, "the go command cannot find the package", "/missing")
}
