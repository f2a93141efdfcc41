package certificate

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// The stored format of the Secret. Each key pair is NAME.crt and NAME.key, in PEM.
const (
	formatAnnotation = "crdreflect.io/certificate-format"
	formatVersion    = "1"

	caBundleKey     = "ca.crt"
	overlapStartKey = "overlap-start"
	servingPairName = "tls"
	caPairName      = "signer"
	nextCAPairName  = "next-signer"
)

// decodeSecret returns the zero state for a Secret that is empty or damaged, so that it
// is initialized. It returns an error for one that this package must not overwrite.
func decodeSecret(secret *corev1.Secret) (state, error) {
	format, hasFormat := secret.Annotations[formatAnnotation]
	if hasFormat && format != formatVersion {
		return state{}, fmt.Errorf("its annotation %s is %q, and this release reads only %q", formatAnnotation, format, formatVersion)
	}
	if !hasFormat && hasData(secret) {
		return state{}, errors.New("it has data from another tool; set certificate.Options.Secret to another name")
	}
	s := state{
		ca:      decodeKeyPair(secret, caPairName),
		serving: decodeKeyPair(secret, servingPairName),
		nextCA:  decodeKeyPair(secret, nextCAPairName),
	}
	// isConsistent detects a damaged bundle, and a missing time restarts the overlap.
	s.trustedCAs, _ = cert.ParseCertsPEM(secret.Data[caBundleKey])
	s.overlapStart, _ = time.Parse(time.RFC3339Nano, string(secret.Data[overlapStartKey]))
	if !s.isConsistent() {
		return state{}, nil
	}
	return s, nil
}

// hasData is false for the placeholder that a chart may create.
func hasData(secret *corev1.Secret) bool {
	for _, value := range secret.Data {
		if len(value) > 0 {
			return true
		}
	}
	return false
}

func (s state) isConsistent() bool {
	if s.ca == nil || s.serving == nil || s.serving.Leaf.CheckSignatureFrom(s.ca.Leaf) != nil {
		return false
	}
	isTrusted := func(ca *tls.Certificate) bool { return slices.ContainsFunc(s.trustedCAs, ca.Leaf.Equal) }
	return isTrusted(s.ca) && (s.nextCA == nil || isTrusted(s.nextCA))
}

// decodeKeyPair returns nil if the pair is missing or damaged.
func decodeKeyPair(secret *corev1.Secret, name string) *tls.Certificate {
	pair, err := tls.X509KeyPair(secret.Data[name+".crt"], secret.Data[name+".key"])
	if err != nil {
		return nil
	}
	return &pair
}

// encodeSecret replaces the data of secret.
func encodeSecret(s state, secret *corev1.Secret) error {
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, formatAnnotation, formatVersion)
	secret.Data = map[string][]byte{caBundleKey: s.encodeCABundle()}
	if !s.overlapStart.IsZero() {
		secret.Data[overlapStartKey] = []byte(s.overlapStart.UTC().Format(time.RFC3339Nano))
	}
	return errors.Join(
		encodeKeyPair(secret, servingPairName, s.serving),
		encodeKeyPair(secret, caPairName, s.ca),
		encodeKeyPair(secret, nextCAPairName, s.nextCA),
	)
}

func encodeKeyPair(secret *corev1.Secret, name string, pair *tls.Certificate) error {
	if pair == nil {
		return nil
	}
	certificatePEM, certificateErr := cert.EncodeCertificates(pair.Leaf)
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(pair.PrivateKey)
	secret.Data[name+".crt"] = certificatePEM
	secret.Data[name+".key"] = keyPEM
	return errors.Join(certificateErr, keyErr)
}
