package parity

import (
	"encoding/json"
	"testing"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/randfill"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newObjectPair returns an object.Of with random content, and the same content in a generated type.
func newObjectPair[Generated, Spec, Status any](b *testing.B, nilChance float64) (*object.Of[Spec, Status], *Generated) {
	b.Helper()
	generic := &object.Of[Spec, Status]{
		APIVersion: "example.com/v1", Kind: "Widget", Namespace: "default", Name: "sample", Labels: map[string]string{"app": "sample"},
	}
	filler := randfill.NewWithSeed(1).NilChance(nilChance).NumElements(1, 3).Funcs(
		func(text *string, c randfill.Continue) { *text = "abcdefghijklmnopqrstuvwx"[c.Intn(20):] },
		func(*metav1.FieldsV1, randfill.Continue) {},
		func(value *apiextensionsv1.JSON, _ randfill.Continue) { value.Raw = []byte("1") },
	)
	filler.Fill(&generic.Spec)
	filler.Fill(&generic.Status)
	generated := new(Generated)
	assert.NoError(b, json.Unmarshal(assert.Must(json.Marshal(generic))(b), generated))
	return generic, generated
}

func measureObject[Generated, Spec, Status any](b *testing.B, nilChance float64) {
	b.Helper()
	generic, generated := newObjectPair[Generated, Spec, Status](b, nilChance)
	data := assert.Must(json.Marshal(generic))(b)
	converter := runtime.DefaultUnstructuredConverter
	content := assert.Must(converter.ToUnstructured(generic))(b)
	scheme := runtime.NewScheme()
	assert.NoError(b, object.AddToScheme[Spec, Status](scheme, generic.GroupVersionKind()))

	// assert.NoError calls Helper, which would be a noticeable part of a small operation.
	var err error
	compare := func(name string, operation, baseline func()) {
		b.Run(name, func(b *testing.B) {
			costs := measureInTurns(b, operation, baseline)
			assert.NoError(b, err)
			reportComparison(b, costs[0].nanoseconds, costs[1].nanoseconds)
			b.ReportMetric(float64(len(data)), "JSON-bytes")
		})
	}
	compare("Encode",
		func() { _, err = json.Marshal(generic) },
		func() { _, _ = json.Marshal(generated) })
	compare("Decode",
		func() { err = kjson.UnmarshalCaseSensitivePreserveInts(data, new(object.Of[Spec, Status])) },
		func() { _ = kjson.UnmarshalCaseSensitivePreserveInts(data, new(Generated)) })
	compare("ToUnstructured",
		func() { _, err = converter.ToUnstructured(generic) },
		func() { _, _ = converter.ToUnstructured(generated) })
	compare("FromUnstructured",
		func() { err = converter.FromUnstructured(content, new(object.Of[Spec, Status])) },
		func() { _ = converter.FromUnstructured(content, new(Generated)) })
	compare("ApplySpecAndStatus",
		func() { _, err = object.NewApplyConfiguration(scheme, generic, &generic.Spec, &generic.Status) },
		func() { _, _ = json.Marshal(generic) })
}

func BenchmarkObjectBesideGenerated(b *testing.B) {
	b.Run("Certificate", func(b *testing.B) {
		measureObject[certmanagerv1.Certificate, certmanagerv1.CertificateSpec, certmanagerv1.CertificateStatus](b, 0.7)
	})
	b.Run("Prometheus", func(b *testing.B) {
		measureObject[monitoringv1.Prometheus, monitoringv1.PrometheusSpec, monitoringv1.PrometheusStatus](b, 0.5)
	})
}
