// Command upgrade takes a kind through three releases, on an API server in its own
// process. From v1alpha1 to v1 a field is renamed, a float becomes an integer, and
// fields are added.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/crd/testserver"
)

func main() {
	log.SetLogger(logr.Discard())
	server, err := testserver.Start()
	if err == nil {
		err = errors.Join(runUpgrade(context.Background(), server.Config), server.Stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runUpgrade(ctx context.Context, restConfig *rest.Config) error {
	scheme, err := newScheme()
	if err != nil {
		return err
	}
	c, err := client.New(restConfig, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	if err := installRelease1(ctx, restConfig); err != nil {
		return err
	}
	if err := createMeters(ctx, c, 0.25, 1.23456); err != nil {
		return err
	}
	fmt.Println("release 3, too early:", installRelease3(ctx, restConfig))

	if err := runRelease2(ctx, restConfig, c); err != nil {
		return err
	}

	if err := installRelease3(ctx, restConfig); err != nil {
		return err
	}
	var meters object.List[meterSpec, *meterStatus]
	err = c.List(ctx, &meters)
	for _, m := range meters.Items {
		fmt.Printf("release 3: %s uses %d millicores on %s, owner %q\n", m.Name, m.Status.Millicores, m.Spec.Target, m.Spec.Owner)
	}
	return err
}

func createMeters(ctx context.Context, c client.Client, usages ...float64) error {
	for i, cores := range usages {
		m := &alphaMeter{Namespace: "default", Name: fmt.Sprint("meter-", i), Spec: alphaSpec{Host: "node-1"}}
		if err := c.Create(ctx, m); err != nil {
			return err
		}
		m.Status = &alphaStatus{Cores: cores}
		if err := c.Status().Update(ctx, m); err != nil {
			return err
		}
		fmt.Printf("release 1: %s uses %v cores on %s\n", m.Name, cores, m.Spec.Host)
	}
	return nil
}

// runRelease2 runs one replica until it has migrated the objects, and a client of each version has written.
func runRelease2(ctx context.Context, restConfig *rest.Config, c client.Client) (err error) {
	port, err := findFreePort()
	if err != nil {
		return err
	}
	replica, err := startReplica(ctx, restConfig, newLoopbackConfig(port, port))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, replica.stop()) }()
	migration, err := replica.waitUntilMigrated()
	if err != nil {
		return err
	}
	fmt.Printf("release 2: %d objects migrated, stored versions %v\n", migration.Migrated, migration.StoredVersions)

	key := client.ObjectKey{Namespace: "default", Name: "meter-1"}
	var current meter
	if err := c.Get(ctx, key, &current); err != nil {
		return err
	}
	current.Spec.Owner = "team-a"
	if err := c.Update(ctx, &current); err != nil {
		return err
	}
	var old alphaMeter
	if err := c.Get(ctx, key, &old); err != nil {
		return err
	}
	fmt.Printf("release 2: an old client reads %v cores and %s\n", old.Status.Cores, old.Annotations[conversion.Annotation])
	old.Spec.Host = "node-2"
	return c.Update(ctx, &old)
}
