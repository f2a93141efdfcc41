package parity

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/crdreflect/crdreflect/internal/deepcopy"
)

// stripMethods returns a type with the layout of t and no DeepCopyInto of the operator's own.
// Kubernetes' types keep the method, as they do in any program.
func stripMethods(t reflect.Type) reflect.Type {
	if t.PkgPath() == "time" || strings.HasPrefix(t.PkgPath(), "k8s.io/") {
		return t
	}
	switch t.Kind() {
	case reflect.Pointer:
		return reflect.PointerTo(stripMethods(t.Elem()))
	case reflect.Slice:
		return reflect.SliceOf(stripMethods(t.Elem()))
	case reflect.Map:
		return reflect.MapOf(t.Key(), stripMethods(t.Elem()))
	case reflect.Struct:
		var fields []reflect.StructField
		for f := range t.Fields() {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", len(fields)), Type: stripMethods(f.Type)})
		}
		return reflect.StructOf(fields)
	}
	return t
}

// rootObject has the layout of an object.Of with no status.
type rootObject[Spec any] struct {
	TypeMeta metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     Spec
}

func measureDeepCopy[Spec any](b *testing.B, copySpec func(in, out *Spec), nilChance float64) {
	b.Helper()
	in := rootObject[Spec]{Metadata: metav1.ObjectMeta{Name: "sample", Labels: map[string]string{"app": "sample"}}}
	randfill.NewWithSeed(1).NilChance(nilChance).NumElements(1, 3).Fill(&in.Spec)
	strippedType := stripMethods(reflect.TypeOf(in))
	var out *rootObject[Spec]
	copyAsGenerated := func() {
		out = new(in)
		in.Metadata.DeepCopyInto(&out.Metadata)
		copySpec(&in.Spec, &out.Spec)
	}
	costs := measureInTurns(b, copyAsGenerated, func() {
		out = new(in)
		deepcopy.CopyReferences(strippedType, unsafe.Pointer(&in), unsafe.Pointer(out))
	})
	if !equality.Semantic.DeepEqual(&in, out) {
		b.Fatal("the copy differs")
	}
	reportComparison(b, costs[1].nanoseconds, costs[0].nanoseconds)
	b.ReportMetric(costs[1].allocations, "allocations")
	b.ReportMetric(costs[0].allocations, "peer-allocations")
}

func BenchmarkDeepCopyBesideGenerated(b *testing.B) {
	for _, fill := range []struct {
		name      string
		nilChance float64
	}{{"sparse", 0.7}, {"dense", 0.2}} {
		b.Run(
			"Certificate-"+fill.name,
			func(b *testing.B) { measureDeepCopy(b, (*certmanagerv1.CertificateSpec).DeepCopyInto, fill.nilChance) },
		)
		b.Run(
			"ServiceMonitor-"+fill.name,
			func(b *testing.B) {
				measureDeepCopy(b, (*monitoringv1.ServiceMonitorSpec).DeepCopyInto, fill.nilChance)
			},
		)
		b.Run("Prometheus-"+fill.name, func(b *testing.B) { measureDeepCopy(b, (*monitoringv1.PrometheusSpec).DeepCopyInto, fill.nilChance) })
	}
}
