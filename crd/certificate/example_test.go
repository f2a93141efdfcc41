package certificate_test

import (
	"context"
	"crypto/tls"
	"net/http"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd/certificate"
	"github.com/crdreflect/crdreflect/crd/install"
)

func serveWebhook(
	ctx context.Context, restConfig *rest.Config, def *apiextensionsv1.CustomResourceDefinition, converter http.Handler,
) error {
	if _, err := install.Apply(ctx, restConfig, install.Options{Release: "2.0.0"}, def); err != nil {
		return err
	}
	rotator, err := certificate.New(ctx, restConfig, certificate.Options{}, def)
	if err != nil {
		return err
	}
	server := &http.Server{Addr: ":9443", Handler: converter, TLSConfig: &tls.Config{GetCertificate: rotator.GetCertificate}}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return rotator.Start(ctx) })
	group.Go(func() error { return server.ListenAndServeTLS("", "") })
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return group.Wait()
}

// The example needs a cluster, so it is compiled and not run.
func ExampleNew() {
	var (
		restConfig *rest.Config
		def        *apiextensionsv1.CustomResourceDefinition // from crd.Merge, with a Webhook
		converter  http.Handler                              // from conversion.New
	)
	if err := serveWebhook(context.Background(), restConfig, def, converter); err != nil {
		panic(err)
	}
}
