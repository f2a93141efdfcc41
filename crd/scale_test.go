package crd_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestScale_MakesOnlyItsOwnPathsNonNullable(t *testing.T) {
	type pool struct {
		Replicas *int32 `json:"replicas"`
	}
	type spec struct {
		Primary   pool `json:"primary"`
		Secondary pool `json:"secondary"`
	}
	scale := &apiextensionsv1.CustomResourceSubresourceScale{
		SpecReplicasPath: ".spec.primary.replicas", StatusReplicasPath: ".status.replicas",
	}
	def := assert.Must(crd.For[spec, fooStatus](newGVK("Widget"), crd.Options{Scale: scale}))(t)
	assert.Equal(t, crdtest.Node(t, def, "spec.primary.replicas").Nullable, false)
	assert.Equal(t, crdtest.Node(t, def, "spec.secondary.replicas").Nullable, true)
}

func TestScale_ReadsPathsFromTags(t *testing.T) {
	type spec struct {
		Desired int32 `json:"desired" jsonschema:"scale=spec"`
	}
	type status struct {
		Current  int32  `json:"current" jsonschema:"scale=status"`
		Selector string `json:"selector" jsonschema:"scale=selector"`
	}
	def := assert.Must(crd.For[spec, status](newGVK("Widget"), crd.Options{}))(t)
	assert.MatchesYAML(t, def.Spec.Versions[0].Subresources.Scale,
		`{specReplicasPath: .spec.desired, statusReplicasPath: .status.current, labelSelectorPath: .status.selector}`)
}

func TestScale_RejectsInvalidPaths(t *testing.T) {
	scale := &apiextensionsv1.CustomResourceSubresourceScale{
		SpecReplicasPath: ".spec.name", StatusReplicasPath: ".status.count", LabelSelectorPath: new(".status.replicas"),
	}
	assert.ErrorContains(t, getBuildError[fooSpec](crd.Options{Scale: scale}),
		"scale specReplicasPath requires type integer, but .spec.name has type string",
		`scale statusReplicasPath: path .status.count selects the unknown field "count"`,
		"scale labelSelectorPath requires type string")
}
