package install

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// This pins the text of client-go that bodyReadErrorPattern matches.
func TestIsTransient_HTTP2StreamResetInBody(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		_, _ = rw.Write([]byte("{"))
		_ = http.NewResponseController(rw).Flush()
		panic(http.ErrAbortHandler)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	client := assert.Must(newClient(&rest.Config{Host: server.URL, Transport: server.Client().Transport}))(t)
	_, err := client.readLiveCRD(t.Context(), "widgets.example.com")
	assert.ErrorContains(t, err, "stream error")
	assert.Equal(t, isTransient(err), true)
}
