//go:build cluster

package main

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/examples/operator/api"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestKubectl_GetsAndScalesFleet(t *testing.T) {
	c, cluster := startOperator(t), testcluster.GetShared(t)
	fleet := &api.Fleet{Namespace: "default", GenerateName: "scaled-", Spec: api.FleetSpec{Image: "a"}}
	assert.NoError(t, c.Create(t.Context(), fleet))
	assert.Must(cluster.Kubectl(t, "", "scale", "fleet", fleet.Name, "--replicas", "4"))(t)
	waitUntilScaled(t, c, fleet, 4)
	table := strings.Fields(assert.Must(cluster.Kubectl(t, "", "get", "fl", fleet.Name))(t))
	assert.Equal(t, strings.Join(table[:len(table)-1], " "), "NAME DESIRED CURRENT READY AGE "+fleet.Name+" 4 4 True")
}
