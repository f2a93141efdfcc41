package integration

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
	"github.com/crdreflect/crdreflect/schema"
)

type (
	workerSpec struct {
		Rules struct{} `json:"-" cel:"self.retry.limit < 10"`

		Template corev1.PodTemplateSpec `json:"template,omitempty"`
		Retry    retryPolicy            `json:"retry,omitempty"`
		Zones    []string               `json:"zones,omitzero" jsonschema:"default=a"`

		Backup      *retryPolicy `json:"backup,omitempty"`
		Limit       *maximum     `json:"limit,omitempty"`
		AtomicLimit *maximum     `json:"atomicLimit,omitempty" jsonschema:"mapType=atomic"`
		ValueLimit  maximum      `json:"valueLimit,omitzero"`
	}
	retryPolicy struct {
		Limit *int32 `json:"limit,omitempty" jsonschema:"default=3"`
		Delay *int32 `json:"delay,omitempty"`
	}
	maximum struct {
		Max int32 `json:"max,omitempty"`
	}
	// worker is a hand-written root, so the unstructured converter reflects over its spec.
	worker struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`

		Spec workerSpec `json:"spec"`
	}
)

func (w *worker) DeepCopyObject() runtime.Object { return object.DeepCopy(w) }

var workerGVK = crd.GVK{Group: "writeback.example.com", Version: "v1", Kind: "Worker"}

// newWorkerClient returns a client that fails on any field that the server would prune.
func newWorkerClient(t *testing.T) client.Client {
	t.Helper()
	restConfig := testcluster.GetShared(t).Config
	def := assert.Must(crd.ForObject[worker](workerGVK, crd.Options{Schema: schema.Options{
		MaxDescriptionLength: schema.NoDescriptions,
		Overrides: []schema.Override{
			schema.OmitField[corev1.PodSpec]("EphemeralContainers"),
			schema.OmitField[corev1.PodSpec]("Volumes"),
			schema.OmitField[corev1.Container]("Resources"),
		},
	}}))(t)
	assert.Must(install.Apply(t.Context(), restConfig, install.Options{}, def))(t)
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(workerGVK, &worker{})
	metav1.AddToGroupVersion(scheme, workerGVK.GroupVersion())
	return client.WithFieldValidation(assert.Must(client.New(restConfig, client.Options{Scheme: scheme}))(t), metav1.FieldValidationStrict)
}

func applyWorker(t *testing.T, c client.Client, manager, name, specYAML string) (*unstructured.Unstructured, error) {
	t.Helper()
	obj := assert.ParseYAML[*unstructured.Unstructured](t,
		`{apiVersion: writeback.example.com/v1, kind: Worker, metadata: {namespace: default, name: `+name+`}, spec: `+specYAML+`}`)
	return obj, c.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner(manager))
}

func TestWriteBack_ControllerAddsAndRemovesFinalizer(t *testing.T) {
	const finalizer = "example.com/cleanup"
	c := newWorkerClient(t)
	for name, spec := range map[string]string{
		"empty":       "{}",
		"labels-only": "{template: {metadata: {labels: {app: a}}}}",
		"container":   "{template: {spec: {containers: [{name: a}]}}}",
		"empty-list":  "{zones: []}",
	} {
		t.Run(name, func(t *testing.T) {
			key := client.ObjectKeyFromObject(assert.Must(applyWorker(t, c, "user", name, spec))(t))
			var created, updated worker
			assert.NoError(t, c.Get(t.Context(), key, &created))
			assert.Equal(t, created.Spec.Retry.Limit, new(int32(3)))

			written := object.DeepCopy(&created)
			controllerutil.AddFinalizer(written, finalizer)
			assert.NoError(t, c.Update(t.Context(), written))
			assert.NoError(t, c.Get(t.Context(), key, &updated))
			assert.Equal(t, updated.Spec, created.Spec)

			assert.Must(controllerutil.CreateOrPatch(t.Context(), c, &updated, func() error {
				controllerutil.RemoveFinalizer(&updated, finalizer)
				return nil
			}))(t)
			assert.Equal(t, len(updated.Finalizers), 0)
		})
	}
}

// This pins kubernetes/kubernetes#135841, and the table about it in docs/guards.md.
func TestServerSideApply_EmptyObjectOverOwnedFields(t *testing.T) {
	const rejected = "rejected"
	c := newWorkerClient(t)
	for _, test := range []struct{ name, field, first, expected string }{
		{"nested-default", "retry", "{limit: 5}", "{limit: 3}"},
		{"unowned-default", "backup", "{delay: 5}", "{limit: 3}"},
		{"atomic", "atomicLimit", "{max: 5}", "{}"},
		{"pointer-with-defaults", "backup", "{limit: 5}", rejected},
		{"by-value", "valueLimit", "{max: 5}", rejected},
		{"pointer", "limit", "{max: 5}", "null"},
	} {
		t.Run(test.name, func(t *testing.T) {
			assert.Must(applyWorker(t, c, "user", test.name, "{"+test.field+": "+test.first+"}"))(t)
			obj, err := applyWorker(t, c, "user", test.name, "{"+test.field+": {}}")
			if test.expected == rejected {
				assert.ErrorContains(t, err, "spec."+test.field, `"null"`)
				// The documented workaround. Another field keeps the spec itself from becoming empty.
				assert.Must(applyWorker(t, c, "user", test.name, "{zones: [a]}"))(t)
				assert.Must(applyWorker(t, c, "user", test.name, "{"+test.field+": {}}"))(t)
				return
			}
			assert.NoError(t, err)
			actual, isPresent, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", test.field)
			assert.Equal(t, isPresent, true)
			assert.MatchesYAML(t, actual, test.expected)
		})
	}
}

func TestServerSideApply_AtomicChangesOwnershipOfSingleFieldStruct(t *testing.T) {
	c := newWorkerClient(t)
	assert.Must(applyWorker(t, c, "user", "shared", "{limit: {}, atomicLimit: {}}"))(t)
	assert.Must(applyWorker(t, c, "autoscaler", "shared", "{limit: {max: 5}}"))(t)
	_, err := applyWorker(t, c, "autoscaler", "shared", "{atomicLimit: {max: 5}}")
	assert.ErrorContains(t, err, "conflict", ".spec.atomicLimit")
}
