package dump_test

import (
	"encoding/base32"
	"math/rand/v2"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// A description of this many random bytes makes a Helm release a little smaller, or larger, than a Secret.
const (
	fittingByteCount   = 330_000
	oversizedByteCount = 370_000
)

func buildIncompressibleCRD(kind string, randomByteCount int) *apiextensionsv1.CustomResourceDefinition {
	randomBytes := make([]byte, randomByteCount)
	_, _ = rand.NewChaCha8([32]byte{}).Read(randomBytes) // It never fails.
	def := buildCRD[baseSpec](kind)
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = base32.StdEncoding.EncodeToString(randomBytes)
	return def
}

func TestRun_HelmWarnsAboutReleaseSize(t *testing.T) {
	const expected = "exceeds the 1048576-byte limit of its Secret"
	fitting := buildIncompressibleCRD("Widget", fittingByteCount)
	_, stderr := runCommand(t, newSet(fitting), exitSuccess, "-format", "helm")
	assert.Equal(t, stderr, "")

	_, stderr = runCommand(t, newSet(buildIncompressibleCRD("Widget", oversizedByteCount)), exitSuccess, "-format", "helm")
	assert.Contains(t, stderr, expected)

	second := buildIncompressibleCRD("Knob", oversizedByteCount-fittingByteCount)
	_, stderr = runCommand(t, newSet(fitting, second), exitSuccess, "-format", "helm")
	assert.Contains(t, stderr, expected)
}
