package object_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// unusualSpec has the types that the unstructured converter's own reflection does not support.
type unusualSpec struct {
	_       struct{}
	Address netip.Addr            `json:"address"`
	Array   [2]int32              `json:"array"`
	ByPort  map[uint16]string     `json:"byPort"`
	Routes  map[netip.Prefix]bool `json:"routes"`
	Quoted  int64                 `json:"quoted,string"`
	Number  json.Number           `json:"number,omitempty"`
	Raw     json.RawMessage       `json:"raw,omitempty"`
	Bytes   []byte                `json:"bytes"`
	Free    any                   `json:"free"`
	Values  map[string]any        `json:"values"`
	Size    *resource.Quantity    `json:"size"`
	Time    metav1.Time           `json:"time"`
}

const unusualJSON = `{"metadata":{"name":"a"},"spec":{"address":"10.0.0.1","array":[1,2],"byPort":{"80":"http"},` +
	`"routes":{"10.0.0.0/8":true},"quoted":"7","number":1.5,"raw":{"a":1},"bytes":"YQ==","free":[9007199254740993,0.5],` +
	`"values":{"a":{"b":1},"c":null},"size":"1Gi","time":"2030-01-01T00:00:00Z"}}`

// handWritten is the root that a generator would see, with no JSON methods.
type handWritten[Spec any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec         `json:"spec"`
	Status widgetStatus `json:"status,omitzero"`
}

func TestOf_ConvertsUnusualTypesToAndFromUnstructured(t *testing.T) {
	var expected map[string]any
	assert.NoError(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(unusualJSON), &expected))
	var decoded object.Of[unusualSpec, widgetStatus]
	assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(expected, &decoded))
	assert.Equal(t, decoded.Spec.Address.String(), "10.0.0.1")
	assert.Equal(t, assert.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(&decoded))(t), expected)

	var list object.List[unusualSpec, widgetStatus]
	assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"items": []any{expected}}, &list))
	assert.Equal(t, list.Items[0].Spec.ByPort, map[uint16]string{80: "http"})
}

func TestOf_FromUnstructuredClearsAbsentFields(t *testing.T) {
	actual := newWidget()
	content := map[string]any{"spec": map[string]any{"size": int64(1)}}
	assert.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(content, actual))
	assert.Equal(t, actual, &widget{Spec: widgetSpec{Size: 1}})
}

// checkDecodingMatchesKubernetes decodes each of documents into the same object.
func checkDecodingMatchesKubernetes[Spec any](t *testing.T, documents ...[]byte) {
	t.Helper()
	var actual object.Of[Spec, widgetStatus]
	var expected handWritten[Spec]
	for _, data := range documents {
		actualErr := kjson.UnmarshalCaseSensitivePreserveInts(data, &actual)
		expectedErr := kjson.UnmarshalCaseSensitivePreserveInts(data, &expected)
		if (actualErr == nil) != (expectedErr == nil) {
			t.Errorf("%s as %T: expected the error %v, got %v", documents, expected.Spec, expectedErr, actualErr)
		} else if actualErr == nil && !reflect.DeepEqual(handWritten[Spec](actual), expected) {
			t.Errorf("%s as %T: expected %#v, got %#v", documents, expected.Spec, expected.Spec, actual.Spec)
		}
	}
}

func FuzzOf_DecodesAsKubernetesDoes(f *testing.F) {
	for _, spec := range []string{
		`null`, `{"Address":"invalid"}`, `{"array":[1]}`, `{"array":[1,2,3]}`, `{"array":[1.0]}`, `{"quoted":7}`, `{"bytes":[1]}`,
		`{"free":1e3}`, `{"free":1.0}`, `{"free":1,"free":{"a":2}}`, `{"byPort":{"70000":""}}`, `{"byPort":{"07":""}}`,
		`{"size":null,"time":null,"raw":null,"address":null}`, `{"values":{"\ud800":"\u0000"}}`, `{"number":"1"}`, `{"unknown":1}`,
	} {
		f.Add(`{"spec":` + spec + `}`)
	}
	f.Add(unusualJSON)
	f.Add(`{"metadata":{"labels":{"a":"b"}},"spec":{"containers":[{"name":"a","ports":[{"containerPort":80}]}],"hostPID":true}}`)
	f.Fuzz(func(t *testing.T, data string) {
		// Each of these types has another decoder.
		checkDecodingMatchesKubernetes[map[string]any](t, []byte(data))
		checkDecodingMatchesKubernetes[unusualSpec](t, []byte(data))
		checkDecodingMatchesKubernetes[corev1.PodSpec](t, []byte(data))
	})
}

func TestOf_EncodesAndDecodesAsHandWrittenRoot(t *testing.T) {
	filler := randfill.NewWithSeed(1).NumElements(0, 2).Funcs(func(*metav1.FieldsV1, randfill.Continue) {})
	for range 50 {
		var expected handWritten[corev1.PodSpec]
		filler.Fill(&expected)
		data := assert.Must(json.Marshal(&expected))(t)
		assert.Equal(t, string(assert.Must(json.Marshal(object.Of[corev1.PodSpec, widgetStatus](expected)))(t)), string(data))
		checkDecodingMatchesKubernetes[corev1.PodSpec](t, data)
	}
}

const widgetWithUnknownFields = `{"apiVersion":"example.com/v1","kind":"Widget","spec":{"typo":1,"size":2,"size":3},"other":1}`

func TestOf_StrictDecodersReportUnknownFields(t *testing.T) {
	data := []byte(widgetWithUnknownFields)
	var decoded widget
	strictErrs := assert.Must(kjson.UnmarshalStrict(data, &decoded))(t)
	assert.Equal(t, fmt.Sprint(strictErrs), `[unknown field "spec.typo" duplicate field "spec.size" unknown field "other"]`)
	assert.Equal(t, decoded.Spec.Size, 3)

	assert.ErrorContains(t, yaml.UnmarshalStrict([]byte("spec: {typo: 1}"), &decoded), "typo")

	_, err := kjson.UnmarshalStrict([]byte(`{"items":[`+widgetWithUnknownFields+`,{}]}`), &widgetList{})
	assert.ErrorContains(t, err, `unknown field "spec.typo"`)
}

func TestOf_StrictDecoderIsRecognizedAtAnyDepth(t *testing.T) {
	type tree struct {
		Child  *tree   `json:"child"`
		Widget *widget `json:"widget"`
	}
	for depth := range 50 {
		data := []byte(strings.Repeat(`{"child":`, depth) + `{"widget":` + widgetWithUnknownFields + strings.Repeat(`}`, depth+1))
		_, err := kjson.UnmarshalStrict(data, &tree{})
		assert.ErrorContains(t, err, `unknown field "spec.typo"`)
		assert.NoError(t, kjson.UnmarshalCaseSensitivePreserveInts(data, &tree{}))
	}
}

func TestOf_SerializerIsStrictOnlyOnRequest(t *testing.T) {
	scheme := runtime.NewScheme()
	gvk := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
	assert.NoError(t, object.AddToScheme[widgetSpec, widgetStatus](scheme, gvk))
	data := []byte(widgetWithUnknownFields)

	decoded, _, err := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer().Decode(data, nil, nil)
	assert.ErrorContains(t, err, `unknown field "spec.typo"`)
	assert.Equal(t, runtime.IsStrictDecodingError(err), true)
	assert.Equal(t, decoded.(*widget).Spec.Size, 3)

	assert.Must(runtime.Decode(serializer.NewCodecFactory(scheme).UniversalDeserializer(), data))(t)
	assert.NoError(t, json.Unmarshal(data, &widget{}))
}
