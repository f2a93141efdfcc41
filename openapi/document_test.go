package openapi_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/openapi"
)

func TestDocuments_AreCompleteAndDeterministic(t *testing.T) {
	for name, opts := range map[string]openapi.Options{"default": {}, "AsServed": {AsServed: true}} {
		t.Run(name, func(t *testing.T) {
			gadget, knob := buildTwoVersionCRD(), buildClusterScopedCRD[sizeSpec]("Knob")
			v2, v3 := buildDocuments(t, opts, gadget, knob)
			assert.Equal(t, gadget, buildTwoVersionCRD())

			reorderedV2, reorderedV3 := buildDocuments(t, opts, knob, gadget)
			if v2.text != reorderedV2.text || v3.text != reorderedV3.text {
				t.Error("the document depends on the order of defs")
			}
			for _, document := range []parsedDocument{v2, v3} {
				checkPaths(t, document)
				checkKindModels(t, document)
				checkReferences(t, document)
			}
		})
	}
}

func checkPaths(t *testing.T, document parsedDocument) {
	t.Helper()
	for _, path := range []string{
		"/apis/example.com/v1/knobs/{name}",
		"/apis/example.com/v1beta1/gadgets",
		"/apis/example.com/v1/namespaces/{namespace}/gadgets/{name}/status",
		"/apis/example.com/v1/namespaces/{namespace}/gadgets/{name}/scale",
	} {
		if document.paths[path] == nil {
			t.Errorf("path %s is missing", path)
		}
	}
}

func checkKindModels(t *testing.T, document parsedDocument) {
	t.Helper()
	for _, kind := range []string{"Gadget", "GadgetList"} {
		actual := document.models["com.example.v1."+kind].Extensions["x-kubernetes-group-version-kind"]
		assert.MatchesYAML(t, actual, `[{group: example.com, version: v1, kind: `+kind+`}]`)
	}
	properties := document.models[gadgetModel].Properties
	assert.Equal(t, slices.Sorted(maps.Keys(properties)), []string{"apiVersion", "kind", "metadata", "spec", "status"})
	assert.Contains(t, marshalJSON(t, properties["metadata"]), "/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")
}

var referencePattern = regexp.MustCompile(`"\$ref":"#/[a-z/]+/([^"]+)"`)

func checkReferences(t *testing.T, document parsedDocument) {
	t.Helper()
	matches := referencePattern.FindAllStringSubmatch(document.text, -1)
	assert.Equal(t, len(matches), strings.Count(document.text, `"$ref"`))
	for _, match := range matches {
		target := match[1]
		if _, isModel := document.models[target]; !isModel && document.parameters[target] == nil {
			t.Errorf("the target of %s is not defined", match[0])
		}
	}
}

func TestDocuments_SetInfo(t *testing.T) {
	for opts, expected := range map[openapi.Options]string{
		{}:                               `"info":{"title":"Kubernetes custom resources","version":"unversioned"}`,
		{Title: "Knobs", Version: "1.2"}: `"info":{"title":"Knobs","version":"1.2"}`,
	} {
		v2, v3 := buildDocuments(t, opts, buildClusterScopedCRD[sizeSpec]("Knob"))
		assert.Contains(t, v2.text, expected)
		assert.Contains(t, v3.text, expected)
	}
}
