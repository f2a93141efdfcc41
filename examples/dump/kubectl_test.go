//go:build cluster

package main

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestKubectl_ExplainsAndValidatesWidget(t *testing.T) {
	cluster, _ := installWidgetCRD(t)
	testcluster.WaitUntilPublished(t, cluster.Config, openAPIPath, model)
	assert.Contains(t, assert.Must(cluster.Kubectl(t, "", "explain", "wg.spec"))(t), "The desired state.", "Image to run.", "-required-")

	apply := []string{"apply", "--dry-run=server", "-f", "-"}
	assert.Must(cluster.Kubectl(t, formatWidget(`{image: nginx}`), apply...))(t)
	_, err := cluster.Kubectl(t, formatWidget(`{image: nginx, imgae: nginx}`), apply...)
	assert.ErrorContains(t, err, `unknown field "spec.imgae"`)
}
