package install

import (
	"net/http"
	"sync/atomic"
)

// singleDialTransport delays other requests until the first has its response. Otherwise each of the
// concurrent first requests makes a TLS handshake, although HTTP/2 keeps only one connection.
type singleDialTransport struct {
	next             http.RoundTripper
	hasSentRequest   atomic.Bool
	firstRequestDone chan struct{}
}

func newSingleDialTransport(next http.RoundTripper) http.RoundTripper {
	return &singleDialTransport{next: next, firstRequestDone: make(chan struct{})}
}

func (t *singleDialTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.hasSentRequest.Swap(true) {
		// The first request has the same context and timeout, so it ends before this one would.
		<-t.firstRequestDone
	} else {
		defer close(t.firstRequestDone)
	}
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go cancel a request.
func (t *singleDialTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
