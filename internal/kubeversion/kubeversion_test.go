package kubeversion_test

import (
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParse_AcceptsVersionsAsClustersReportThem(t *testing.T) {
	linked := kubeversion.GetLinked()
	for text, expected := range map[string]kubeversion.Version{
		"1.31": 31, "v1.30.4": 30, "1.32+": 32, "v1.33.1-gke.100": 33, "": linked, "1.999": linked,
	} {
		assert.Equal(t, assert.Must(kubeversion.Parse("Version", text))(t), expected)
		assert.Equal(t, assert.Must(kubeversion.Parse("Version", text+"\r\n"))(t), expected)
	}
}

func TestParse_RejectsOtherText(t *testing.T) {
	for _, text := range []string{"31", "latest", "0.31.0", "2.0", "1.x", "1.99999999999999999999"} {
		_, err := kubeversion.Parse("Version", text)
		assert.ErrorContains(t, err, "Version must be a Kubernetes version", text)
	}
	_, err := kubeversion.Parse("Version", "1.29")
	assert.ErrorContains(t, err, `Version must be 1.30 or later, got "1.29"`)
}

func TestNewSchemaValidator_EnforcesFormatFromItsRelease(t *testing.T) {
	for _, c := range []struct {
		schema       apiextensions.JSONSchemaProps
		invalidValue any
		firstRelease kubeversion.Version
	}{
		{apiextensions.JSONSchemaProps{Type: "string", Format: "k8s-short-name"}, "A_", 35},
		{apiextensions.JSONSchemaProps{Type: "integer", Format: "int32"}, int64(1 << 40), 36},
		{apiextensions.JSONSchemaProps{Type: "number", Format: "float"}, 1e39, 36},
	} {
		for version := kubeversion.Oldest; version <= kubeversion.GetLinked(); version++ {
			validator := assert.Must(version.NewSchemaValidator(&c.schema))(t)
			assert.Equal(t, validator.Validate(c.invalidValue).IsValid(), version < c.firstRelease)
		}
	}
}
