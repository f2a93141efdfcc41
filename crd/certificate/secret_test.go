package certificate

import (
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newRotatingSimulation returns a simulation whose Secret has every key.
func newRotatingSimulation(t *testing.T) *simulation {
	t.Helper()
	sim := newSimulation(100 * time.Hour)
	sim.syncReplica(t)
	sim.now = sim.now.Add(70 * time.Hour)
	sim.syncReplica(t)
	sim.syncReplica(t)
	return sim
}

func TestEncodeSecret_WritesFormat1(t *testing.T) {
	secret := newRotatingSimulation(t).secret
	assert.Equal(t, secret.Annotations, map[string]string{"crdreflect.io/certificate-format": "1"})
	assert.Equal(t, slices.Sorted(maps.Keys(secret.Data)), []string{
		"ca.crt", "next-signer.crt", "next-signer.key", "overlap-start", "signer.crt", "signer.key", "tls.crt", "tls.key",
	})
	assert.Equal(t, string(secret.Data["overlap-start"]), "2030-01-03T22:00:00Z")
}

func TestDecodeSecret_RecoversFromDamageToAnyKey(t *testing.T) {
	for key := range newRotatingSimulation(t).secret.Data {
		t.Run(key, func(t *testing.T) {
			sim := newRotatingSimulation(t)
			sim.secret.Data[key] = sim.secret.Data[key][:10]
			step, certificate := sim.syncReplica(t)
			if step == stepNone {
				t.Error("expected a step that repairs the Secret")
			}
			assert.NoError(t, verifyCertificate(certificate, sim.webhook.caBundle, testHost, sim.now))
		})
	}
}

func TestDecodeSecret_RejectsOtherToolsAndFormats(t *testing.T) {
	_, err := decodeSecret(&corev1.Secret{Data: map[string][]byte{"tls.key": []byte("key")}})
	assert.ErrorContains(t, err, "another tool", "Options.Secret")
	_, err = decodeSecret(&corev1.Secret{Annotations: map[string]string{formatAnnotation: "2"}})
	assert.ErrorContains(t, err, formatAnnotation, `"2"`)
	assert.Must(decodeSecret(&corev1.Secret{Data: map[string][]byte{"tls.key": {}, "tls.crt": {}}}))(t)
}
