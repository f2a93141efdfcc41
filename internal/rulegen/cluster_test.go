//go:build cluster

package rulegen_test

import (
	"context"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

type serverBackend struct{ client dynamic.ResourceInterface }

func newBackend(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) backend {
	t.Helper()
	cluster := testcluster.GetShared(t)
	assert.Must(cluster.NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{}))(t)
	client := cluster.NewObjectClient(def, "v1")
	isServed := func(ctx context.Context) (bool, error) {
		_, err := client.List(ctx, metav1.ListOptions{})
		return err == nil, nil
	}
	assert.NoError(t, wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 2*time.Minute, true, isServed))
	return serverBackend{client}
}

func (b serverBackend) validateObject(t *testing.T, oldObject, newObject *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	oldObject.SetName("")
	oldObject.SetGenerateName("a-")
	created, err := b.client.Create(t.Context(), oldObject, metav1.CreateOptions{})
	if err != nil || newObject == nil {
		return created, err
	}
	newObject.SetName(created.GetName())
	newObject.SetResourceVersion(created.GetResourceVersion())
	newObject.SetFinalizers([]string{"example.com/test"})
	_, err = b.client.Update(t.Context(), newObject, metav1.UpdateOptions{})
	return created, err
}

func TestConditionColumn_PrintsTheStatus(t *testing.T) {
	t.Parallel()
	kind := newTestKind(t, newSpecType[[]metav1.Condition]("", "conditionColumn=Ready;example.com/Synced"), crd.Options{})
	formatCondition := func(conditionType, status string) string {
		return `{type: ` + conditionType + `, status: "` + status + `", reason: A, message: a, lastTransitionTime: "2020-01-01T00:00:00Z"}`
	}
	ready := formatCondition("Ready", "True")
	assert.Must(kind.createObject(t, "{f: ["+formatCondition("example.com/Synced", "Unknown")+", "+ready+"]}"))(t)
	kind.checkCreateRejected(t, "{f: ["+ready+", "+ready+"]}", "Duplicate value")

	table := assert.Must(testcluster.GetShared(t).Kubectl(t, "", "get", kind.def.Name, "--no-headers"))(t)
	assert.Equal(t, strings.Fields(table)[1:3], []string{"True", "Unknown"})
}
