package testserver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNew_ListensOnLoopbackAndRequiresToken(t *testing.T) {
	server := testserver.New(t)
	if !strings.HasPrefix(server.Config.Host, "https://127.0.0.1:") {
		t.Errorf("Config.Host is %s, expected a loopback address", server.Config.Host)
	}
	anonymousClient := discovery.NewDiscoveryClientForConfigOrDie(rest.AnonymousClientConfig(server.Config))
	if _, err := anonymousClient.ServerGroups(); !apierrors.IsUnauthorized(err) {
		t.Errorf("expected Unauthorized for a request with no token, got %v", err)
	}
}

func TestNew_ServesDiscoveryThroughKubeconfig(t *testing.T) {
	config := assert.Must(clientcmd.BuildConfigFromFlags("", testserver.New(t).Kubeconfig))(t)
	def := crd.Must(crd.For[crd.None, crd.None](widgetGVK, crd.Options{}))
	assert.Must(install.Apply(t.Context(), config, install.Options{}, def))(t)

	client := discovery.NewDiscoveryClientForConfigOrDie(config)
	mapper := restmapper.NewDiscoveryRESTMapper(assert.Must(restmapper.GetAPIGroupResources(client))(t))
	assert.Equal(t, assert.Must(mapper.RESTMapping(widgetGVK.GroupKind()))(t).Resource.Resource, "widgets")
	assert.Equal(t, assert.Must(client.ServerVersion())(t).Major, "1")
}

func TestStop_ClosesListenerAndRemovesFiles(t *testing.T) {
	// The path of t.TempDir can be too long for a socket.
	directory := assert.Must(os.MkdirTemp("", "t"))(t)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(directory)) })
	t.Setenv("TMPDIR", directory)
	server := testserver.New(t)

	assert.NoError(t, server.Stop())
	if entries := assert.Must(os.ReadDir(directory))(t); len(entries) > 0 {
		t.Errorf("TMPDIR still contains %v", entries)
	}
	if _, err := discovery.NewDiscoveryClientForConfigOrDie(server.Config).ServerVersion(); err == nil {
		t.Error("the server responds after Stop")
	}
}

func TestStart_RejectsLongSocketPath(t *testing.T) {
	directory := filepath.Join(t.TempDir(), strings.Repeat("d", 100))
	assert.NoError(t, os.Mkdir(directory, 0o700))
	t.Setenv("TMPDIR", directory)

	_, err := testserver.Start()
	assert.ErrorContains(t, err, directory, "set TMPDIR to a shorter directory")
	assert.Equal(t, len(assert.Must(os.ReadDir(directory))(t)), 0)
}
