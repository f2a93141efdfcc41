package parity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	webhookconversion "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/parity/specs"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// The versions differ in a renamed field and in a float that becomes an integer.
type (
	spokeMeterSpec struct {
		specs.Small
		Host     string                  `json:"host"`
		Cores    float64                 `json:"cores" jsonschema:"minimum=0,maximum=1000"`
		Template *corev1.PodTemplateSpec `json:"template,omitempty"`
	}
	hubMeterSpec struct {
		specs.Small
		Target     string                  `json:"target"`
		Millicores int64                   `json:"millicores" jsonschema:"minimum=0,maximum=1000000"`
		Template   *corev1.PodTemplateSpec `json:"template,omitempty"`
	}
	spokeMeter struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Spec              spokeMeterSpec `json:"spec"`
	}
	hubMeter struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`
		Spec              hubMeterSpec `json:"spec"`
	}
)

const exactCoresAnnotation = "example.com/exact-cores"

func (m *spokeMeter) DeepCopyObject() runtime.Object { return object.DeepCopy(m) }
func (m *hubMeter) DeepCopyObject() runtime.Object   { return object.DeepCopy(m) }
func (*hubMeter) Hub()                               {}

func convertToMillicores(cores float64) int64 { return int64(math.Round(cores * 1000)) }

func (m *spokeMeter) ConvertTo(target runtimeconversion.Hub) error {
	hub := target.(*hubMeter)
	hub.ObjectMeta = m.ObjectMeta
	hub.Spec = hubMeterSpec{Small: m.Spec.Small, Target: m.Spec.Host, Millicores: convertToMillicores(m.Spec.Cores), Template: m.Spec.Template}
	if float64(hub.Spec.Millicores)/1000 != m.Spec.Cores {
		metav1.SetMetaDataAnnotation(&hub.ObjectMeta, exactCoresAnnotation, strconv.FormatFloat(m.Spec.Cores, 'g', -1, 64))
	}
	return nil
}

func (m *spokeMeter) ConvertFrom(source runtimeconversion.Hub) error {
	hub := source.(*hubMeter)
	m.ObjectMeta = hub.ObjectMeta
	m.Spec = spokeMeterSpec{
		Small: hub.Spec.Small, Host: hub.Spec.Target, Cores: float64(hub.Spec.Millicores) / 1000, Template: hub.Spec.Template,
	}
	exact, err := strconv.ParseFloat(m.Annotations[exactCoresAnnotation], 64)
	if err == nil && convertToMillicores(exact) == hub.Spec.Millicores {
		m.Spec.Cores = exact
	}
	delete(m.Annotations, exactCoresAnnotation)
	return nil
}

func newMeterHandlers(b *testing.B) (library, peer http.Handler) {
	b.Helper()
	spokeGVK := crd.GVK{Group: "example.com", Version: "v1alpha1", Kind: "Meter"}
	hubGVK := crd.GVK{Group: "example.com", Version: "v1", Kind: "Meter"}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(spokeGVK, &spokeMeter{})
	scheme.AddKnownTypeWithName(hubGVK, &hubMeter{})
	converter := assert.Must(conversion.New(crd.Must(crd.ForObject[hubMeter](hubGVK, crd.Options{})), conversion.Spoke{
		Definition: crd.Must(crd.ForObject[spokeMeter](spokeGVK, crd.Options{})),
		Rules: []conversion.Rule{
			conversion.RenameField("spec.host", "spec.target"),
			conversion.ConvertField("spec.cores", "spec.millicores",
				func(cores float64) (int64, error) { return convertToMillicores(cores), nil },
				func(millicores int64) (float64, error) { return float64(millicores) / 1000, nil }),
		},
	}))(b)
	return converter, webhookconversion.NewWebhookHandler(scheme, webhookconversion.NewRegistry())
}

const (
	smallMeterYAML = `
apiVersion: example.com/v1alpha1
kind: Meter
metadata:
  name: sample
  namespace: default
  uid: 7c1f6a0e-3b52-4d0c-9a41-5e2f8d6b7c10
  generation: 3
  creationTimestamp: "2026-01-02T03:04:05Z"
  labels: {app: sample}
  managedFields:
  - {manager: kubectl, operation: Apply, apiVersion: example.com/v1alpha1, time: "2026-01-02T03:04:05Z", fieldsType: FieldsV1,
     fieldsV1: {"f:metadata": {"f:labels": {"f:app": {}}},
       "f:spec": {"f:image": {}, "f:host": {}, "f:cores": {}, "f:args": {}, "f:ports": {}}}}
spec: {image: "nginx:1.29", replicas: 2, tier: Standard, args: [--verbose, --port=80], ports: [{name: http, port: 80}], host: node-1}`

	podTemplateYAML = `
metadata: {labels: {app: sample, tier: web}}
spec:
  serviceAccountName: sample
  securityContext: {runAsNonRoot: true, runAsUser: 1000}
  containers:
  - name: server
    image: nginx:1.29
    args: [--config, /etc/sample/config.yaml]
    env: [{name: MODE, value: production}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
    ports: [{name: http, containerPort: 80, protocol: TCP}]
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
    readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 5}
    volumeMounts: [{name: config, mountPath: /etc/sample}]
  - {name: proxy, image: "envoy:1.35", resources: {requests: {cpu: 50m}}}
  volumes: [{name: config, configMap: {name: sample}}]
  tolerations: [{key: dedicated, operator: Exists, effect: NoSchedule}]`
)

// discardingWriter keeps the cost of a recorder out of the measurement.
type discardingWriter struct{ header http.Header }

func (w discardingWriter) Header() http.Header          { return w.header }
func (discardingWriter) WriteHeader(int)                {}
func (discardingWriter) Write(data []byte) (int, error) { return len(data), nil }

// prepareReview returns an operation that posts a review of objects to handler, and the converted objects.
func prepareReview(b *testing.B, handler http.Handler, version string, objects []runtime.RawExtension) (func(), []runtime.RawExtension) {
	b.Helper()
	body := assert.Must(json.Marshal(apiextensionsv1.ConversionReview{
		APIVersion: "apiextensions.k8s.io/v1", Kind: "ConversionReview",
		Request: &apiextensionsv1.ConversionRequest{UID: "1", DesiredAPIVersion: "example.com/" + version, Objects: objects},
	}))(b)
	request := httptest.NewRequest(http.MethodPost, "/convert", bytes.NewReader(body))
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	var review apiextensionsv1.ConversionReview
	assert.NoError(b, json.Unmarshal(recorder.Body.Bytes(), &review))
	assert.Equal(b, review.Response.Result.Status, metav1.StatusSuccess)
	writer := discardingWriter{header: http.Header{}}
	return func() {
		request.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(writer, request)
	}, review.Response.ConvertedObjects
}

// measureConversion converts objectCount copies of meter to the hub, and back.
func measureConversion(b *testing.B, library, peer http.Handler, meter spokeMeter, objectCount int) {
	b.Helper()
	objects := make([]runtime.RawExtension, objectCount)
	for i := range objects {
		objects[i].Object = &meter
	}
	var operations []func()
	for _, handler := range []http.Handler{library, peer} {
		toHub, hubObjects := prepareReview(b, handler, "v1", objects)
		toSpoke, spokeObjects := prepareReview(b, handler, "v1alpha1", hubObjects)
		assert.Equal(b, assert.ToJSONValue(b, spokeObjects[0]), assert.ToJSONValue(b, meter))
		operations = append(operations, toHub, toSpoke)
	}
	costs := measureInTurns(b, operations...)
	reportComparison(b, costs[0].nanoseconds+costs[1].nanoseconds, costs[2].nanoseconds+costs[3].nanoseconds)
	b.ReportMetric(costs[2].nanoseconds/costs[0].nanoseconds, "x-to-hub")
	b.ReportMetric(costs[3].nanoseconds/costs[1].nanoseconds, "x-to-spoke")
	b.ReportMetric((costs[0].bytes+costs[1].bytes)/float64(objectCount), "B/object")
	b.ReportMetric((costs[2].bytes+costs[3].bytes)/float64(objectCount), "peer-B/object")
}

// BenchmarkConversionBesideControllerRuntime has "rounded" cases, in which both handlers write and read an annotation.
func BenchmarkConversionBesideControllerRuntime(b *testing.B) {
	library, peer := newMeterHandlers(b)
	for _, size := range []string{"small", "pod"} {
		for _, value := range []struct {
			name  string
			cores float64
		}{{"exact", 1.5}, {"rounded", 1.23456}} {
			meter := assert.ParseYAML[spokeMeter](b, smallMeterYAML)
			meter.Spec.Cores = value.cores
			if size == "pod" {
				meter.Spec.Template = new(assert.ParseYAML[corev1.PodTemplateSpec](b, podTemplateYAML))
			}
			for _, objectCount := range []int{1, 500} {
				b.Run(fmt.Sprintf("%s-%s-%d", size, value.name, objectCount), func(b *testing.B) {
					measureConversion(b, library, peer, meter, objectCount)
				})
			}
		}
	}
}
