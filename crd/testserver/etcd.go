package testserver

import (
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
)

// maxSocketPathLength is the limit of macOS, which is the lowest.
const maxSocketPathLength = 103

// startEtcd listens on a Unix socket in directory, which only this user can access.
// A TCP port would be open to every user of the machine.
func (s *Server) startEtcd(directory string) error {
	socket := url.URL{Scheme: "unix", Path: filepath.Join(directory, "etcd")}
	if len(socket.Path) > maxSocketPathLength {
		return fmt.Errorf("the socket path %s is longer than %d bytes; set TMPDIR to a shorter directory",
			socket.Path, maxSocketPathLength)
	}
	etcd, err := embed.StartEtcd(newEtcdConfig(filepath.Join(directory, "data"), socket))
	if err != nil {
		return err
	}
	s.addCleanup(func() error {
		etcd.Close()
		return nil
	})
	s.EtcdEndpoint = socket.String()
	select {
	case <-etcd.Server.ReadyNotify():
		return nil
	case err := <-etcd.Err():
		return err
	case <-time.After(startTimeout):
		return fmt.Errorf("not ready after %s", startTimeout)
	}
}

func newEtcdConfig(dataDirectory string, socket url.URL) *embed.Config {
	config := embed.NewConfig()
	config.Dir = dataDirectory
	config.ListenClientUrls = []url.URL{socket}
	config.AdvertiseClientUrls = []url.URL{socket}
	config.ListenPeerUrls = nil
	config.UnsafeNoFsync = true
	config.EnableGRPCGateway = false
	// A single member serves only after one election timeout.
	config.TickMs = 10
	config.ElectionMs = 100
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	return config
}
