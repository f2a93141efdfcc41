package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const testHost = "webhook.system.svc"

var testStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// simulation is a Secret and one CRD under a simulated clock.
type simulation struct {
	config  *config
	secret  corev1.Secret
	webhook webhook
	now     time.Time
}

func newSimulation(validity time.Duration) *simulation {
	return &simulation{config: &config{hosts: []string{testHost}, schedule: newSchedule(validity)}, now: testStart}
}

// syncSecret applies the step that is due, and returns it and the stored state.
func (s *simulation) syncSecret(t *testing.T) (step, state) {
	t.Helper()
	stored := assert.Must(decodeSecret(&s.secret))(t)
	webhooks := []webhook{s.webhook}
	step := s.config.planStep(stored, webhooks, s.now)
	next := assert.Must(s.config.applyStep(step, stored, webhooks, s.now))(t)
	assert.NoError(t, encodeSecret(next, &s.secret))
	return step, next
}

// syncReplica also writes the caBundle, and returns the certificate to serve.
func (s *simulation) syncReplica(t *testing.T) (step, *tls.Certificate) {
	t.Helper()
	step, current := s.syncSecret(t)
	s.webhook.caBundle = current.encodeCABundle()
	return step, current.serving
}

func verifyCertificate(certificate *tls.Certificate, caBundle []byte, host string, now time.Time) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(caBundle)
	_, err := certificate.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: now})
	return err
}

func TestRotation_StaysTrustedByLaggingServersAndReplicas(t *testing.T) {
	const validity = 100 * time.Minute
	sim := newSimulation(validity)
	random := rand.New(rand.NewPCG(1, 2))
	_, certificate := sim.syncReplica(t)
	served := [3]*tls.Certificate{certificate, certificate, certificate}
	serverBundle := sim.webhook.caBundle
	stepCounts := map[step]int{}
	// Each replica polls at least every third round, and the API server lags one round.
	for round := 0; sim.now.Before(testStart.Add(3 * validity)); round++ {
		sim.now = sim.now.Add(time.Duration(random.Int64N(int64(sim.config.schedule.overlap / 4))))
		previousBundle := sim.webhook.caBundle
		var step step
		step, served[round%3] = sim.syncReplica(t)
		stepCounts[step]++
		for _, certificate := range served {
			assert.NoError(t, verifyCertificate(certificate, serverBundle, testHost, sim.now))
			assert.NoError(t, verifyCertificate(certificate, sim.webhook.caBundle, testHost, sim.now))
		}
		serverBundle = previousBundle
	}
	assert.Equal(t, stepCounts[stepInitialize], 0)
	assert.Equal(t, stepCounts[stepRemoveOldCAs], 4)
}

func TestRotation_WaitsUntilCRDHasNextCA(t *testing.T) {
	sim := newSimulation(100 * time.Hour)
	sim.syncReplica(t)
	sim.now = sim.now.Add(70 * time.Hour)
	for _, expected := range []step{stepAddNextCA, stepNone, stepNone} {
		actual, _ := sim.syncSecret(t)
		assert.Equal(t, actual, expected)
		sim.now = sim.now.Add(2 * time.Hour)
	}
}

func TestRotation_ReplacesExpiredCAAtOnce(t *testing.T) {
	sim := newSimulation(time.Hour)
	sim.syncReplica(t)
	sim.now = sim.now.Add(2 * time.Hour)
	step, current := sim.syncSecret(t)
	assert.Equal(t, step, stepInitialize)
	assert.Equal(t, len(current.trustedCAs), 1)
	assert.NoError(t, verifyCertificate(current.serving, current.encodeCABundle(), testHost, sim.now))
}

func TestRotation_TrustsCAOfDeletedSecretForOneOverlap(t *testing.T) {
	sim := newSimulation(defaultValidity)
	_, oldCertificate := sim.syncReplica(t)
	sim.secret = corev1.Secret{}
	sim.syncReplica(t)
	sim.syncReplica(t)
	assert.NoError(t, verifyCertificate(oldCertificate, sim.webhook.caBundle, testHost, sim.now))

	sim.now = sim.now.Add(sim.config.schedule.overlap)
	sim.syncReplica(t)
	assert.ErrorContains(t, verifyCertificate(oldCertificate, sim.webhook.caBundle, testHost, sim.now), "unknown authority")
}

func TestRotation_AddsHostsUnderSameCA(t *testing.T) {
	sim := newSimulation(defaultValidity)
	sim.syncReplica(t)
	oldBundle := sim.webhook.caBundle
	sim.config.hosts = []string{"127.0.0.1"}
	step, certificate := sim.syncReplica(t)
	assert.Equal(t, step, stepAddHosts)
	for _, host := range []string{testHost, "127.0.0.1"} {
		assert.NoError(t, verifyCertificate(certificate, oldBundle, host, sim.now))
	}
}
