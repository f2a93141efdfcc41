//go:build cluster

package main

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// service stands in for a Kubernetes Service: it hands each connection to the next replica that listens.
type service struct {
	port         int
	replicaPorts [2]int
	// connectionCounts is indexed like replicaPorts.
	connectionCounts [2]atomic.Int32
}

func startService(t *testing.T) *service {
	t.Helper()
	listener := assert.Must(net.Listen("tcp", loopbackHost+":0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	s := &service{port: listener.Addr().(*net.TCPAddr).Port}
	for s.replicaPorts[0] == s.replicaPorts[1] {
		s.replicaPorts = [2]int{assert.Must(findFreePort())(t), assert.Must(findFreePort())(t)}
	}
	go func() {
		for turn := 0; ; turn++ {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go s.forwardConnection(connection, turn)
		}
	}()
	return s
}

func (s *service) getReplicaAddress(index int) string {
	return fmt.Sprintf("%s:%d", loopbackHost, s.replicaPorts[index])
}

func (s *service) forwardConnection(client net.Conn, turn int) {
	defer client.Close()
	for offset := range s.replicaPorts {
		index := (turn + offset) % len(s.replicaPorts)
		backend, err := net.Dial("tcp", s.getReplicaAddress(index))
		if err != nil {
			continue
		}
		s.connectionCounts[index].Add(1)
		go func() {
			_, _ = io.Copy(backend, client)
			_ = backend.Close()
		}()
		_, _ = io.Copy(client, backend)
		return
	}
}
