package crdtest_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNode_ReturnsCopyOfSchemaAtPath(t *testing.T) {
	def := newWidgetCRD()
	crdtest.Node(t, def, "spec.ports").Items.Schema.Properties["name"] = apiextensionsv1.JSONSchemaProps{}
	assert.MatchesYAML(t, crdtest.Node(t, def, "spec.ports[*].name"), `{type: string}`)
	assert.MatchesYAML(t, crdtest.Node(t, def, ".spec.ports[*].name"), `{type: string}`)
}

func TestNode_SuggestsSimilarPaths(t *testing.T) {
	failures := assert.CaptureFailures(t, func(t testing.TB) { crdtest.Node(t, newWidgetCRD(), "spec.ports.name") })
	assert.Contains(t, failures, "has no node spec.ports.name; the most similar paths are:\n\tspec.ports[*].name")
}

func TestAtVersion_SelectsVersionInCopy(t *testing.T) {
	def := newTwoVersionCRD()
	assert.Equal(t, crdtest.Node(t, crdtest.AtVersion(t, def, "v1alpha1"), "spec").Required, []string{"name"})
	assert.Equal(t, crdtest.Node(t, def, "spec").Required, []string{"image"})
	assert.Contains(t, assert.CaptureFailures(t, func(t testing.TB) { crdtest.AtVersion(t, def, "v9") }), "v9")
}
