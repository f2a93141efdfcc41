package certificate

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"time"

	"k8s.io/client-go/util/cert"
)

// state is the content of the Secret.
type state struct {
	// trustedCAs is the caBundle: ca, nextCA, and those that replicas may still serve.
	trustedCAs []*x509.Certificate
	// ca has signed serving. Both are nil in a new or damaged Secret.
	ca      *tls.Certificate
	serving *tls.Certificate
	// nextCA is the successor of ca during a rotation, and otherwise nil.
	nextCA *tls.Certificate
	// overlapStart is when the running overlap began, or zero.
	overlapStart time.Time
}

func (s state) encodeCABundle() []byte {
	var bundle []byte
	for _, ca := range s.trustedCAs {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: ca.Raw})...)
	}
	return bundle
}

// step is one write to the Secret. A rotation is stepAddNextCA, stepStartOverlap,
// stepPromoteNextCA and stepRemoveOldCAs.
type step string

const (
	stepNone          step = ""
	stepInitialize    step = "initialize"
	stepAddHosts      step = "add host names"
	stepAddNextCA     step = "add the next CA"
	stepStartOverlap  step = "start the overlap"
	stepPromoteNextCA step = "switch to the next CA"
	stepRemoveOldCAs  step = "remove the old CAs"
)

// planStep returns the step that is due. webhooks are those of the live CRDs.
func (c *config) planStep(s state, webhooks []webhook, now time.Time) step {
	switch {
	case s.ca == nil || !now.Before(s.ca.Leaf.NotAfter):
		return stepInitialize
	case slices.ContainsFunc(c.hosts, func(host string) bool { return s.serving.Leaf.VerifyHostname(host) != nil }):
		return stepAddHosts
	case s.nextCA == nil && s.ca.Leaf.NotAfter.Sub(now) < c.schedule.renewBefore:
		return stepAddNextCA
	case len(s.trustedCAs) == 1 || !haveCABundle(webhooks, s.encodeCABundle()):
		return stepNone
	case s.overlapStart.IsZero():
		return stepStartOverlap
	case now.Sub(s.overlapStart) < c.schedule.overlap:
		return stepNone
	case s.nextCA != nil:
		return stepPromoteNextCA
	}
	return stepRemoveOldCAs
}

func haveCABundle(webhooks []webhook, caBundle []byte) bool {
	return !slices.ContainsFunc(webhooks, func(w webhook) bool { return !bytes.Equal(w.caBundle, caBundle) })
}

// applyStep returns the state after a step. It does not modify s.
func (c *config) applyStep(step step, s state, webhooks []webhook, now time.Time) (state, error) {
	switch step {
	case stepInitialize:
		return c.initializeState(s, webhooks, now)
	case stepAddHosts:
		return c.issueServingCertificate(s, now)
	case stepAddNextCA:
		return c.addNextCA(s, now)
	case stepStartOverlap:
		s.overlapStart = now
	case stepPromoteNextCA:
		s.overlapStart = now
		return c.promoteNextCA(s, now)
	case stepRemoveOldCAs:
		s.trustedCAs = []*x509.Certificate{s.ca.Leaf}
		s.overlapStart = time.Time{}
	}
	return s, nil
}

// initializeState switches to a new CA at once, because there is no usable one. The CAs
// in the live CRDs stay trusted for one overlap, since other replicas may still serve
// a certificate from a deleted Secret or from another tool.
func (c *config) initializeState(s state, webhooks []webhook, now time.Time) (state, error) {
	s.trustedCAs = nil
	for _, w := range webhooks {
		liveCAs, _ := cert.ParseCertsPEM(w.caBundle) // A caBundle may be empty or a placeholder.
		for _, ca := range liveCAs {
			if now.Before(ca.NotAfter) && !slices.ContainsFunc(s.trustedCAs, ca.Equal) {
				s.trustedCAs = append(s.trustedCAs, ca)
			}
		}
	}
	s, err := c.addNextCA(s, now)
	if err != nil {
		return state{}, err
	}
	return c.promoteNextCA(s, now)
}

func (c *config) addNextCA(s state, now time.Time) (state, error) {
	nextCA, err := newCA(now, c.schedule.validity)
	if err != nil {
		return state{}, err
	}
	s.nextCA = nextCA
	s.trustedCAs = append(slices.Clip(s.trustedCAs), nextCA.Leaf)
	s.overlapStart = time.Time{}
	return s, nil
}

func (c *config) promoteNextCA(s state, now time.Time) (state, error) {
	s.ca = s.nextCA
	s.nextCA = nil
	return c.issueServingCertificate(s, now)
}

// issueServingCertificate keeps the hosts of the previous certificate, so that releases
// with different Services can share the Secret.
func (c *config) issueServingCertificate(s state, now time.Time) (state, error) {
	hosts := c.hosts
	if s.serving != nil {
		hosts = mergeHosts(hosts, listHosts(s.serving.Leaf))
	}
	serving, err := newServingCertificate(s.ca, hosts, now)
	if err != nil {
		return state{}, err
	}
	s.serving = serving
	return s, nil
}
