package conversion_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestServeHTTP_MatchesConvertObject(t *testing.T) {
	converter := newMeterConverter(t)
	objects := []*unstructured.Unstructured{
		newObject(t, "v1", `spec: {legacy: a, zones: {"a\"\\é": {size: 1}}}`),
		newObject(t, "v2", `spec: {tier: premium}`),
		newObject(t, "v1alpha1", `spec: {debug: true}`),
		newObject(t, "v1", `{spec: {ports: 1, zones: [], tls: a}, status: {cores: many}}`),
	}
	for i, actual := range reviewObjects(t, converter, "v2", objects...) {
		assert.Equal(t, actual, convertObject(t, converter, objects[i], "v2"))
	}
}

func TestServeHTTP_IsSafeForConcurrentUse(t *testing.T) {
	converter := newMeterConverter(t)
	var group sync.WaitGroup
	for i := range 8 {
		hub := newObject(t, "v2", fmt.Sprintf(`{spec: {tier: premium, modes: [admin], retries: %d}, status: {millicores: 1}}`, i))
		// Another converter leaves the validators of the shared one to be compiled concurrently.
		reference := newMeterConverter(t)
		body := encodeReview(t, "v2", convertObject(t, reference, hub, "v1"))
		expected := postReview(reference, body).Body.String()
		group.Go(func() {
			for range 50 {
				assert.Equal(t, postReview(converter, body).Body.String(), expected)
			}
		})
	}
	group.Wait()
}

func TestServeHTTP_AddsMissingMetadata(t *testing.T) {
	assert.Contains(t, postPartialObject(t, `"status":{"cores":1}`), `"metadata":{`)
}

// A proxy in front of the webhook may replace the API server's User-Agent.
func TestServeHTTP_AddsMarkersForAnyUserAgent(t *testing.T) {
	assert.Contains(t, postPartialObject(t, `"spec":{"legacy":"l"}`), `"conversion.crdreflect.io/`)
}

// postPartialObject converts a v1 object with the JSON members and no metadata to v2, and returns the response.
func postPartialObject(t *testing.T, members string) string {
	t.Helper()
	const format = `{"apiVersion":"apiextensions.k8s.io/v1","request":{"desiredAPIVersion":"example.com/v2",` +
		`"objects":[{"apiVersion":"example.com/v1","kind":"Meter",%s}]}}`
	return postReview(newMeterConverter(t), fmt.Appendf(nil, format, members)).Body.String()
}

func TestServeHTTP_RejectsInvalidRequests(t *testing.T) {
	converter := newMeterConverter(t)
	for body, expected := range map[string]string{
		``:      "EOF",
		`{"a":`: "EOF",
		`{} {}`: "unexpected data",
		`{"apiVersion":"apiextensions.k8s.io/v1beta1"}`: "conversionReviewVersions",
		`{"apiVersion":"apiextensions.k8s.io/v1"}`:      "request is missing",
		strings.Repeat("[", 20000):                      "exceeded max depth",
	} {
		response := postReview(converter, []byte(body))
		assert.Equal(t, response.Code, http.StatusBadRequest)
		assert.Contains(t, response.Body.String(), expected)
	}
	response := postReview(converter, encodeReview(t, "v2", newObject(t, "v1", `{}`), newObject(t, "v9", `{}`)))
	assert.Equal(t, json.Valid(response.Body.Bytes()), true)
	assert.Contains(t, response.Body.String(), `"uid":"42","result":{"status":"Failure"`, "request.objects[1]", "v9")

	response = httptest.NewRecorder()
	converter.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	assert.Equal(t, response.Code, http.StatusMethodNotAllowed)

	oversized := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("{}"))
	oversized.ContentLength = conversion.MaxRequestSize + 1
	response = httptest.NewRecorder()
	converter.ServeHTTP(response, oversized)
	assert.Equal(t, response.Code, http.StatusRequestEntityTooLarge)
}

func FuzzServeHTTP(f *testing.F) {
	converter := newMeterConverter(f)
	f.Add(encodeReview(f, "v2", annotateObject(newObject(f, "v1", format1Content), format1)))
	f.Add(encodeReview(f, "v1alpha1", newObject(f, "v1", `{spec: {host: a, ports: [{id: p, note: x}, null]}, status: {cores: 0.12345}}`)))
	marked := newObject(f, "v1", `{metadata: {annotations: {conversion.crdreflect.io/a: "", crdreflect.io/conversion: '{"format":1,
  "values":[{"version":"v2","path":"spec.tls.issuer","marker":"a","value":"i"}]}'}}, spec: {legacy: l, ports: [{id: p, note: x}]}}`)
	f.Add(encodeReview(f, "v2", marked))
	f.Add(bytes.Replace(encodeReview(f, "v2", marked), []byte(`"uid":"stored"`), []byte(`"uid":""`), 1))
	f.Fuzz(func(t *testing.T, body []byte) {
		response := postReview(converter, body)
		if response.Code == http.StatusOK && !json.Valid(response.Body.Bytes()) {
			t.Fatalf("the response is not JSON: %s", response.Body)
		}
	})
}

// TestServeHTTP_AllocatesLinearly grows each dimension of a request tenfold, in both directions.
func TestServeHTTP_AllocatesLinearly(t *testing.T) {
	converter := newMeterConverter(t)
	for name, buildObjects := range map[string]func(count int) []*unstructured.Unstructured{
		"objects": func(count int) []*unstructured.Unstructured {
			return slices.Repeat([]*unstructured.Unstructured{newObject(t, "v2", `spec: {tier: premium}`)}, count)
		},
		"keyed items": func(count int) []*unstructured.Unstructured {
			return []*unstructured.Unstructured{newObject(t, "v2", `spec: {listeners: [`+repeatItem("{name: n%d, weight: 1}", count)+`]}`)}
		},
		"equal items": func(count int) []*unstructured.Unstructured {
			return []*unstructured.Unstructured{newObject(t, "v2", `spec: {steps: [`+repeatItem("{run: a, timeout: %d}", count)+`]}`)}
		},
		"hidden items": func(count int) []*unstructured.Unstructured {
			return []*unstructured.Unstructured{newObject(t, "v2", `spec: {modes: [`+strings.Repeat("read, admin, ", count)+`]}`)}
		},
	} {
		measureBytes := func(count int) float64 {
			objects := buildObjects(count)
			toSpoke, toHub := encodeReview(t, "v1", objects...), encodeReview(t, "v2", reviewObjects(t, converter, "v1", objects...)...)
			var before, after runtime.MemStats
			runtime.GC()
			runtime.GC() // The second collection empties the pools.
			runtime.ReadMemStats(&before)
			postReview(converter, toSpoke)
			postReview(converter, toHub)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if ratio := measureBytes(1000) / measureBytes(100); ratio > 20 {
			t.Errorf("%s: ten times the request allocates %.1f times the memory", name, ratio)
		}
	}
}
