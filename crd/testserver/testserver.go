// Package testserver runs the real API server for custom resources, and etcd, in
// this process. It needs no binaries. The server listens on loopback only, requires
// a bearer token, and leaves no files.
//
// It serves CRDs, their objects, discovery and OpenAPI, so kubectl, client-go and
// controller-runtime work. It lacks the rest of a cluster:
//
//   - There are no built-in kinds: no Pods, Events, Leases or Namespaces. Every
//     namespace can be written to. For crd/certificate, client-go can create, get,
//     update and delete Secrets, which are not validated, listed or discovered.
//   - There is no garbage collection, so owner references delete nothing.
//   - There is no admission and no RBAC. Conversion webhooks work if given by URL.
//
// The server logs through klog. klog's default output to stderr is discarded while a
// server runs, and restored when the last one stops. A logger that is set with
// klog.SetLogger receives the server's log.
package testserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// startTimeout limits the wait for etcd, and then for the API server, to become ready.
const startTimeout = time.Minute

// Server is a running API server.
type Server struct {
	// Config has full access, and no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a kubeconfig file with the same access.
	Kubeconfig string
	// EtcdEndpoint is etcd's Unix socket, for tests of what is stored.
	EtcdEndpoint string

	// cleanups undo the steps of Start. Stop calls them in reverse order.
	cleanups []func() error
	stopOnce sync.Once
	stopErr  error
}

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// Start starts a server and returns when it is ready. The caller must stop it.
func Start() (*Server, error) {
	s := &Server{}
	if err := s.startComponents(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the test server: %w", err), s.Stop())
	}
	return s, nil
}

// Stop stops the server and removes its files. Further calls return the same result.
func (s *Server) Stop() error {
	s.stopOnce.Do(func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			s.stopErr = errors.Join(s.stopErr, cleanup())
		}
	})
	return s.stopErr
}

func (s *Server) addCleanup(cleanup func() error) {
	s.cleanups = append(s.cleanups, cleanup)
}

func (s *Server) startComponents() error {
	release, err := silenceKlog()
	if err != nil {
		return fmt.Errorf("klog: %w", err)
	}
	s.addCleanup(release)

	directory, err := os.MkdirTemp("", "crd")
	if err != nil {
		return err
	}
	s.addCleanup(func() error { return os.RemoveAll(directory) })

	if err := s.startEtcd(directory); err != nil {
		return fmt.Errorf("etcd: %w", err)
	}
	if err := s.startAPIServer(); err != nil {
		return err
	}
	return s.writeKubeconfig(directory)
}

func (s *Server) writeKubeconfig(directory string) error {
	const name = "testserver"
	s.Kubeconfig = filepath.Join(directory, "kubeconfig")
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: s.Config.Host, CertificateAuthorityData: s.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: s.Config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, s.Kubeconfig)
}
