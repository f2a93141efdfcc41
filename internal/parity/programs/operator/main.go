// Command operator is a small kubebuilder project that exits where it would start its
// manager. The benchmarks copy it, and delete the files named crdreflect.go or
// authorization.go to get its variants.
package main

import (
	"context"
	"flag"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/crdreflect/crdreflect/internal/parity/programs/operator/api"
)

// The optional files set these.
var (
	metricsOptions = metrics.Options{BindAddress: "0"}
	runSubcommand  = func() {}
	installCRDs    = func(*rest.Config) error { return nil }
)

func main() {
	runSubcommand()
	shouldStart := flag.Bool("start", false, "start the manager, which keeps its code in the binary")
	flag.Parse()
	if err := runOperator(*shouldStart); err != nil {
		log.Fatal(err)
	}
}

func runOperator(shouldStart bool) error {
	restConfig, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	if err := installCRDs(restConfig); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(schema.GroupVersion{Group: "example.com", Version: "v1"}, &api.Widget{}, &api.WidgetList{})
	if err := clientscheme.AddToScheme(scheme); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(restConfig, ctrl.Options{Scheme: scheme, Metrics: metricsOptions})
	if err != nil {
		return err
	}
	reconciler := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })
	if err := ctrl.NewControllerManagedBy(manager).For(&api.Widget{}).Complete(reconciler); err != nil || !shouldStart {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
