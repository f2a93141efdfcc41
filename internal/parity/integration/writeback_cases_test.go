package integration

import (
	"encoding/json"
	"net/netip"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

const writeBackFinalizer = "example.com/write-back"

func newWriteBackGVK(kind string) crd.GVK {
	return crd.GVK{Group: "writeback.example.com", Version: "v1", Kind: kind}
}

// writeBackEnv is an installed kind, with a client that rejects unknown fields.
type writeBackEnv[Spec any] struct {
	t      *testing.T
	gvk    crd.GVK
	client client.Client
}

// newWriteBackEnv makes t parallel, since the server delays the first create of a new kind.
func newWriteBackEnv[Spec any](t *testing.T, kind string) writeBackEnv[Spec] {
	t.Helper()
	t.Parallel()
	gvk := newWriteBackGVK(kind)
	restConfig := testcluster.GetShared(t).Config
	def := assert.Must(crd.For[Spec, crd.None](gvk, crd.Options{}))(t)
	assert.Must(install.Apply(t.Context(), restConfig, install.Options{}, def))(t)
	scheme := runtime.NewScheme()
	assert.NoError(t, object.AddToScheme[Spec, crd.None](scheme, gvk))
	c := assert.Must(client.New(restConfig, client.Options{Scheme: scheme}))(t)
	return writeBackEnv[Spec]{t: t, gvk: gvk, client: client.WithFieldValidation(c, metav1.FieldValidationStrict)}
}

func (e writeBackEnv[Spec]) createFromYAML(specYAML string) (*unstructured.Unstructured, error) {
	created := &unstructured.Unstructured{Object: map[string]any{"spec": assert.ParseYAML[any](e.t, specYAML)}}
	created.SetGroupVersionKind(e.gvk)
	created.SetNamespace("default")
	created.SetGenerateName("object-")
	return created, e.client.Create(e.t.Context(), created)
}

// writeBack creates an object from YAML, reads it into the Go type, adds a finalizer and updates it.
func (e writeBackEnv[Spec]) writeBack(specYAML string) *object.Of[Spec, crd.None] {
	e.t.Helper()
	created := assert.Must(e.createFromYAML(specYAML))(e.t)
	typed := &object.Of[Spec, crd.None]{}
	assert.NoError(e.t, e.client.Get(e.t.Context(), client.ObjectKeyFromObject(created), typed))
	controllerutil.AddFinalizer(typed, writeBackFinalizer)
	assert.NoError(e.t, e.client.Update(e.t.Context(), typed))
	return typed
}

// updateSpec updates a copy of stored.
func (e writeBackEnv[Spec]) updateSpec(stored *object.Of[Spec, crd.None], edit func(*Spec)) error {
	updated := stored.DeepCopy()
	edit(&updated.Spec)
	return e.client.Update(e.t.Context(), updated)
}

func getDerivationError[Spec any]() error {
	_, err := crd.For[Spec, crd.None](newWriteBackGVK("Invalid"), crd.Options{})
	return err
}

func TestWriteBack_ImmutableDurationAndQuantity(t *testing.T) {
	type spec struct {
		Retention metav1.Duration   `json:"retention" jsonschema:"immutable"`
		Size      resource.Quantity `json:"size" jsonschema:"immutable"`
	}
	env := newWriteBackEnv[spec](t, "Respelled")
	stored := env.writeBack(`{retention: 24h, size: 1024Mi}`)
	assert.MatchesYAML(t, stored.Spec, `{retention: 24h0m0s, size: 1Gi}`)
	assert.ErrorContains(t, env.updateSpec(stored, func(s *spec) { s.Retention.Duration += time.Hour }), "retention", "immutable")
	assert.ErrorContains(t, env.updateSpec(stored, func(s *spec) { s.Size = resource.MustParse("2Gi") }), "size", "immutable")
}

func TestWriteBack_ImmutableOmittedZero(t *testing.T) {
	type spec struct {
		Encrypted bool               `json:"encrypted,omitempty" jsonschema:"immutable"`
		Mount     corev1.VolumeMount `json:"mount" jsonschema:"immutable"`
	}
	env := newWriteBackEnv[spec](t, "OmittedZero")
	stored := env.writeBack(`{encrypted: false, mount: {name: data, mountPath: /data, readOnly: false}}`)
	assert.ErrorContains(t, env.updateSpec(stored, func(s *spec) { s.Mount.ReadOnly = true }), "mount", "immutable")

	stored = env.writeBack(`{encrypted: true, mount: {name: data, mountPath: /data}}`)
	assert.ErrorContains(t, env.updateSpec(stored, func(s *spec) { s.Encrypted = false }), "encrypted", "immutable")
}

func TestWriteBack_ImmutableInOptionalStruct(t *testing.T) {
	type storage struct {
		Class string `json:"class" jsonschema:"immutable"`
	}
	type spec struct {
		Storage *storage `json:"storage"`
	}
	env := newWriteBackEnv[spec](t, "OptionalAncestor")
	stored := env.writeBack(`{storage: {class: a}}`)
	assert.ErrorContains(t, env.updateSpec(stored, func(s *spec) { s.Storage = nil }), "immutable")
	assert.ErrorContains(t, env.updateSpec(stored, func(s *spec) { s.Storage.Class = "b" }), "immutable")
}

func TestWriteBack_ByValueStructWithConstrainedField(t *testing.T) {
	type tls struct {
		Secret string `json:"secret" jsonschema:"minLength=1"`
	}
	type spec struct {
		TLS tls `json:"tls,omitempty"`
	}
	type fixedSpec struct {
		TLS tls `json:"tls,omitzero"`
	}
	assert.ErrorContains(t, getDerivationError[spec](), "spec.tls", "omitzero")
	assert.MatchesYAML(t, newWriteBackEnv[fixedSpec](t, "ByValue").writeBack(`{}`).Spec, `{}`)
}

func TestWriteBack_PodTemplateWithOnlyLabels(t *testing.T) {
	type spec struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}
	stored := newWriteBackEnv[spec](t, "Labeled").writeBack(`{template: {metadata: {labels: {app: web}}}}`)
	assert.Equal(t, stored.Spec.Template.Labels, map[string]string{"app": "web"})
}

func TestWriteBack_RequiredOmitEmptyEnumWithZero(t *testing.T) {
	type spec struct {
		Level int32 `json:"level,omitempty" jsonschema:"required,enum=0;1;2"`
	}
	type fixedSpec struct {
		Level int32 `json:"level" jsonschema:"required,enum=0;1;2"`
	}
	assert.ErrorContains(t, getDerivationError[spec](), "spec.level", "remove omitempty")
	assert.MatchesYAML(t, newWriteBackEnv[fixedSpec](t, "ZeroEnum").writeBack(`{level: 0}`).Spec, `{level: 0}`)
}

func TestWriteBack_EmptyListWithDefault(t *testing.T) {
	type spec struct {
		Zones []string `json:"zones,omitempty" jsonschema:"default=[\"a\"]"`
	}
	type fixedSpec struct {
		Zones []string `json:"zones,omitzero" jsonschema:"default=[\"a\"]"`
	}
	assert.ErrorContains(t, getDerivationError[spec](), "spec.zones", "omitzero")
	env := newWriteBackEnv[fixedSpec](t, "EmptyList")
	assert.MatchesYAML(t, env.writeBack(`{zones: []}`).Spec, `{zones: []}`)
	assert.MatchesYAML(t, env.writeBack(`{}`).Spec, `{zones: [a]}`)
}

func TestWriteBack_ByValueDurationWithDefault(t *testing.T) {
	type spec struct {
		Timeout metav1.Duration `json:"timeout,omitempty" jsonschema:"default=45s"`
	}
	type fixedSpec struct {
		Timeout *metav1.Duration `json:"timeout,omitempty" jsonschema:"default=45s"`
	}
	assert.ErrorContains(t, getDerivationError[spec](), "spec.timeout", "pointer")
	env := newWriteBackEnv[fixedSpec](t, "DefaultedDuration")
	created := &object.Of[fixedSpec, crd.None]{Namespace: "default", Name: "zero"}
	assert.NoError(t, env.client.Create(t.Context(), created))
	assert.MatchesYAML(t, created.Spec, `{timeout: 45s}`)
}

func TestWriteBack_QuotedJSONNumber(t *testing.T) {
	type spec struct {
		Amount json.Number `json:"amount,string"`
	}
	env := newWriteBackEnv[spec](t, "QuotedNumber")
	assert.Equal(t, env.writeBack(`{amount: "1"}`).Spec.Amount, "1")
	_, err := env.createFromYAML(`{amount: 1}`)
	assert.ErrorContains(t, err, "spec.amount")
}

func TestWriteBack_RuleOnBytes(t *testing.T) {
	type spec struct {
		Key []byte `json:"key" cel:"size(self) == 4"`
	}
	env := newWriteBackEnv[spec](t, "SizedKey")
	assert.Equal(t, env.writeBack(`{key: YWJjZA==}`).Spec.Key, []byte("abcd"))
	_, err := env.createFromYAML(`{key: YWJj}`)
	assert.ErrorContains(t, err, "size(self) == 4")
}

func TestWriteBack_BlankFieldInSpec(t *testing.T) {
	type spec struct {
		_ struct{} `cel:"self.min <= self.max"`

		Min int32 `json:"min"`
		Max int32 `json:"max"`
	}
	env := newWriteBackEnv[spec](t, "BlankField")
	content := assert.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(env.writeBack(`{min: 1, max: 2}`)))(t)
	assert.MatchesYAML(t, content["spec"], `{min: 1, max: 2}`)

	for _, c := range []client.Client{env.client, fake.NewClientBuilder().WithScheme(env.client.Scheme()).Build()} {
		patched := &object.Of[spec, crd.None]{Namespace: "default", Name: "patched"}
		for _, maximum := range []int32{1, 2} {
			assert.Must(controllerutil.CreateOrPatch(t.Context(), c, patched, func() error {
				patched.Spec.Max = maximum
				return nil
			}))(t)
		}
		var stored object.Of[spec, crd.None]
		assert.NoError(t, c.Get(t.Context(), client.ObjectKeyFromObject(patched), &stored))
		assert.MatchesYAML(t, stored.Spec, `{min: 0, max: 2}`)
	}
}

func TestWriteBack_FromUnstructured(t *testing.T) {
	type spec struct {
		Address netip.Addr     `json:"address"`
		Range   [2]int32       `json:"range"`
		Weights map[int32]bool `json:"weights" jsonschema:"maxProperties=4"`
	}
	const specYAML = `{address: 10.0.0.1, range: [1, 2], weights: {"-7": true}}`
	created := assert.Must(newWriteBackEnv[spec](t, "Converted").createFromYAML(specYAML))(t)
	var typed object.Of[spec, crd.None]
	assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(created.Object, &typed))
	assert.MatchesYAML(t, typed.Spec, specYAML)
}

func TestWriteBack_OmitZeroQuantity(t *testing.T) {
	type spec struct {
		Size resource.Quantity `json:"size,omitzero"`
	}
	env := newWriteBackEnv[spec](t, "OmittedQuantity")
	assert.Equal(t, env.writeBack(`{size: 0Gi}`).Spec.Size.IsZero(), true)

	def := assert.Must(crd.For[spec, crd.None](env.gvk, crd.Options{}))(t)
	for seed := range uint64(10) {
		crdtest.RoundTrip[object.Of[spec, crd.None]](t, def, crdtest.RoundTripOptions{Seed: seed})
	}
}
