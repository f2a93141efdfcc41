//go:build !cluster

package testcluster

import "github.com/crdreflect/crdreflect/crd/testserver"

func startCluster() (*Cluster, error) {
	server, err := testserver.Start()
	if err != nil {
		return nil, err
	}
	return &Cluster{Config: server.Config, Kubeconfig: server.Kubeconfig, EtcdEndpoint: server.EtcdEndpoint, stop: server.Stop}, nil
}
