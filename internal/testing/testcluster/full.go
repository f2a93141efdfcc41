//go:build cluster

package testcluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

// controlPlane is etcd and kube-apiserver as child processes.
type controlPlane struct {
	directory string
	processes []*exec.Cmd
}

func startCluster() (*Cluster, error) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return nil, errors.New("set KUBEBUILDER_ASSETS to a directory with kube-apiserver, etcd, kubectl and helm")
	}
	directory, err := os.MkdirTemp("", "kube")
	if err != nil {
		return nil, err
	}
	plane := &controlPlane{directory: directory}
	cluster, err := plane.startProcesses()
	if err != nil {
		return nil, errors.Join(err, plane.stopProcesses())
	}
	return cluster, nil
}

func (p *controlPlane) startProcesses() (*Cluster, error) {
	addresses, err := findFreeAddresses(3)
	if err != nil {
		return nil, err
	}
	etcdURL, etcdPeerURL, serverAddress := "http://"+addresses[0], "http://"+addresses[1], addresses[2]
	cluster := &Cluster{
		Config:       &rest.Config{Host: "https://" + serverAddress, BearerToken: rand.Text(), QPS: -1},
		Kubeconfig:   filepath.Join(p.directory, "kubeconfig"),
		EtcdEndpoint: etcdURL,
		stop:         p.stopProcesses,
	}
	if err := p.writeCredentials(cluster); err != nil {
		return nil, err
	}
	err = p.startProcess("etcd", "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL, "--listen-peer-urls="+etcdPeerURL)
	if err != nil {
		return nil, err
	}
	_, port, _ := strings.Cut(serverAddress, ":")
	err = p.startProcess("kube-apiserver", "--etcd-servers="+etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--tls-cert-file=cert", "--tls-private-key-file=key", "--cert-dir=.", "--token-auth-file=tokens", "--authorization-mode=RBAC",
		"--service-account-issuer=https://localhost", "--service-account-key-file=key", "--service-account-signing-key-file=key",
		"--service-cluster-ip-range=10.0.0.0/24")
	if err != nil {
		return nil, err
	}
	return cluster, waitUntilReady(cluster.Config)
}

// writeCredentials writes the files of the server and the kubeconfig, and sets the CA of cluster.Config.
func (p *controlPlane) writeCredentials(cluster *Cluster) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	if err != nil {
		return err
	}
	config := cluster.Config
	config.CAData = certificate
	return errors.Join(
		os.WriteFile(filepath.Join(p.directory, "cert"), certificate, 0o600),
		os.WriteFile(filepath.Join(p.directory, "key"), key, 0o600),
		os.WriteFile(filepath.Join(p.directory, "tokens"), []byte(config.BearerToken+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: config.Host, CertificateAuthorityData: certificate}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: config.BearerToken}},
			Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
			CurrentContext: "test",
		}, cluster.Kubeconfig),
	)
}

func (p *controlPlane) startProcess(name string, args ...string) error {
	command := exec.Command(getBinaryPath(name), args...)
	command.Dir = p.directory
	if err := command.Start(); err != nil {
		return err
	}
	p.processes = append(p.processes, command)
	return nil
}

func (p *controlPlane) stopProcesses() error {
	for _, command := range slices.Backward(p.processes) {
		// Both errors say only that the process has exited.
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	return os.RemoveAll(p.directory)
}

func findFreeAddresses(count int) ([]string, error) {
	var addresses []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		// All stay open until the return, so that the ports are distinct.
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

func waitUntilReady(config *rest.Config) error {
	client := discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient()
	var lastErr error
	isReady := func(ctx context.Context) (bool, error) {
		lastErr = errors.Join(
			client.Get().AbsPath("/readyz").Do(ctx).Error(),
			client.Get().AbsPath("/api/v1/namespaces/default").Do(ctx).Error(),
		)
		return lastErr == nil, nil
	}
	if err := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, 3*time.Minute, true, isReady); err != nil {
		return fmt.Errorf("kube-apiserver did not become ready: %w", lastErr)
	}
	return nil
}
