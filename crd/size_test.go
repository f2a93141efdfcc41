package crd_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestFor_RejectsCRDTooLargeForEtcd(t *testing.T) {
	type spec struct {
		Name                               string
		A, B, C, D, E, F, G, H, I, J, K, L corev1.PodTemplateSpec
	}
	assert.ErrorContains(t, getBuildError[spec](crd.Options{}),
		"exceeds the 1520 KiB that etcd can store; its largest subtrees are spec.A.spec (about", "MaxImportedDescriptionLength")
	assert.NoError(t, getBuildError[spec](crd.Options{Schema: schema.Options{MaxImportedDescriptionLength: schema.NoDescriptions}}))
}

func TestValidate_CountsSharedSchemaOnce(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{Description: strings.Repeat("x", 1<<20)})
	v2 := def.Spec.Versions[0].DeepCopy()
	v2.Name = "v2"
	v2.Storage = false
	def.Spec.Versions = append(def.Spec.Versions, *v2)
	assert.NoError(t, crd.Validate(def))

	v2.Schema.OpenAPIV3Schema.Title = "different"
	assert.ErrorContains(t, crd.Validate(def), "that etcd can store")
}

func TestFor_CountsEscapedCharactersInSize(t *testing.T) {
	const escapedSize = len(`\u003c`)
	description := strings.Repeat("<", 1520<<10/escapedSize)
	assert.ErrorContains(t, getBuildError[fooSpec](crd.Options{Description: description}), "that etcd can store")
}
