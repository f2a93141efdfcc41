//go:build cluster

package integration

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNewApplyConfiguration_TwoManagersShareDeployment(t *testing.T) {
	c := newRouterClient(t)
	labels := map[string]string{"app": "web"}
	deployment := &appsv1.Deployment{Namespace: "default", Name: "web"}
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	deployment.Spec.Template.Labels = labels
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "web", Image: "nginx"}}
	template := assert.Must(object.NewApplyConfiguration(c.Scheme(), deployment, &deployment.Spec.Selector, &deployment.Spec.Template))(t)
	assert.NoError(t, c.Apply(t.Context(), template, client.FieldOwner("deployer")))

	deployment.Spec.Replicas = new(int32(0))
	container := &deployment.Spec.Template.Spec.Containers[0]
	container.Args = []string{"-v"}
	tuning := assert.Must(object.NewApplyConfiguration(c.Scheme(), deployment, &deployment.Spec.Replicas, &container.Args))(t)
	assert.NoError(t, c.Apply(t.Context(), tuning, client.FieldOwner("tuner")))

	assert.NoError(t, object.DecodeApplyResponse(tuning, deployment))
	assert.Equal(t, *deployment.Spec.Replicas, 0)
	assert.Equal(t, deployment.Spec.Template.Spec.Containers[0].Image, "nginx")
	assert.MatchesYAML(t, getOwnedFields(deployment, "tuner"), `
f:spec:
  f:replicas: {}
  f:template: {f:spec: {f:containers: {'k:{"name":"web"}': {.: {}, f:name: {}, f:args: {}}}}}`)
}
