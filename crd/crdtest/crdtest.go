// Package crdtest has assertions on CRDs for unit tests. It works on any CRD, and
// needs no server and no binaries.
//
// Every function uses the storage version, unless [AtVersion] selects another.
package crdtest

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// AtVersion returns a copy of def in which the named version is the storage version,
// and so the one that this package uses.
func AtVersion(t testing.TB, def *apiextensionsv1.CustomResourceDefinition, version string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	selected := mustFindVersion(t, def, version)
	def = def.DeepCopy()
	for i := range def.Spec.Versions {
		def.Spec.Versions[i].Storage = def.Spec.Versions[i].Name == selected.Name
	}
	return def
}

// Node returns a copy of the schema at a path such as spec.ports[*].name, where
// [*] is the items of a list or the values of a map. The empty path is the root.
// If there is no such node, it ends the test and lists the most similar paths.
func Node(t testing.TB, def *apiextensionsv1.CustomResourceDefinition, path string) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	version := mustFindVersion(t, def, "")
	root := manifest.GetSchema(version)
	path = strings.TrimPrefix(path, ".")
	found := schemapath.Find(root, path)
	if found == nil {
		const maxSuggestions = 5
		suggestions := diagnostic.RankByDistance(path, listDescendantPaths(root), maxSuggestions)
		t.Fatalf("%s %s has no node %s; the most similar paths are:\n\t%s", def.Name, version.Name, path, strings.Join(suggestions, "\n\t"))
	}
	return found.DeepCopy()
}

func listDescendantPaths(root *apiextensionsv1.JSONSchemaProps) []string {
	var paths []string
	schemapath.Walk(root, "", func(path string, _ *apiextensionsv1.JSONSchemaProps) bool {
		paths = append(paths, path)
		return true
	})
	return paths[1:]
}

// mustFindVersion returns the named version of def, or its storage version if name is empty.
func mustFindVersion(
	t testing.TB, def *apiextensionsv1.CustomResourceDefinition, name string,
) *apiextensionsv1.CustomResourceDefinitionVersion {
	t.Helper()
	version, err := manifest.FindVersion(def, name)
	if err != nil {
		t.Fatal(err)
	}
	if err := manifest.CheckNesting(def); err != nil {
		t.Fatal(err)
	}
	return version
}
