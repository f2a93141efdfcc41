package conversion_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/klog/v2"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	testcluster.RunTests(m)
}

// newDefinition returns a version of the kind Meter. properties is the YAML of the top-level properties.
func newDefinition(t testing.TB, version, properties string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	schema := &apiextensionsv1.JSONSchemaProps{Type: "object"}
	assert.NoError(t, yaml.UnmarshalStrict([]byte(properties), &schema.Properties))
	return &apiextensionsv1.CustomResourceDefinition{
		Name: "meters.example.com",
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Meter", Plural: "meters"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: version, Served: true, Storage: true,
				Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema},
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
			}},
		},
	}
}

// newConverter returns a converter between the spoke v1 and the hub v2.
func newConverter(t testing.TB, spokeProperties, hubProperties string, rules ...conversion.Rule) *conversion.Converter {
	t.Helper()
	spoke := conversion.Spoke{Definition: newDefinition(t, "v1", spokeProperties), Rules: rules}
	return assert.Must(conversion.New(newDefinition(t, "v2", hubProperties), spoke))(t)
}

const (
	meterV1 = `
spec:
  type: object
  properties:
    host: {type: string}
    legacy: {type: string}
    limit: {type: integer, minimum: -2147483648, maximum: 2147483647}
    tls: {type: object, properties: {enabled: {type: boolean}}}
    ports:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [id]
      items: {type: object, required: [id], properties: {id: {type: string}, number: {type: integer}, note: {type: string}}}
    steps: {type: array, items: {type: object, properties: {run: {type: string}, shell: {type: string, default: sh}}}}
    zones: {type: object, additionalProperties: {type: object, properties: {size: {type: integer}}}}
    modes: {type: array, items: {type: string, enum: [read, write]}}
status:
  type: object
  properties:
    cores: {type: number, minimum: 0}`

	meterV2 = `
spec:
  type: object
  required: [tier]
  properties:
    endpoint: {type: object, properties: {host: {type: string}, path: {type: string, maxLength: 20}}}
    tier: {type: string, enum: [basic, premium]}
    retries: {type: integer, default: 3, minimum: 0}
    comment: {type: string}
    limit: {type: integer}
    tls: {type: object, properties: {enabled: {type: boolean}, issuer: {type: string}}}
    listeners:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [name]
      items: {type: object, required: [name], properties: {name: {type: string}, number: {type: integer}, weight: {type: integer}}}
    steps: {type: array, items: {type: object, properties: {run: {type: string}, shell: {type: string}, timeout: {type: integer}}}}
    zones: {type: object, additionalProperties: {type: object, properties: {replicas: {type: integer}, spot: {type: boolean}}}}
    modes: {type: array, items: {type: string, enum: [read, write, admin]}}
status:
  type: object
  properties:
    millicores: {type: integer, minimum: 0}
    phase: {type: string}`

	meterV1alpha1 = `
spec:
  type: object
  properties:
    address: {type: string}
    debug: {type: boolean}
    listeners:
      type: array
      items: {type: object, required: [name], properties: {name: {type: string}, alias: {type: string}}}`
)

func toMillicores(cores float64) (int64, error) {
	if cores > 1e9 {
		return 0, errors.New("cores exceeds 1e9")
	}
	return int64(math.Round(cores * 1000)), nil
}

func toCores(millicores int64) (float64, error) {
	return float64(millicores) / 1000, nil
}

// newMeterConverter returns a converter with the hub v2 and every kind of difference.
func newMeterConverter(t testing.TB) *conversion.Converter {
	t.Helper()
	return assert.Must(conversion.New(newDefinition(t, "v2", meterV2),
		conversion.Spoke{Definition: newDefinition(t, "v1", meterV1), Rules: []conversion.Rule{
			conversion.RenameField("spec.host", "spec.endpoint.host"),
			conversion.RenameField("spec.ports", "spec.listeners"),
			conversion.RenameField("spec.ports[*].id", "spec.listeners[*].name"),
			conversion.RenameField("spec.zones[*].size", "spec.zones[*].replicas"),
			conversion.RemoveField("spec.legacy"),
			conversion.RemoveField("spec.ports[*].note"),
			conversion.AddField("spec.tier", "basic"),
			conversion.ConvertField("status.cores", "status.millicores", toMillicores, toCores),
		}},
		conversion.Spoke{Definition: newDefinition(t, "v1alpha1", meterV1alpha1), Rules: []conversion.Rule{
			conversion.RenameField("spec.address", "spec.endpoint.host"),
			conversion.RemoveField("spec.debug"),
			conversion.RemoveField("spec.listeners[*].alias"),
			conversion.AddField("spec.tier", "basic"),
		}}))(t)
}

// newObject returns a Meter with the top-level fields in the YAML content.
func newObject(t testing.TB, version, content string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{Object: map[string]any{}}
	assert.NoError(t, utilyaml.Unmarshal([]byte(content), &object.Object))
	object.SetAPIVersion("example.com/" + version)
	object.SetKind("Meter")
	object.SetName("test")
	return object
}

func convertObject(
	t testing.TB, converter *conversion.Converter, object *unstructured.Unstructured, version string,
) *unstructured.Unstructured {
	t.Helper()
	return assert.Must(converter.ConvertObject(object, version))(t)
}

// replaceContent returns object's metadata with new top-level fields, as a client's update would send.
func replaceContent(t testing.TB, object *unstructured.Unstructured, content string) *unstructured.Unstructured {
	t.Helper()
	edited := newObject(t, object.GroupVersionKind().Version, content)
	edited.Object["metadata"] = runtime.DeepCopyJSONValue(object.Object["metadata"])
	return edited
}

// assertContent checks the top-level fields other than apiVersion, kind and metadata.
func assertContent(t testing.TB, actual *unstructured.Unstructured, expected string) {
	t.Helper()
	assert.Equal(t, actual.Object, replaceContent(t, actual, expected).Object)
}

func getAnnotation(object *unstructured.Unstructured) string {
	return object.GetAnnotations()[conversion.Annotation]
}

func postReview(converter *conversion.Converter, body []byte) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	converter.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/convert", bytes.NewReader(body)))
	return recorder
}

// encodeReview gives each object a uid, as a stored object has.
func encodeReview(t testing.TB, version string, objects ...*unstructured.Unstructured) []byte {
	t.Helper()
	review := apiextensionsv1.ConversionReview{
		APIVersion: "apiextensions.k8s.io/v1", Kind: "ConversionReview",
		Request: &apiextensionsv1.ConversionRequest{UID: "42", DesiredAPIVersion: "example.com/" + version},
	}
	for _, object := range objects {
		stored := object.DeepCopy()
		stored.SetUID("stored")
		review.Request.Objects = append(review.Request.Objects, runtime.RawExtension{Object: stored})
	}
	return assert.Must(json.Marshal(review))(t)
}

// reviewObjects converts objects through the handler.
func reviewObjects(
	t testing.TB, converter *conversion.Converter, version string, objects ...*unstructured.Unstructured,
) []*unstructured.Unstructured {
	t.Helper()
	var review apiextensionsv1.ConversionReview
	assert.NoError(t, json.Unmarshal(postReview(converter, encodeReview(t, version, objects...)).Body.Bytes(), &review))
	assert.Equal(t, review.Response.Result, metav1.Status{Status: metav1.StatusSuccess})
	assert.Equal(t, review.Response.UID, "42")
	var converted []*unstructured.Unstructured
	for _, raw := range review.Response.ConvertedObjects {
		object := &unstructured.Unstructured{}
		assert.NoError(t, object.UnmarshalJSON(raw.Raw))
		object.SetUID("")
		converted = append(converted, object)
	}
	return converted
}
