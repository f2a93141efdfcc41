package main

import (
	"context"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/examples/operator/api"
)

// newOperator installs the CRDs, and returns a manager that is ready to start.
func newOperator(ctx context.Context, restConfig *rest.Config) (manager.Manager, error) {
	defs, err := api.CRDs()
	if err != nil {
		return nil, err
	}
	scheme, err := api.NewScheme()
	if err != nil {
		return nil, err
	}
	opts := install.Options{Release: api.Release, AllowLoss: api.AllowedLosses, Scheme: scheme}
	if _, err := install.Apply(ctx, restConfig, opts, defs...); err != nil {
		return nil, err
	}
	operator, err := manager.New(restConfig, manager.Options{
		Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"},
		// Tests start it more than once in a process.
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return nil, err
	}
	return operator, builder.ControllerManagedBy(operator).For(&api.Fleet{}).Owns(&api.Worker{}).
		Complete(reconcile.AsReconciler(operator.GetClient(), reconciler{operator.GetClient()}))
}
