package crd_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestOptionsDescription_IsNotTrimmed(t *testing.T) {
	const description = "A description that is longer than the limit."
	def := buildCRD[fooSpec](t, crd.Options{Description: description, Schema: schema.Options{MaxDescriptionLength: 10}})
	assert.Equal(t, crdtest.Node(t, def, "").Description, description)
}

func TestOptionsName_ConstrainsMetadataName(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{Name: crd.NameLimits{MinLength: 2, MaxLength: 5, Pattern: "^a"}})
	assert.MatchesYAML(t, crdtest.Node(t, def, "metadata"),
		`{type: object, properties: {name: {type: string, minLength: 2, maxLength: 5, pattern: ^a}}}`)
}

func TestOptionsName_RejectsInvalidLimits(t *testing.T) {
	for limits, expected := range map[crd.NameLimits]string{
		{MinLength: -1}:              "Options.Name.MinLength must not be negative, got -1",
		{MaxLength: -2}:              "Options.Name.MaxLength must not be negative, got -2",
		{MinLength: 9, MaxLength: 5}: "Options.Name.MinLength 9 exceeds MaxLength 5",
		{Pattern: "("}:               "(metadata.name): the API server rejects pattern",
	} {
		assert.ErrorContains(t, getBuildError[fooSpec](crd.Options{Name: limits}), expected)
	}
}
