package main

import (
	"context"
	"crypto/tls"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/certificate"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/crd/install"
)

// installRelease1 has v1alpha1 alone.
func installRelease1(ctx context.Context, restConfig *rest.Config) error {
	_, err := install.Apply(ctx, restConfig, install.Options{Release: "1.0.0"}, buildAlphaCRD())
	return err
}

// replicaConfig is what differs between a cluster and this example. In a cluster, clientConfig
// names a Service, and the other fields can keep their zero values.
type replicaConfig struct {
	clientConfig   apiextensionsv1.WebhookClientConfig
	host           string
	port           int
	certificate    certificate.Options
	requestTimeout time.Duration
	// onMigrationEnd may be nil.
	onMigrationEnd func(install.MigrateResult, error)
}

// newRelease2Manager installs both versions with v1 as the storage version. The manager that it
// returns serves the conversion webhook, rotates its certificate, and migrates the objects.
func newRelease2Manager(ctx context.Context, restConfig *rest.Config, config replicaConfig) (manager.Manager, error) {
	converter, err := newConverter()
	if err != nil {
		return nil, err
	}
	def, err := crd.Merge(crd.MergeOptions{
		StorageVersion: "v1",
		Webhook:        &apiextensionsv1.WebhookConversion{ClientConfig: &config.clientConfig},
	}, converter.ListDefinitions()...)
	if err != nil {
		return nil, err
	}
	if _, err := install.Apply(ctx, restConfig, install.Options{Release: "2.0.0"}, def); err != nil {
		return nil, err
	}
	rotator, err := certificate.New(ctx, restConfig, config.certificate, def)
	if err != nil {
		return nil, err
	}
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}

	useRotator := func(tlsConfig *tls.Config) { tlsConfig.GetCertificate = rotator.GetCertificate }
	operator, err := manager.New(restConfig, manager.Options{
		Scheme:        scheme,
		Metrics:       metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{Host: config.host, Port: config.port, TLSOpts: []func(*tls.Config){useRotator}}),
	})
	if err != nil {
		return nil, err
	}
	operator.GetWebhookServer().Register("/convert", converter)
	if err := operator.Add(rotator); err != nil {
		return nil, err
	}

	// A controller would start this informer. Its first list already needs the webhook.
	if _, err := operator.GetCache().GetInformer(ctx, &meter{}); err != nil {
		return nil, err
	}
	return operator, operator.Add(manager.RunnableFunc(func(ctx context.Context) error {
		options := install.MigrateOptions{Converter: converter, RequestTimeout: config.requestTimeout}
		result, err := install.Migrate(ctx, restConfig, def.Name, options)
		if err != nil {
			operator.GetLogger().Error(err, "Migration failed; it runs again at the next start")
		}
		if config.onMigrationEnd != nil {
			config.onMigrationEnd(result, err)
		}
		return nil // An error would stop the manager, and with it the webhook.
	}))
}

// installRelease3 removes v1alpha1 and the webhook.
func installRelease3(ctx context.Context, restConfig *rest.Config) error {
	converter, err := newConverter()
	if err != nil {
		return err
	}
	def := buildV1CRD()
	def.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	_, err = install.Apply(ctx, restConfig, install.Options{
		Release:    "3.0.0",
		AllowLoss:  []install.Loss{{Version: "v1alpha1"}},
		Converters: []*conversion.Converter{converter},
	}, def)
	return err
}
