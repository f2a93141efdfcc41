package testserver_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNew_StoresSecrets(t *testing.T) {
	client := coreclient.NewForConfigOrDie(testserver.New(t).Config)
	secrets := client.Secrets("a")
	created := assert.Must(secrets.Create(t.Context(), &corev1.Secret{Name: "test"}, metav1.CreateOptions{}))(t)
	_, err := secrets.Create(t.Context(), &corev1.Secret{Name: "test"}, metav1.CreateOptions{})
	assert.Equal(t, apierrors.IsAlreadyExists(err), true)
	_, err = secrets.Create(t.Context(), &corev1.Secret{}, metav1.CreateOptions{})
	assert.Equal(t, apierrors.IsBadRequest(err), true)
	_, err = client.Secrets("b").Get(t.Context(), "test", metav1.GetOptions{})
	assert.Equal(t, apierrors.IsNotFound(err), true)

	created.Data = map[string][]byte{"key": []byte("value")}
	assert.Must(secrets.Update(t.Context(), created, metav1.UpdateOptions{}))(t)
	_, err = secrets.Update(t.Context(), created, metav1.UpdateOptions{})
	assert.Equal(t, apierrors.IsConflict(err), true)
	assert.Equal(t, assert.Must(secrets.Get(t.Context(), "test", metav1.GetOptions{}))(t).Data, created.Data)

	assert.NoError(t, secrets.Delete(t.Context(), "test", metav1.DeleteOptions{}))
	_, err = secrets.Update(t.Context(), created, metav1.UpdateOptions{})
	assert.Equal(t, apierrors.IsNotFound(err), true)
}
