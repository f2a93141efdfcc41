package derive

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestInferUnambiguousVersion_UsesThePackageName(t *testing.T) {
	for importPath, packageName := range map[string]string{"example.com/api/v1": "v1", "example.com/types": "v1alpha1", "api": "v2beta10"} {
		actual, err := inferUnambiguousVersion(importPath, packageName)
		assert.Equal(t, err, nil)
		assert.Equal(t, actual, packageName)
	}
}

func TestInferUnambiguousVersion_RejectsAmbiguousNames(t *testing.T) {
	for _, testCase := range []struct{ importPath, packageName, expected string }{
		{"example.com/api", "api", "is not an API version"},
		{"example.com/widgets/v2", "widgets", "is not an API version"},
		{"example.com/api/v1beta1", "v1", "may be v1 or v1beta1"},
	} {
		_, err := inferUnambiguousVersion(testCase.importPath, testCase.packageName)
		assert.ErrorContains(t, err, testCase.expected, "+versionName")
	}
}
