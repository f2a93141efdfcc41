package install

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Upstream gives these errors no type or reason, so they are matched by text. Tests pin each pattern.
var (
	// The API server responds 500 to a write that etcd or server-side apply can never accept.
	permanentServerErrorPattern = regexp.MustCompile(
		`etcdserver: request is too large|trying to send message larger than max|failed to create typed patch object`)
	// client-go flattens the error of an exec credential plugin.
	credentialErrorPattern = regexp.MustCompile(`getting credentials: `)
	// net/http does not export its HTTP/2 error types.
	bodyReadErrorPattern = regexp.MustCompile(`when reading response body`)
)

// isTransient reports whether another attempt may succeed.
func isTransient(err error) bool {
	if statusErr, isStatus := errors.AsType[*apierrors.StatusError](err); isStatus {
		switch code := statusErr.Status().Code; code {
		case http.StatusConflict, http.StatusTooManyRequests, http.StatusRequestTimeout:
			return true
		default:
			return code >= http.StatusInternalServerError && !permanentServerErrorPattern.MatchString(statusErr.Error())
		}
	}
	if _, isPending := errors.AsType[pendingError](err); isPending {
		return true
	}
	// Both arrive in a *url.Error, which is a net.Error.
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if isUntrusted || credentialErrorPattern.MatchString(err.Error()) {
		return false
	}
	_, isNetwork := errors.AsType[net.Error](err)
	return isNetwork || errors.Is(err, io.ErrUnexpectedEOF) ||
		utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) || bodyReadErrorPattern.MatchString(err.Error())
}

const errListExpired = pendingError("a list to replace the expired one")

// findReplacementToken reports whether err rejects an expired continue token. The replacement, which may
// be empty, continues in a newer snapshot, which has every object that the old one would have had.
func findReplacementToken(err error) (replacement string, isExpired bool) {
	statusErr, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
		return "", false
	}
	return statusErr.Status().Continue, true
}
