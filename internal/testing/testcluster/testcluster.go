// Package testcluster gives this project's tests an API server: crd/testserver, or
// with the build tag "cluster" the full kube-apiserver, with RBAC, from the directory
// that KUBEBUILDER_ASSETS names.
package testcluster

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// Cluster is a running API server.
type Cluster struct {
	Config *rest.Config
	// Kubeconfig is the path of a kubeconfig file for the same user as Config.
	Kubeconfig   string
	EtcdEndpoint string

	stop func() error
}

var (
	// sharedCluster is nil until a test needs it.
	sharedCluster *Cluster
	startShared   = sync.OnceValues(func() (*Cluster, error) {
		var err error
		sharedCluster, err = startCluster()
		return sharedCluster, err
	})
)

// GetShared returns the one server of the test binary, whose TestMain calls RunTests.
func GetShared(t testing.TB) *Cluster {
	t.Helper()
	return assert.Must(startShared())(t)
}

// RunTests runs the tests, and then stops the shared server if one was started.
func RunTests(m *testing.M) {
	exitCode := m.Run()
	if sharedCluster != nil {
		if err := sharedCluster.stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			exitCode = 1
		}
	}
	os.Exit(exitCode)
}

// NewCRDClient returns a client for CRDs.
func (c *Cluster) NewCRDClient() crdclient.CustomResourceDefinitionInterface {
	return crdclient.NewForConfigOrDie(c.Config).CustomResourceDefinitions()
}

// NewObjectClient returns a client for one version of a kind, in the default namespace.
func (c *Cluster) NewObjectClient(def *apiextensionsv1.CustomResourceDefinition, version string) dynamic.ResourceInterface {
	resource := schema.GroupVersionResource{Group: def.Spec.Group, Version: version, Resource: def.Spec.Names.Plural}
	client := dynamic.NewForConfigOrDie(c.Config).Resource(resource)
	if def.Spec.Scope == apiextensionsv1.ClusterScoped {
		return client
	}
	return client.Namespace("default")
}

// WaitUntilPublished returns the OpenAPI document at path, once it has the model.
func WaitUntilPublished(t testing.TB, config *rest.Config, path, model string) (document []byte) {
	t.Helper()
	client := discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient()
	var lastErr error
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		document, lastErr = client.Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(ctx)
		return bytes.Contains(document, []byte(strconv.Quote(model))), nil
	})
	if err != nil {
		t.Fatalf("%s does not show %s (last error: %v)", path, model, lastErr)
	}
	return document
}
