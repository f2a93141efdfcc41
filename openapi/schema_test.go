package openapi_test

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/openapi"
)

func TestSchema_InlinesAllReferences(t *testing.T) {
	schema := assert.Must(openapi.Schema(buildTwoVersionCRD(), "v1beta1"))(t)
	assert.MatchesYAML(t, schema.Extensions["x-kubernetes-group-version-kind"], `[{group: example.com, version: v1beta1, kind: Gadget}]`)
	ownerReference := schema.Properties["metadata"].Properties["ownerReferences"].Items.Schema
	assert.Equal(t, ownerReference.Required, []string{"apiVersion", "kind", "name", "uid"})
	assert.Equal(t, strings.Count(marshalJSON(t, schema), "$ref"), 0)
}

func TestSchema_RejectsUnknownVersion(t *testing.T) {
	_, err := openapi.Schema(buildTwoVersionCRD(), "v9")
	assert.ErrorContains(t, err, `no version "v9"`, "v1, v1beta1")
}
