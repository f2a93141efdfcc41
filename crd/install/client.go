package install

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/singleflight"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/rbac"
)

const (
	// maxPollers is low because the API server establishes CRDs one by one: more would only slow it.
	maxPollers = 4
	// maxRequestTimeout is the API server's own default limit.
	maxRequestTimeout = time.Minute
)

// client is the connection that all CRDs of one call share.
type client struct {
	config     *rest.Config
	httpClient *http.Client
	restClient rest.Interface
	crds       crdclient.CustomResourceDefinitionInterface
	// documentRequests merges concurrent requests for one discovery or OpenAPI document.
	documentRequests singleflight.Group
	// pollers is a semaphore for the CRDs that poll until they are served.
	pollers chan struct{}
	// stepTimeout bounds a step that must leave time for a retry or for the following steps.
	stepTimeout time.Duration
}

// newClient returns a client for a call that has no timeout of its own.
func newClient(cfg *rest.Config) (*client, error) {
	return newClientWithTimeout(cfg, 3*maxRequestTimeout)
}

// newClientWithTimeout gives each request a third of callTimeout, unless cfg has a timeout.
func newClientWithTimeout(cfg *rest.Config, callTimeout time.Duration) (*client, error) {
	if cfg == nil {
		return nil, errors.New("cfg, the REST config, is nil")
	}
	config := rest.CopyConfig(cfg)
	if config.QPS == 0 {
		// client-go's default of 5 a second would add minutes. The server sheds load itself.
		config.QPS = -1
	}
	stepTimeout := min(callTimeout/3, maxRequestTimeout)
	config.Timeout = cmp.Or(config.Timeout, stepTimeout)
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent()+" crdreflect")
	config.WarningHandlerWithContext = serverWarningHandler{}
	config.ContentType = runtime.ContentTypeJSON
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.Wrap(newSingleDialTransport)
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	typedClient, err := crdclient.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	return &client{
		config:      config,
		httpClient:  httpClient,
		restClient:  typedClient.RESTClient(),
		crds:        typedClient.CustomResourceDefinitions(),
		pollers:     make(chan struct{}, maxPollers),
		stepTimeout: stepTimeout,
	}, nil
}

// readLiveCRD returns nil if there is no such CRD.
func (c *client) readLiveCRD(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	live, err := c.crds.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, addRBACHint(err, rbac.NewCRDRule(name, "get"))
	}
	live.TypeMeta = manifest.NewTypeMeta()
	return live, nil
}
