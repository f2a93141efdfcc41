// Command operator is a controller-runtime operator with no generated code. It runs
// on an API server in its own process, unless -kubeconfig names a cluster. "operator crds"
// writes its CRDs instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/examples/operator/api"
)

func main() {
	dump.RunSubcommand("crds", func(set *dump.Set) {
		set.AddAll(api.CRDs())
	})

	flags := flag.NewFlagSet("operator", flag.ExitOnError)
	kubeconfig := flags.String("kubeconfig", "", "run on the cluster in this `file`, and not on a server in this process")
	once := flags.Bool("once", false, "exit when the sample is reconciled")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.

	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	if err := runOperator(signals.SetupSignalHandler(), *kubeconfig, *once, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runOperator(ctx context.Context, kubeconfig string, once bool, out io.Writer) (err error) {
	if kubeconfig == "" {
		server, startErr := testserver.Start()
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		kubeconfig = server.Kubeconfig
	}
	restConfig, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	restConfig.QPS = -1
	operator, err := newOperator(ctx, restConfig)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return operator.Start(ctx) })
	group.Go(func() error {
		fleet, err := reconcileSample(ctx, operator.GetClient(), operator.GetAPIReader())
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "Fleet %s is ready, with %d workers.\n", fleet.Name, fleet.Status.Replicas)
		if once {
			stop()
			return nil
		}
		fmt.Fprintf(
			out,
			"Until you press Ctrl-C, try:\n  kubectl --kubeconfig %[1]s get fleets,workers\n"+
				"  kubectl --kubeconfig %[1]s scale fleet %[2]s --replicas 5\n",
			kubeconfig,
			fleet.Name,
		)
		return nil
	})
	return group.Wait()
}

func reconcileSample(ctx context.Context, writer client.Writer, reader client.Reader) (*api.Fleet, error) {
	fleet := &api.Fleet{Namespace: "default", Name: "sample", Spec: api.FleetSpec{Image: "nginx", Replicas: new(int32(2))}}
	if err := writer.Create(ctx, fleet); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	return fleet, wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := reader.Get(ctx, client.ObjectKeyFromObject(fleet), fleet)
		return meta.IsStatusConditionTrue(fleet.Status.Conditions, readyCondition), err
	})
}
