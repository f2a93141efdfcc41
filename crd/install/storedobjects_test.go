package install_test

import (
	"fmt"
	"net/http"
	goruntime "runtime"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type valueSpec[T any] struct {
	Value T `json:"value,omitempty"`
}

type atMostTen struct {
	Value int64 `json:"value,omitempty" jsonschema:"maximum=10"`
}

func checkNarrowingIsRejected[From, To any](t *testing.T, storedValue, expected string, losses ...install.Loss) {
	t.Run(fmt.Sprintf("%T to %T", *new(From), *new(To)), func(t *testing.T) {
		env := newTestEnv(t)
		env.mustApply("1.0.0", buildCRD[valueSpec[From]](env), install.Created)
		env.createObject("empty", "")
		env.createObject("offender", "value: "+storedValue)
		opts := install.Options{Release: "2.0.0", AllowLoss: losses}
		env.checkRejected(opts, buildCRD[valueSpec[To]](env),
			"could not decode 1 of the stored objects", "default/offender (v1): "+expected)

		assert.NoError(t, env.NewObjectClient(env.getLiveCRD(), "v1").Delete(t.Context(), "offender", metav1.DeleteOptions{}))
		env.mustApply("2.0.0", buildCRD[valueSpec[To]](env), install.Configured, losses...)
	})
}

func TestApply_RejectsNarrowingThatGoCannotDecode(t *testing.T) {
	checkNarrowingIsRejected[int64, uint8](t, "300", "spec.value: 300 is outside the range")
	checkNarrowingIsRejected[map[string][]int64, map[string][]int32](t, "{a: [1, 4294967296]}", "spec.value.a[1]: 4294967296 is outside")
	checkNarrowingIsRejected[string, *metav1.Duration](t, "soon", "spec.value: the string of 4 bytes")
	checkNarrowingIsRejected[string, bool](t, "x", "spec.value: expected type boolean", install.Loss{Path: "spec.value"})
}

func TestApply_ChecksStoredObjectsWithoutRelease(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("", buildCRD[valueSpec[int64]](env), install.Created)
	env.createObject("offender", "value: 300")
	env.checkRejected(install.Options{}, buildCRD[valueSpec[uint8]](env), "default/offender")
	assert.Contains(t, fmt.Sprint(env.mustApply("", buildCRD[atMostTen](env), install.Kept).Warnings), "set install.Options.Release")
}

func TestApply_ChecksStoredObjectsOnceVersionIsServed(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[valueSpec[int64]](env), install.Created)
	env.createObject("offender", "value: 300")
	_, err := install.Apply(t.Context(), env.startLaggingProxy(), install.Options{Release: "2.0.0"}, buildCRD[valueSpec[uint8]](env))
	assert.ErrorContains(t, err, "default/offender")
}

// The declared bound hides the range of the Go type.
type percentSpec struct {
	Value uint8 `json:"value,omitempty" jsonschema:"maximum=100"`
}

func TestApply_RejectsNumberThatGoMayNotDecode(t *testing.T) {
	type percentAndSize struct {
		percentSpec
		Size string `json:"size"`
	}
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[valueSpec[int64]](env), install.Created)
	env.createObject("decodable", "value: 120")
	env.createObject("ambiguous", "value: 200")
	env.checkRejected(install.Options{Release: "2.0.0"}, buildCRD[percentSpec](env),
		"could not decode 1 of the stored objects", "default/ambiguous (v1): spec.value: 200", "Options.Scheme")

	scheme := runtime.NewScheme()
	assert.NoError(t, object.AddToScheme[percentSpec, status](scheme, crd.GVK{Group: env.group, Version: "v1", Kind: "Widget"}))
	env.applyThrough(env.Config, install.Options{Release: "2.0.0", Scheme: scheme}, buildCRD[percentSpec](env))
	// A later change to another field does not report the number again.
	assert.Equal(t, env.mustApply("3.0.0", buildCRD[percentAndSize](env), install.Configured).InvalidObjectCount, 2)
}

func TestApply_DecodesStoredObjectsWithScheme(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[valueSpec[int64]](env), install.Created)
	env.createObject("decodable", "value: 200")
	env.createObject("offender", "value: 300")
	scheme := runtime.NewScheme()
	assert.NoError(t, object.AddToScheme[percentSpec, status](scheme, crd.GVK{Group: env.group, Version: "v1", Kind: "Widget"}))
	env.checkRejected(install.Options{Release: "2.0.0", Scheme: scheme}, buildCRD[percentSpec](env),
		"could not decode 1 of the stored objects", "default/offender", "uint8")
}

// installWithValues installs release 1.0.0, and creates objects with the values from 0 to objectCount-1.
func (env *testEnv) installWithValues(objectCount int) {
	objects := env.NewObjectClient(env.mustApply("1.0.0", buildCRD[valueSpec[int64]](env), install.Created).Live, "v1")
	values := make([]int, objectCount)
	for i := range values {
		values[i] = i
	}
	assert.Must(parallel.MapWithLimit(16, values, func(value int) (struct{}, error) {
		sent := env.newObject("v1", fmt.Sprintf("o%03d", value), fmt.Sprint("value: ", value))
		_, err := objects.Create(env.Context(), sent, metav1.CreateOptions{})
		return struct{}{}, err
	}))(env)
}

func TestApply_ReportsInvalidObjectsFromEveryPage(t *testing.T) {
	env := newTestEnv(t)
	env.installWithValues(260)

	var pageCount atomic.Int32
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/widgets") {
			pageCount.Add(1)
		}
		next.ServeHTTP(rw, r)
	})
	ctx, getLog := captureLog(t.Context())
	result := assert.Must(install.Apply(ctx, config, install.Options{Release: "2.0.0"}, buildCRD[atMostTen](env)))(t)[0]
	assert.Equal(t, result.Action, install.Configured)
	assert.Equal(t, result.InvalidObjectCount, 249)
	assert.Equal(t, len(result.InvalidObjects), 100)
	assert.Contains(t, fmt.Sprint(result.InvalidObjects[0].NamespacedName, result.InvalidObjects[0].Errors), "default/o011", "spec.value")
	assert.Contains(t, getLog(), "default/o011")

	// A Safe change lists nothing.
	assert.Must(install.Apply(ctx, config, install.Options{Release: "3.0.0"}, buildCRD[valueSpec[int64]](env)))(t)
	assert.Equal(t, pageCount.Load(), 2)
}

func TestApply_NarrowsWithoutListPermission(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[valueSpec[int64]](env), install.Created)
	config := env.startFailingProxy("/apis/"+env.group+"/v1/widgets", http.StatusForbidden)
	ctx, getLog := captureLog(t.Context())
	result := assert.Must(install.Apply(ctx, config, install.Options{Release: "2.0.0"}, buildCRD[atMostTen](env)))(t)[0]
	assert.Equal(t, result.Action, install.Configured)
	assert.Contains(t, fmt.Sprint(result.Warnings), "cannot check the stored objects")
	assert.Contains(t, getLog(), "cannot check the stored objects")
}

func TestApply_NarrowsWhileConversionWebhookIsDown(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", env.buildTwoVersionCRD(nil), install.Created)
	env.createObject("a", "zone: z")
	def := env.buildTwoVersionCRD(newUnreachableWebhook(nil))
	env.mustApply("2.0.0", def, install.Configured)
	for _, version := range def.Spec.Versions {
		spec := version.Schema.OpenAPIV3Schema.Properties["spec"]
		spec.Required = []string{"size"}
		version.Schema.OpenAPIV3Schema.Properties["spec"] = spec
	}
	result := env.mustApply("3.0.0", def, install.Configured)
	assert.Equal(t, result.InvalidObjectCount, 1)
	assert.Contains(t, fmt.Sprint(result.Warnings), "cannot check the stored objects against version v1alpha1")
}

func TestApply_ChecksStoredObjectsAgainstAddedVersion(t *testing.T) {
	env := newTestEnv(t)
	def := buildCRD[valueSpec[string]](env)
	env.mustApply("1.0.0", def, install.Created)
	env.createObject("offender", "value: x")
	added := buildCRDVersion[valueSpec[bool]](env, "v2").Spec.Versions[0]
	added.Storage = false
	def.Spec.Versions = append(def.Spec.Versions, added)
	opts := install.Options{Release: "2.0.0", AllowLoss: []install.Loss{{Version: "v2"}}}
	env.checkRejected(opts, def, "default/offender (v2): spec.value")
}

// The heap is measured at each request for a page, and includes the API server unless the build tag is cluster.
func BenchmarkApply_StoredObjectCheck(b *testing.B) {
	for _, objectCount := range []int{1000, 10000} {
		b.Run(fmt.Sprint(objectCount), func(b *testing.B) {
			env := newTestEnv(b)
			env.installWithValues(objectCount)
			var peakHeapSize atomic.Uint64
			config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/widgets") {
					var memory goruntime.MemStats
					goruntime.GC()
					goruntime.ReadMemStats(&memory)
					peakHeapSize.Store(max(peakHeapSize.Load(), memory.HeapAlloc))
				}
				next.ServeHTTP(rw, r)
			})
			for b.Loop() {
				result := env.applyThrough(config, install.Options{Release: "2.0.0", DryRun: true}, buildCRD[atMostTen](env))
				assert.Equal(b, result.InvalidObjectCount, objectCount-11)
			}
			b.ReportMetric(float64(peakHeapSize.Load())/(1<<20), "live-MiB")
		})
	}
}
