package install_test

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestApply_OpensOneConnectionForAllCRDs(t *testing.T) {
	var connectionCount, requestCount atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		requestCount.Add(1)
		http.Error(rw, "injected", http.StatusBadRequest)
	}))
	server.EnableHTTP2 = true
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connectionCount.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	config := &rest.Config{Host: server.URL, CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})}

	defs := make([]*apiextensionsv1.CustomResourceDefinition, 20)
	for i := range defs {
		defs[i] = crd.Must(crd.For[release1, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: fmt.Sprint("Kind", i)}, crd.Options{}))
	}
	_, err := install.Apply(t.Context(), config, install.Options{}, defs...)
	assert.ErrorContains(t, err, "rejected our request")
	assert.Equal(t, requestCount.Load(), 20)
	assert.Equal(t, connectionCount.Load(), 1)
}
