package testserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/trace/noop"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver"
	generatedopenapi "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/openapi"
	"k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

func (s *Server) startAPIServer() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.addCleanup(func() error {
		_ = listener.Close() // A server that has run has already closed it.
		return nil
	})

	generic := server.NewRecommendedConfig(apiserver.Codecs)
	s.Config, err = configureServing(generic, listener)
	if err != nil {
		return err
	}
	discoveryHandler := &rootDiscoveryHandler{}
	configureHandlers(generic, discoveryHandler)
	storageOptions, err := configureStorage(generic, s.EtcdEndpoint)
	if err != nil {
		return err
	}
	config := apiserver.Config{GenericConfig: generic, ExtraConfig: apiserver.ExtraConfig{
		CRDRESTOptionsGetter: storageOptions,
		MasterCount:          1,
		ServiceResolver:      webhook.NewDefaultServiceResolver(),
		AuthResolverWrapper: webhook.NewDefaultAuthenticationInfoResolverWrapper(
			nil, nil, generic.LoopbackClientConfig, noop.NewTracerProvider()),
	}}
	crdServer, err := config.Complete().New(server.NewEmptyDelegate())
	if err != nil {
		return err
	}
	discoveryHandler.crdLister = crdServer.Informers.Apiextensions().V1().CustomResourceDefinitions().Lister()
	return s.runAPIServer(crdServer.GenericAPIServer)
}

// runAPIServer runs apiServer until Stop is called, and returns when it is ready.
func (s *Server) runAPIServer(apiServer *server.GenericAPIServer) error {
	// By default, clients' open watches delay the shutdown by a minute.
	apiServer.ShutdownTimeout = time.Second
	prepared := apiServer.PrepareRun()

	ctx, cancel := context.WithCancel(context.Background())
	running, reportExit := context.WithCancelCause(context.Background())
	go func() { reportExit(prepared.RunWithContext(ctx)) }()
	s.addCleanup(func() error {
		cancel()
		<-running.Done()
		return nil
	})
	return waitUntilReady(running, s.Config)
}

// configureServing sets up TLS and one bearer token, and returns the client config for them.
func configureServing(generic *server.RecommendedConfig, listener net.Listener) (*rest.Config, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	if err != nil {
		return nil, err
	}
	servingCertificate, err := dynamiccertificates.NewStaticCertKeyContent("serving", certificate, key)
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	clientConfig := &rest.Config{Host: "https://" + address, BearerToken: rand.Text(), QPS: -1, CAData: certificate}
	usersByToken := map[string]*user.DefaultInfo{
		clientConfig.BearerToken: {Name: "admin", Groups: []string{user.SystemPrivilegedGroup}},
	}

	generic.SecureServing = &server.SecureServingInfo{Listener: listener, Cert: servingCertificate, HTTP2MaxStreamsPerConnection: 1000}
	generic.ExternalAddress = address
	generic.LoopbackClientConfig = rest.CopyConfig(clientConfig)
	generic.Authentication.Authenticator = authenticatorfactory.NewFromTokens(usersByToken, nil)
	generic.Authorization.Authorizer = authorizerfactory.NewAlwaysAllowAuthorizer()
	return clientConfig, nil
}

func configureHandlers(generic *server.RecommendedConfig, discoveryHandler *rootDiscoveryHandler) {
	generic.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	generic.MergedResourceConfig = apiserver.DefaultAPIResourceConfigSource()
	generic.EnableProfiling = false
	generic.ShutdownWatchTerminationGracePeriod = time.Second
	generic.BuildHandlerChainFunc = func(apiHandler http.Handler, config *server.Config) http.Handler {
		discoveryHandler.next = addSecretRoutes(apiHandler)
		return server.DefaultBuildHandlerChain(discoveryHandler, config)
	}
	definitions := openapi.GetOpenAPIDefinitionsWithoutDisabledFeatures(generatedopenapi.GetOpenAPIDefinitions)
	namer := openapinamer.NewDefinitionNamer(apiserver.Scheme)
	generic.OpenAPIConfig = server.DefaultOpenAPIConfig(definitions, namer)
	generic.OpenAPIV3Config = server.DefaultOpenAPIV3Config(definitions, namer)
}

// configureStorage sets up the storage of CRDs, and returns the storage options for custom resources.
func configureStorage(generic *server.RecommendedConfig, etcdEndpoint string) (*options.StorageFactoryRestOptionsFactory, error) {
	codec := apiserver.Codecs.LegacyCodec(apiextensionsv1.SchemeGroupVersion)
	etcdOptions := options.NewEtcdOptions(storagebackend.NewDefaultConfig("/registry", codec))
	etcdOptions.StorageConfig.Transport.ServerList = []string{etcdEndpoint}
	etcdOptions.SkipHealthEndpoints = true
	if err := etcdOptions.ApplyTo(&generic.Config); err != nil {
		return nil, err
	}
	// The server's own constructor for this has different signatures in v0.37 and v0.38.
	objectStorage := etcdOptions.StorageConfig
	objectStorage.Codec = unstructured.UnstructuredJSONScheme
	objectStorage.StorageObjectCountTracker = generic.StorageObjectCountTracker
	return &options.StorageFactoryRestOptionsFactory{
		Options:        *etcdOptions,
		StorageFactory: &options.SimpleStorageFactory{StorageConfig: objectStorage},
	}, nil
}

// waitUntilReady polls /readyz. running is canceled, with the cause, if the server exits.
func waitUntilReady(running context.Context, config *rest.Config) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	var lastErr error
	err = wait.PollUntilContextTimeout(running, 10*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		lastErr = client.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
		return lastErr == nil, nil
	})
	switch {
	case err == nil:
		return nil
	case running.Err() != nil:
		return fmt.Errorf("the API server exited before it was ready: %w", context.Cause(running))
	}
	return fmt.Errorf("the API server is not ready after %s: %w", startTimeout, lastErr)
}
