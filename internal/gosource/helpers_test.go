package gosource

import (
	"testing"
	"testing/fstest"

	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newFileSystem(contentByName map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range contentByName {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func newPackageFiles(contentByName map[string]string) packageFiles {
	return packageFiles{fsys: newFileSystem(contentByName), directory: ".", importPath: "example.com/api", packageName: "api"}
}

// loadSource parses a.go, which has a package clause on line 1 and then source.
func loadSource(t *testing.T, source string) *Package {
	t.Helper()
	return assert.Must(newPackageFiles(map[string]string{"a.go": "package api\n" + source}).loadPackage())(t)
}

func formatMarkers(comments []marker.Comment) []string {
	var formatted []string
	for _, comment := range comments {
		formatted = append(formatted, comment.Position+" "+comment.Text)
	}
	return formatted
}
