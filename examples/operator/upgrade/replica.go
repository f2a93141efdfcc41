package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd/certificate"
	"github.com/crdreflect/crdreflect/crd/install"
)

const loopbackHost = "127.0.0.1"

// newLoopbackConfig has the API server call webhookPort, and the replica listen on port.
func newLoopbackConfig(webhookPort, port int) replicaConfig {
	return replicaConfig{
		clientConfig: apiextensionsv1.WebhookClientConfig{URL: new(fmt.Sprintf("https://%s:%d/convert", loopbackHost, webhookPort))},
		host:         loopbackHost,
		port:         port,
		certificate:  certificate.Options{Secret: types.NamespacedName{Namespace: "default", Name: "meter-conversion-certificate"}},
		// No write to the local server takes longer. Keep the default in a cluster.
		requestTimeout: time.Second,
	}
}

func findFreePort() (int, error) {
	listener, err := net.Listen("tcp", loopbackHost+":0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// replica is a running manager of release 2.
type replica struct {
	cancel    context.CancelFunc
	migration chan migrationOutcome
	// stopped is closed once err is set.
	stopped chan struct{}
	err     error
}

type migrationOutcome struct {
	result install.MigrateResult
	err    error
}

func startReplica(ctx context.Context, restConfig *rest.Config, config replicaConfig) (*replica, error) {
	r := &replica{migration: make(chan migrationOutcome, 1), stopped: make(chan struct{})}
	config.onMigrationEnd = func(result install.MigrateResult, err error) { r.migration <- migrationOutcome{result, err} }
	operator, err := newRelease2Manager(ctx, restConfig, config)
	if err != nil {
		return nil, err
	}
	ctx, r.cancel = context.WithCancel(ctx)
	go func() {
		r.err = operator.Start(ctx)
		close(r.stopped)
	}()
	return r, nil
}

func (r *replica) waitUntilMigrated() (install.MigrateResult, error) {
	select {
	case outcome := <-r.migration:
		return outcome.result, outcome.err
	case <-r.stopped:
		return install.MigrateResult{}, errors.Join(errors.New("the replica stopped before it had migrated the objects"), r.err)
	}
}

// stop may be called more than once.
func (r *replica) stop() error {
	r.cancel()
	<-r.stopped
	return r.err
}
